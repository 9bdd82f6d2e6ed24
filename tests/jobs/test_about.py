"""Experts on a subject that is typed in words."""

import polars as pl
import pytest
from samples import scores

import trustprop

THREADS = [
    ("ada", "red-wine", "Red wine with fish", "Tannins clash with oily salmon"),
    ("ben", "white-wine", "White wine storage", "Chill bottles upright somewhere dark"),
    ("cy", "ale", "Red ale colour", "Roasted barley gives copper tones"),
    ("dee", "graphics", "Compiling shaders", "Precompile each variant during startup"),
    ("eli", "home", "Brewed too warm", "Fusel alcohols appear above thirty"),
    ("fay", "c++", "Café crème", "Moudre finement chaque matin"),
    ("gleb", "c#", "Выбор дрожжей", "Сухие штаммы хранятся дольше"),
    ("hana", "asia", "啤酒发酵温度", "保持低温十天"),
    ("ion", "greece", "Παλαίωση κρασιού", "Δρύινα βαρέλια δίνουν άρωμα"),
]


@pytest.fixture(scope="module")
def site():
    rows = [("open", None, "asker", "misc", "Kombucha", "Nobody replied")]
    for who, tag, title, body in THREADS:
        rows += [(who, None, "asker", tag, title, None), (f"{who}!", who, who, None, None, body)]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "tags", "title", "body"], orient="row")
    return trustprop.load(posts.with_columns(created=pl.date(2022, 1, 1 + pl.row_index())))


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("shader", "dee"),
        ("SHADERS", "dee"),
        ("brewing", "eli"),
        ("tannin", "ada"),
        ("cafe", "fay"),
        ("дрожжи", "gleb"),
        ("发酵", "hana"),
        ("βαρέλι", "ion"),
    ],
)
def test_any_form_of_a_word_in_any_script_finds_who_answered(site, text, person):
    found = trustprop.experts(site, about=text)
    assert found.select("topic", "person", "answers").rows() == [(text, person, 1)]


@pytest.mark.parametrize(
    ("text", "person"), [("red wines", "ada"), ("white wine", "ben"), ("red ales", "cy")]
)
def test_a_thread_with_all_the_words_beats_those_with_some(site, text, person):
    found = trustprop.experts(site, about=text)
    assert found["person"][0] == person
    assert found["score"][1] < 0.75 * found["score"][0]
    assert found.filter(pl.col("answers") > 0)["person"].to_list() == [person]


@pytest.mark.parametrize("text", ["zzzz qqqq", "the of", "?!", "kombucha"])
def test_where_nothing_matches_nobody_is_listed(site, text):
    result = trustprop.run(trustprop.experts, site, about=text, top=0)
    assert result.value.is_empty()
    assert result.value.schema == trustprop.experts(site, about="wine").schema
    [warning] = [note.text for note in result.notes if note.is_warning]
    assert "so nobody is listed" in warning
    assert ("no word to look for" in warning) == (text in ("the of", "?!"))


def test_an_unknown_word_is_named_and_left_out(site, caplog):
    found = trustprop.experts(site, about="zzzz shaders")
    assert scores(found) == scores(trustprop.experts(site, about="shaders"))
    assert "left out: zzzz." in caplog.text


@pytest.mark.parametrize(
    ("text", "tag"), [("red wine", "red-wine"), ("Red_Wine", "red-wine"), ("C#", "c#")]
)
def test_a_topic_may_be_spelt_with_spaces(site, text, tag):
    assert trustprop.experts(site, text)["topic"].unique().to_list() == [tag]


def test_a_topic_that_is_no_tag_suggests_near_tags_and_about(site):
    with pytest.raises(trustprop.NotFoundError, match=r"'red-wine' or 'white-wine'.*`about=`"):
        trustprop.experts(site, "wine")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"about": " "}, "is empty"),
        ({"about": "wine", "topic": "ale"}, "not both"),
        ({"about": "wine", "method": "trustrank"}, "Only the method vouched"),
    ],
)
def test_bad_requests(site, options, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.experts(site, **options)


def test_words_find_the_planted_experts_without_any_tag(generated):
    found = trustprop.experts(generated.posts.drop("tags"), about="chains and brakes", top=3)
    assert set(found["person"]) == set(generated.experts.filter(topic="cycling")["person"])


@pytest.mark.parametrize("active", [False, True])
def test_every_job_goes_by_the_same_scores(community, active):
    options = {"about": "dough", "active": active}
    (first, one), (second, other) = scores(trustprop.experts(community, top=2, **options)).items()
    assert trustprop.explain(community, first, **options)["amount"].sum() == pytest.approx(one)
    today = trustprop.history(community, second, points=1, **options)
    assert today.select("score", "place").row(0) == (pytest.approx(other), 2)
    opinions = pl.DataFrame({"person": [first, second], "item": "rye", "value": [1, 0]})
    weighed = trustprop.weigh(community, opinions, **options)
    assert weighed["value"].item() == pytest.approx(one / (one + other))


def test_a_typed_number_is_not_taken_for_a_numbered_topic(beer):
    found = trustprop.experts(beer, about="2016")
    assert found.columns == trustprop.experts(beer, about="stout").columns
