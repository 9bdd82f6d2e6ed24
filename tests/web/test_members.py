"""The view for members, and the report, give away no rater and no rating."""

import re
from datetime import datetime

import polars as pl
import pytest
from fastapi.testclient import TestClient
from samples import POSTS

import trustprop
from trustprop.web.app import PAGES, create_app
from trustprop.web.members.app import create_members_app
from trustprop.web.members.bands import BANDS, bands, members_table
from trustprop.web.report import report_html

TOKEN = "a-token-for-these-tests"
TRADERS = [f"trader-{letter}" for letter in "abcdefghijkl"]
OLD, NEW = datetime(2019, 3, 17), datetime(2021, 8, 23)
GOOD, BAD = 7.319, -8.642  # found in no page by chance
SECRETS = r"secret|7\.3[12]|8\.64|2019|2021"
TEXT = "<script>alert(1)</script>"


def frame(rows):
    return pl.DataFrame(rows, ["rater", "ratee", "rating", "time"], orient="row")


def market():
    """Each trader is rated by those after them, and by six others, so the first ones lead."""
    rows = [
        (rater, ratee, GOOD, OLD)
        for i, rater in enumerate(TRADERS)
        for j, ratee in enumerate(TRADERS)
        if j < i or 0 < (j - i) % len(TRADERS) <= 6
    ]
    rows += [(rater, TRADERS[0], 10.0, OLD.replace(day=18)) for rater in TRADERS[1:]]
    rows += [(rater, "cheat", GOOD, OLD) for rater in TRADERS[7:]]
    rows += [(rater, "cheat", BAD, NEW) for rater in TRADERS[:7]]
    rows += [(rater, TEXT, GOOD, NEW) for rater in TRADERS[:5]]
    rows += [(rater, "secret-four", GOOD, NEW) for rater in TRADERS[:4]]
    rows += [(TRADERS[0], "secret-repeat", GOOD, NEW.replace(day=day)) for day in range(1, 9)]
    rows += [("secret-rater", ratee, GOOD, NEW) for ratee in TRADERS]
    return frame(rows)


def client_for(source, token=None, host="localhost"):
    return TestClient(create_members_app(source, token), base_url=f"http://{host}")


def words(html):
    return re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL)


@pytest.fixture(scope="module")
def traders():
    return trustprop.load(market())


@pytest.fixture(scope="module")
def client(traders):
    with client_for(traders) as client:
        yield client


@pytest.fixture
def unfitted(monkeypatch):
    """Spares the explorer and a store the fitting of models, which the members' view never uses."""
    monkeypatch.setattr(
        trustprop.Community, "fitted", lambda self: [self.records, self.dataset.cleaned]
    )


def test_no_page_or_endpoint_shows_a_rater_or_a_rating(client, traders, unfitted):
    explorer = create_app(traders)
    theirs = {*explorer.openapi()["paths"], "/openapi.json", "/redoc"}
    theirs |= {route.path for route in PAGES.routes}
    ours = {route.path for route in client.app.routes}
    assert ours == {"/", "/person", "/api/members", "/health", "/static/{file}"}
    assert {"/pair", "/rank", "/api/explain", "/api/predict", "/docs"} <= theirs
    allowed = {"/": "text page", "/person": "id", "/api/members": "text top page"}
    values = dict.fromkeys(("from", "to", "id", "text", "name", "asker", "topic"), "cheat")
    values |= {"as_of": "2020-01-01", "method": "vouched", "csv": "0", "top": "0", "page": "1"}
    for path in sorted(ours | theirs):
        needed = {"id": "cheat"} if path == "/person" else {}
        for query in ({}, *({name: value} for name, value in values.items())):
            response = client.get(path.format(file="style.css"), params=needed | query)
            is_known = query.keys() <= {*allowed.get(path, "").split()}
            assert response.status_code == (404 if path not in ours else 200 if is_known else 422)
            assert not re.search(SECRETS, response.text), (path, query)
    assert client.get("/static/search.js").status_code == 404
    listed = client.get("/api/members?top=0").json()
    assert {tuple(row) for row in listed} == {("person", "name", "band", "trend")}
    assert {row["person"] for row in listed} == {*TRADERS, "cheat", TEXT}
    for row in listed:
        page = client.get("/person", params={"id": row["person"]}).text
        assert not re.search(SECRETS, page)
        assert set(re.findall(r"trader-\w|cheat", page)) <= {row["person"]}
    assert not re.search(SECRETS, report_html(traders, members=True))


@pytest.mark.parametrize("address", ["/person?id={}", "/?text={}", "/api/members?text={}"])
def test_someone_unlisted_is_answered_as_a_stranger_is(client, address):
    def answer(person):
        response = client.get(address.format(person))
        return response.status_code, response.text.replace(person, "")

    for person in ("secret-rater", "secret-four", "secret-repeat"):
        assert answer(person) == answer("never-seen")


def test_not_knowing_someone_is_no_rating():
    rows = [(rater, "x", 0.0, OLD) for rater in TRADERS[:4]] + [(TRADERS[4], "x", GOOD, OLD)]
    assert "x" not in members_table(trustprop.load([market(), frame(rows)], unknown=0))["person"]


def test_bands_follow_the_ranking_and_the_order_does_not(traders):
    table = members_table(traders)
    assert table["name"].is_sorted()
    ranked = trustprop.rank(traders, top=0).select("person")
    ranked = ranked.join(table, "person", maintain_order="left")
    assert ranked["band"].rle().struct.field("value").to_list() == [
        band for band in BANDS if band not in ("unproven", "rated low")
    ]
    assert ranked["person"][-1] == "cheat"


def test_a_trend_takes_enough_raters_before_and_since(traders):
    trends = members_table(traders).drop_nulls("trend").select("person", "trend")
    assert trends.rows() == [("cheat", "falling")]
    undated = members_table(trustprop.load(market().drop("time")))
    assert (undated.height, undated["trend"].count()) == (14, 0)


def test_the_list_is_searched_and_paged(client, monkeypatch):
    def found(query):
        return [row["person"] for row in client.get(f"/api/members?{query}").json()]

    assert found("text=TRADER&top=5&page=3") == TRADERS[10:]
    assert found(f"page={10**30}") == found("text=.*") == []
    monkeypatch.setattr("trustprop.web.members.app._PAGE_ROWS", 5)
    page = client.get("/?text=trader&page=2").text
    assert re.findall(r"id=(trader-\w)", page) == TRADERS[5:10]
    assert "exactly that name" in page
    assert "exactly that name" not in client.get("/?text=Cheat").text
    assert 'href="./?text=trader&amp;page=3"' in page
    for query, status in (("page=4", 404), ("page=0", 422), ("text=a&text=b", 422)):
        assert client.get(f"/?{query}").status_code == status


def test_a_name_is_text(client, traders):
    pages = [client.get(path).text for path in ("/", f"/?text={TEXT}", f"/person?id={TEXT}")]
    for page in (*pages, report_html(traders, members=True)):
        assert "&lt;script&gt;" in page
        assert "<script" not in page


def test_the_explorers_guards_apply(client, traders):
    assert client.get("/", headers={"Host": "localhost.example"}).status_code == 403
    guarded = client_for(traders, TOKEN, "forum.example")
    for path in ("/", "/person?id=cheat", "/api/members"):
        assert guarded.get(path).status_code == 401
    assert guarded.get(f"/person?id=cheat&token={TOKEN}").status_code == 200


def test_someone_erased_from_the_store_is_gone(tmp_path, unfitted):
    trustprop.build(market(), store := tmp_path / "store")
    client = client_for(store)
    assert client.get("/person?id=cheat").status_code == 200
    trustprop.update(store, market(), exclude="cheat")
    assert client.get("/person?id=cheat").status_code == 404


def test_the_commands_take_the_flag(run, write, tmp_path, monkeypatch):
    path, out, served = write("a.csv", market().write_csv()), tmp_path / "a.html", []
    run("report", path, "--members", "--out", out)
    assert out.read_text("utf-8") == report_html(trustprop.load(path), members=True)
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: served.append(server.config.app))
    run("serve", path, "--members", "--port", 0)
    assert "/api/members" in {route.path for route in served[0].routes}
    refused = run("report", write("b.csv", POSTS), "--members", "--out", out, code=2)
    assert "--members needs ratings" in refused.stderr


def test_with_too_few_raters_nobody_is_named():
    few = trustprop.load(market().filter(pl.col("rater").is_in(TRADERS[:4])))
    for page in (client_for(few).get("/").text, report_html(few, members=True), report_html(few)):
        assert "trader-" not in page


@pytest.mark.parametrize("has_posts", [False, True])
def test_no_figure_in_the_plain_report_comes_from_a_ratings_value(write, has_posts):
    def report(rating):
        own = frame([(TRADERS[0], "omar", rating, NEW)])
        posts = [write("posts.csv", POSTS)] if has_posts else []
        return words(report_html(trustprop.load([*posts, market(), own])))

    page = report(GOOD)
    assert "highly trusted" in page
    assert ("omar" in page) == has_posts
    assert not re.search(r"secret|7\.3[12]|8\.64|<progress|class=\"edge", page)
    assert not {"score", "mean rating", "top two"} & {*re.findall(r">([^<]+)</th>", page)}
    assert page == report(GOOD - 0.01)


def test_on_bitcoin_otc_members_are_warned_of_all_who_turned(shared):
    community = trustprop.load(shared / "data/ratings/soc-sign-bitcoinotc.csv.gz")
    table = members_table(community)
    assert table.filter(person="2028")["band"].item() == "distrusted"
    turned = table.join(trustprop.alerts(community, "turned-bad", top=0), "person")
    assert set(turned["band"]) == {"rated low", "distrusted"}


def test_many_lowest_ratings_make_nobody_trusted():
    members = [f"m{number}" for number in range(12)]
    rows = [(a, members[(n + step) % 12], 2) for n, a in enumerate(members) for step in range(1, 6)]
    rows += [(rater, "rogue", 1) for rater in members] + [("rogue", "m0", 5)]
    rows += [(rater, "star", 5) for rater in members[:6]]
    ratings = pl.DataFrame(rows, schema=["rater", "ratee", "rating"], orient="row")
    found = dict(bands(trustprop.load(ratings)).select("person", "band").rows())
    assert found["rogue"] == "distrusted"
    assert found["star"] in ("trusted", "highly trusted")


@pytest.mark.parametrize(
    ("raters", "rating", "band"),
    [
        (TRADERS[:6], 1, "distrusted"),
        ([*TRADERS[:4], "fake"], 1, "distrusted"),
        (TRADERS[:6], 3, "unproven"),
        ([f"fake{n}" for n in range(50)], 1, "unproven"),
        ([f"fake{n}" for n in range(50)], -5, "unproven"),
        ([f"fake{n}" for n in range(50)], 5, "unproven"),
    ],
)
def test_without_praise_from_trusted_members_nobody_is_a_regular(raters, rating, band):
    rows = [(a, b, 5, OLD) for a in TRADERS for b in TRADERS if a != b]
    rows += [(rater, "bob", rating, NEW) for rater in raters]
    assert bands(trustprop.load(frame(rows))).filter(person="bob")["band"].item() == band


def test_answers_do_not_make_up_for_having_only_bad_ratings(write):
    rows = [(a, b, 5, OLD) for a in TRADERS for b in TRADERS if a != b]
    rows += [(f"new{number}", "omar", 1, NEW) for number in range(5)]
    community = trustprop.load([write("posts.csv", POSTS), frame(rows)])
    assert trustprop.rank(community, top=0).filter(person="omar")["score"].item() > 0
    assert bands(community).filter(person="omar")["band"].item() == "unproven"


def test_old_praise_does_not_hide_low_ratings():
    members = [f"m{number}" for number in range(30)]
    rows = [(a, b, 5, OLD) for a in members for b in members if a != b]
    rows += [(a, "bob", *((1, NEW) if n < 10 else (5, OLD))) for n, a in enumerate(members)]
    assert bands(trustprop.load(frame(rows))).filter(person="bob")["band"].item() == "rated low"
