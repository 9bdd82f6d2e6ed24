"""Pages say what the data shows, lead with what matters, and advise only what they offer."""

import html
import re

import polars as pl
import pytest
from delivery import weeks
from hypothesis import given
from hypothesis import strategies as st
from pages import client_for, words
from repositories import save
from samples import stars

import trustprop
from trustprop.web.pages.evaluation import judged
from trustprop.web.treemap import Box, squarified
from trustprop.web.wording import percent, spelt_number


@pytest.fixture(scope="module")
def otc(shared):
    return trustprop.load(shared / "data/ratings/soc-sign-bitcoinotc.csv.gz")


@pytest.fixture(scope="module")
def market(otc):
    return client_for(otc)


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    """Here glaze is a person, a label and a subject."""
    namesake = weeks.answered(707) | {"user": {"login": "glaze", "id": 16, "type": "User"}}
    return client_for(save(tmp_path_factory.mktemp("kiln"), *weeks.threads(), namesake))


def lead(response):
    return html.unescape(re.search('class="lead">(.*?)</p>', response.text)[1])


@pytest.mark.parametrize("person", ["2647", "1272"])
def test_a_turn_comes_first_and_lowers_the_band(market, otc, person):
    page = market.get("/person", params={"id": person})
    assert lead(page).startswith("Their ratings have turned bad. Since")
    assert not re.search(r"top 10%|upper half|e-0", words(page))
    assert trustprop.rank(otc, top=0).filter(person=person)["band"].item() == "rated low"


def test_bad_ratings_are_shown_even_if_they_do_not_count(market):
    page = market.get("/person?id=4751")
    assert lead(page).startswith("Of their 4 ratings, 4 are negative. None of those counts")
    assert page.text.count("<bdi>-10</bdi>") == 4


def test_a_pair_has_one_answer(market, otc):
    page, row = market.get("/pair?from=6&to=905"), trustprop.predict(otc, "6", "905")
    expected = spelt_number(row["trust"][0])
    assert lead(page).startswith(f"The expected rating is {expected},")
    assert f"Expected rating: {expected} (" in page.text and "single likeliest" in page.text
    assert "same person twice" in words(market.get("/pair?from=6&to=6"))


def test_a_view_from_someone_who_trusts_nobody_says_so(market):
    for address in ("/rank?from=103", "/person?id=35&from=103"):
        assert "Nothing in the data shows that 103 trusts anyone" in lead(market.get(address))
    assert "that 4751 trusts anyone" in lead(market.get("/rank?from=4751"))
    assert "their own view" in lead(market.get("/person?id=103&from=103"))


def test_ids_that_are_numbers_sort_as_numbers(market):
    page = market.get("/rank?list=ranking&sort=name").text
    names = [int(each) for each in re.findall(r'is-name"[^>]*><a [^>]*><bdi>(\d+)', page)[:10]]
    assert names == sorted(names) and names[0] == 1


def test_where_every_rating_is_praise_the_worst_rated_are_listed_too():
    client = client_for(stars(), neutral=0)
    page = words(client.get("/rank"))
    assert re.search(r"The worst rated .*? Mean rating Cheat 9 1", page)
    assert "Cheat" not in page.partition("The worst rated")[0]
    assert lead(client.get("/person?id=Cheat")).startswith("They are among the worst rated")


def test_home_and_each_topic_agree_on_who_has_gone_quiet(beer):
    then = trustprop.load(beer, as_of="2018-06-01")
    client, rows = client_for(then), trustprop.overview(then, top=10)
    warned = rows["warning"].str.contains("gone quiet").to_list()
    pages = [client.get("/topic", params={"name": topic}) for topic in rows["topic"]]
    assert ["gone quiet" in lead(page) for page in pages] == warned
    assert words(client.get("/")).count("its leader has gone quiet") == sum(warned) > 0


def test_nobody_is_named_without_a_close_answer(beer):
    client = client_for(beer)
    far = client.get("/route", params={"text": "best glass for a belgian tripel beer"})
    assert lead(far).startswith("Nobody who is likely to respond has answered anything close")
    assert re.search("BryceH .{1,40} 2018 Was active here once", words(far))
    near = client.get("/route", params={"text": "How long does an opened bottle of wine keep?"})
    assert lead(near).startswith("Ask ") and "<mark>" in near.text


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("804", "route?thread=804"),
        ("#804", "route?thread=804"),
        ("who should review 804?", "route?thread=804"),
        ("99999", "search?text=99999"),
        ("and/or", "topic?about=and%2For"),
        ("glazes/30.txt, glazes/a.c", "route?path=glazes%2F30.txt%0Aglazes%2Fa.c"),
        ("glazes/30.txt", "topic?path=glazes%2F30.txt"),
        ("glazes/new.txt", "route?path=glazes%2Fnew.txt"),
        ("Ewa", "person?id=Ewa"),
        ("bisque", "topic?about=bisque"),
        ("glaze", "search?text=glaze"),
    ],
)
def test_the_box_takes_anything(kiln, typed, address):
    assert (
        kiln.post("/search", data={"text": typed}, follow_redirects=False).headers["location"]
        == address
    )
    assert kiln.get(address).status_code == 200


def test_a_word_with_three_meanings_offers_all_three(kiln):
    page = kiln.get("/search?text=glaze").text
    assert all(
        each in page for each in ("topic?name=glaze", "person?id=glaze", "topic?about=glaze")
    )


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("/questions?days=abc", "“With a post in the last” needs a whole number."),
        ("/questions?days=0", "“With a post in the last” must be from 1 to"),
        ("/questions?person=adda", "Did you mean 'ada'?"),
        ("/questions?person=Ewa", "Nothing waited for Ewa"),
        ("/route?thread=9999", "There is no thread '9999'."),
        ("/route?thread=804&for=fun", "must be one of answer, review, fix"),
        ("/code?path=glaces", "Did you mean 'glazes/'"),
        ("/code?path=glazes", "glazes/ had 17 changes in the last year"),
    ],
)
def test_a_page_names_the_cause(kiln, address, said):
    assert said in lead(kiln.get(address))


def test_advice_for_commands_stays_off_the_pages(generated):
    undated = trustprop.load(generated.posts.drop("created"))
    [told] = [n for n in trustprop.run(trustprop.rank, undated).notes if "Without dates" in n.text]
    page = words(client_for(undated).get("/rank"))
    assert "`seeds`" in told.text and told.fact in page and "Check the seeds" not in page


def test_the_verdict_on_ratings_is_the_tables_own(otc):
    report = trustprop.evaluate(
        "ratings", otc.dataset.ratings[::8], split="next-week", model=["learned", "mean", "sp-avg"]
    )
    page, own = (
        judged("ratings", report, otc.scale),
        report.details["next-week"].filter(model="learned"),
    )
    miss, held = (own["trust"] - own["rating"]).abs().mean(), report["next_week"]["coverage"][0]
    assert f"typically miss by {miss:.2g}, on a scale from -10 to 10" in page.lead
    assert page.lead.endswith(f"held {held:.0%}.")
    [curve] = [each for each in page.sections if "hollow" in each.note]
    thin = report.curves["calibration"].filter(pl.col("ratings") < 30, model="learned")
    assert curve.figure.count(", from only") == 2 * thin.height
    assert "sp-avg" not in page.sections[-2].table.rows["model"]


def test_a_numbered_topic_is_found_with_its_words(generated):
    posts = generated.posts.with_columns(pl.col("tags").str.replace("bread", "7"))
    assert re.search(r"posts: .*(dough|loaf)", trustprop.search(posts, "7")["detail"][0])


def test_small_numbers_are_bounds():
    assert [spelt_number(each) for each in (4.1e-08, 0, -0.002, 0.0123)] == [
        "<0.01",
        "0",
        ">-0.01",
        "0.0123",
    ]
    assert [percent(each) for each in (0.001, 0, 0.999, 1)] == ["<1%", "0%", ">99%", "100%"]


def test_the_treemap_lays_out_its_papers_example():
    boxes = squarified([6, 6, 4, 3, 2, 2, 1], Box(0, 0, 6, 4))
    sides = [side for box in boxes for side in (box.width, box.height)]
    assert sides == pytest.approx(
        [3, 2, 3, 2, 12 / 7, 7 / 3, 9 / 7, 7 / 3, 1.2, 5 / 3, 1.2, 5 / 3, 0.6, 5 / 3]
    )


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=40))
def test_tiles_fill_the_map_in_proportion_and_do_not_overlap(sizes):
    sizes.sort(reverse=True)
    boxes = squarified(sizes, Box(0, 0, 48, 40))
    assert [b.width * b.height / 1920 for b in boxes] == pytest.approx(
        [s / sum(sizes) for s in sizes]
    )
    assert all(b.x + b.width < 48.001 and b.y + b.height < 40.001 for b in boxes)
    for place, one in enumerate(boxes):
        for other in boxes[:place]:
            across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
            down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
            assert min(across, down) < 1e-6
