"""What the pages say, without a browser."""

import html
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from pages import client_for, words
from repositories import comment, issue, pull, save
from samples import POSTS, RATINGS

import trustprop
from trustprop.web.pages.evaluation import judged
from trustprop.web.report import report_html


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """The explorer on the sample of posts."""
    (path := tmp_path_factory.mktemp("small") / "data.csv").write_text(POSTS, "utf-8")
    return client_for(path)


def tooltips(response):
    return set(map(html.unescape, re.findall(r'class="edge.*?<title>(.*?)</title>', response.text)))


@pytest.mark.parametrize("text", [POSTS, RATINGS, "rater,ratee\na,b\n", "id,parent,author\n1,,a\n"])
def test_every_link_leads_to_a_page_in_its_own_words(write, text):
    client, seen, waiting = client_for(write("data.csv", text)), set(), ["./"]
    while waiting:
        response = client.get(address := waiting.pop())
        assert response.status_code == 200, address
        if "csv=" not in address:
            assert not re.search(
                r"`|--[a-z]|\b1 (posts|answers|people|questions)|None", words(response)
            ), address
        links = {
            html.unescape(link) for link in re.findall(r'<a [^>]*href="([^"#]+)', response.text)
        }
        fresh = {link for link in links - seen if not re.search("evaluation|sort=|active=", link)}
        seen |= fresh
        waiting += fresh
    assert len(seen) > 3


def test_pages_that_do_not_apply_are_not_offered(small, write):
    pages = [client.get("/").text for client in (small, client_for(write("b", RATINGS)))]
    assert ['href="route"' in page for page in pages] == [True, False]
    assert ['href="pair"' in page for page in pages] == [False, True]


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/rank?as_of=soon", 400, "“As of” needs a date"),
        ("/rank?method=magic", 400, "no such method"),
        ("/person?id=007&as_of=2022-05-18", 404, "007 had not joined yet, as of 18 May 2022."),
        ("/topic?name=brakes&as_of=2022-05-16", 404, "Nobody had posted on brakes yet"),
        ("/topic?name=chain&as_of=2022-05-16", 200, "The topic has 3 posts"),
        ("/?as_of=2022-05-16", 200, "3 people, 1 question, 2 answers and 2 topics."),
        ("/topic?name=brakez", 404, "Did you mean 'brakes'?"),
        ("/route?text=zzz", 200, "activity alone decides"),
        ("/route?pasted=gone", 404, "paste it again"),
        ("/person", 422, "The address lacks its “id”."),
        ("/rank?list=ranking&sort=nothing&page=99999999999999", 200, "omar"),
    ],
)
def test_what_a_page_says(small, address, status, said):
    response = small.get(address)
    assert (response.status_code, said in words(response)) == (status, True)
    assert "`" not in response.text


def test_a_long_question_is_kept_for_the_next_hundred(small):
    def paste(text):
        return small.post("/route", data={"text": text}, follow_redirects=False).headers["location"]

    assert paste("chain wax") == "route?text=chain+wax"
    first = paste("chain wax " * 300)
    for _ in range(99):
        paste("brakes " * 400)
    assert "chain wax " * 300 in small.get(first).text
    paste("brakes " * 400)
    assert small.get(first).status_code == 404


def test_info_says_what_an_older_store_lacks_and_the_home_page_does_not(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/format2/stores.zip", tmp_path)
    store, said = tmp_path / "as_github", "stored 12 threads without their text"
    assert any(said in note.text for note in trustprop.run(trustprop.info, store).notes)
    assert said not in words(client_for(store).get("/"))


def test_the_report_needs_no_server():
    code = "import sys, trustprop.web.report; print({'fastapi', 'cachetools'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_topics_graph_has_that_topics_answers_alone(write):
    client = client_for(
        write("data.csv", POSTS + "8,4,007,2022-05-20 10:00,,Bleed the brakes,,1,\n")
    )
    assert "omar answered 1 of zoë's questions" in tooltips(client.get("/rank"))
    assert tooltips(client.get("/topic?name=chain")) == {"007 answered 1 of omar's questions"}


def test_a_pairs_arrows_run_as_the_ratings_do():
    rows = [(f"m{n}", end, 1 + n % 3) for n in range(20) for end in ("quiet", "busy")]
    client = client_for(pl.DataFrame(rows, ["rater", "ratee", "rating"], orient="row"))
    arrows = tooltips(client.get("/pair?from=quiet&to=busy"))
    assert arrows and all(arrow.startswith("m") for arrow in arrows)


def test_a_download_is_whole_sorted_and_marked_for_excel(community):
    response = client_for(community, name="Café Zoë").get(
        "/rank?csv=ranking&list=ranking&sort=name"
    )
    assert response.content.startswith(b"\xef\xbb\xbf")
    assert response.headers["content-disposition"].endswith(
        "caf%C3%A9-zo%C3%AB-everyone-the-most-trusted.csv"
    )
    everyone = trustprop.rank(community, top=9999)["name"].sort()
    assert pl.read_csv(response.content)["name"].equals(everyone)


def test_six_people_open_at_once(community):
    client, people = client_for(community), trustprop.rank(community, top=6)["person"]
    with ThreadPoolExecutor(6) as tabs:
        pages = tabs.map(lambda person: client.get("/person", params={"id": person}), people)
    assert [page.status_code for page in pages] == [200] * 6


def test_search_puts_topics_first_and_tells_namesakes_apart():
    posts = pl.DataFrame(
        {
            "id": [1, 2, 3],
            "parent": [None, 1, 1],
            "author": ["1", "2", "2"],
            "name": "Ale",
            "tags": "pale-ale",
        }
    )
    found = trustprop.search(posts, "ALE").select("kind", "detail").rows()
    assert found == [("topic", "3 posts"), ("person", "2 posts, id 2"), ("person", "1 post, id 1")]
    assert trustprop.search(posts, "pale ale")["id"].to_list() == ["pale-ale"]


def test_the_report_opens_with_what_waits_and_ends_with_the_evaluation(community):
    titles = re.findall(r"<h[12]>(?:<bdi>)?([^<]+)", report_html(community, name="Our club"))
    assert (titles[0], titles[1][:10], titles[2][:8]) == ("Our club", "What waits", "The last")
    order = [titles.index(title) for title in ("The leaders", "How far can I rely on this?")]
    assert order == sorted(order) and titles[-1].startswith("Figures")


def test_a_report_on_a_repository_counts_merges_as_answers_and_has_no_method_charts(tmp_path):
    threads = [pull(n, "uma", merger="ines") for n in (1, 2)]
    threads += [issue(3, "uma", "Skips", comment(1, "ines")), issue(4, "uma")]
    text = report_html(trustprop.load(save(tmp_path, *threads, pull(5, "uma", draft=True))))
    assert "<b>75%</b> got an answer or were merged" in text and "<b>1</b> waiting" in text
    assert "How far can I rely" not in text and "Votes.xml" not in text


def test_each_piece_of_advice_says_what_it_is_about(community):
    report = trustprop.evaluate("experts", community)
    page, ndcg = judged("experts", report, None), report["knowledge"]["ndcg"][0]
    assert f"the top ten on a topic were {ndcg:.0%} as good as a perfect list" in page.lead
    assert "a subject that you type" in page.sections[0].points[0]


def test_a_large_score_is_written_in_full():
    rows = [(2 * n, None, f"asker{n}", False) for n in range(1500)]
    rows += [(2 * n + 1, 2 * n, "ada", True) for n in range(1500)]
    posts = pl.DataFrame(
        rows, ["id", "parent", "author", "accepted"], orient="row", infer_schema_length=None
    )
    posts = posts.with_columns(body=pl.lit("oil the chain and check every link for wear or rust"))
    assert re.search(r"a score of \d,\d{3}\.", words(client_for(posts).get("/person?id=ada")))


def test_every_page_of_a_ring_says_why_it_is_listed(network):
    ring = [(f"r{a}", f"r{b}") for a in range(15) for b in range(15) if a != b]
    real = network.ratings.select(pl.col("rater", "ratee").cast(pl.String))
    client = client_for(pl.concat([real, pl.DataFrame(ring, real.columns, orient="row")]))
    for page in (1, 2):
        assert words(client.get(f"/alerts?list=ring&page={page}")).count("These 15 accounts") == 1


def test_a_numbered_topic_is_shown_with_its_words(generated, community):
    client = client_for(generated.posts.with_columns(pl.col("tags").str.replace("bread", "7")))
    leader = trustprop.experts(community, topic="bread")["person"][0]
    for address in ("/", "/topics", f"/person?id={leader}"):
        assert re.search(r"<bdi>7</bdi></a> <small>\w", client.get(address).text), address
