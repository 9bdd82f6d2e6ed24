"""Whole jobs in a real browser, at a desk and on a phone."""

import re
import shutil
import zipfile
from urllib.parse import quote

import polars as pl
import pytest
from browsing import NARROW, WIDE, behind_proxy, check, serving, watched
from playwright.sync_api import expect, sync_playwright
from samples import stars

import trustprop
from trustprop.web.members.app import create_members_app

SCRIPT = "<script>alert(1)</script>"
TOKEN = "a+long/token+with=signs"

expect.set_options(timeout=30_000)


def clicked_through(screen):
    """`check` looks at every page on both screens, so clicking through on the other is a repeat."""
    screens = [
        pytest.param(each, id=name, marks=() if each is screen else pytest.mark.slow)
        for name, each in (("wide", WIDE), ("narrow", NARROW))
    ]
    return pytest.mark.parametrize("screen", screens)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def served(source, tmp_path_factory):
    trustprop.build(source, store := tmp_path_factory.mktemp("served") / "store")
    with serving(store) as home:
        yield home, trustprop.load(store)


@pytest.fixture(scope="module")
def site(beer, tmp_path_factory):
    yield from served(beer, tmp_path_factory)


@pytest.fixture(scope="module")
def repository(shared, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    shutil.unpack_archive(shared / "data/git/nvim-lspconfig.git.tar", clone, filter="data")
    yield from served(
        [shared / "data/github/nvim-lspconfig.tar.xz", next(clone.iterdir())], tmp_path_factory
    )


def part_of(archive, pattern, folder):
    with zipfile.ZipFile(archive) as whole:
        whole.extractall(folder, [name for name in whole.namelist() if re.search(pattern, name)])
    return folder


@pytest.fixture(scope="module")
def network(shared, tmp_path_factory):
    yield from served(shared / "data/ratings/out.moreno_vdb_vdb", tmp_path_factory)


def ask(tab, text):
    tab.get_by_role("searchbox").fill(text)
    tab.keyboard.press("Enter")


def click(tab, words, within="body"):
    tab.locator(within).get_by_role("link", name=words).first.click()


@clicked_through(NARROW)
def test_find_who_knew_a_topic_in_the_past_and_why(browser, site, screen):
    home, community = site
    with watched(browser, home, **screen) as tab:
        tab.goto("./")
        expect(tab.locator("h1")).to_have_text("Beer Stack Exchange")
        check(tab, "home")
        tab.get_by_role("searchbox").press_sequentially("brewi")
        expect(tab.locator("#found a").first).to_have_text("brewing")
        tab.keyboard.press("ArrowDown")
        tab.keyboard.press("Enter")
        today = trustprop.experts(community, "brewing")["name"][0]
        expect(tab.locator(".lead")).to_contain_text(f"{today} knows most about brewing")
        check(tab, "topic")

        tab.get_by_text("Advanced").click()
        tab.get_by_label("Method").select_option("ts-trustrank")
        tab.get_by_label("As of").fill("2015-01-01")
        tab.get_by_role("button", name="Show").click()
        expect(tab.locator("h1")).to_have_text("brewing as of 1 January 2015, by TS-TrustRank")
        then = trustprop.experts(
            community, "brewing", method="ts-trustrank", as_of="2015-01-01", top=9999
        )
        with tab.expect_download() as download:
            click(tab, "Download", "#ranking")
        assert download.value.suggested_filename.startswith(
            "beer-stack-exchange-brewing-the-experts"
        )
        assert pl.read_csv(download.value.path())["name"].equals(then["name"])
        click(tab, then["name"][0], "#ranking")
        expect(tab.locator(".lead")).to_contain_text(f"a score of {then['score'][0]:.3g}.")
        expect(tab.locator("h1")).to_contain_text("as of 1 January 2015, by TS-TrustRank")
        check(tab, "person-then")
        tab.go_back()
        tab.go_back()
        expect(tab.locator("h1")).to_have_text("brewing")
        expect(tab.get_by_label("As of")).to_have_value("")

        click(tab, "Answers", "#ranking thead")
        click(tab, "Last", "#ranking .below")
        expect(tab.locator("#ranking .is-answers").last).to_have_text("0")
        click(tab, "Active now")
        click(tab, trustprop.experts(community, "brewing", active=True)["name"][0], "#ranking")
        check(tab, "person")
        tab.locator(".point").last.focus()
        expect(tab.locator(".point text").last).to_be_visible()


@clicked_through(WIDE)
def test_do_the_weeks_work(browser, site, screen):
    home, community = site
    with watched(browser, home, **screen) as tab:
        tab.goto("./?as_of=2017-01-01")
        click(tab, "All alerts")
        first = trustprop.alerts(community, as_of="2017-01-01").row(0, named=True)
        expect(tab.locator(f"#{first['kind']}")).to_contain_text(first["detail"])
        check(tab, "alerts")
        tab.goto("./")
        click(tab, "What waits")
        tab.get_by_label("With a post in the last").select_option("365")
        tab.get_by_role("button", name="Show").click()
        waiting = trustprop.route(community, unanswered=True, days=365)
        expect(tab.locator("#open .is-ask")).to_have_text(
            waiting["name"].fill_null("nobody yet").to_list()
        )
        check(tab, "questions")
        question = "Why is it so? " * 600 + "How long does a stout keep?"
        ask(tab, question)
        expect(tab.get_by_label("The question")).to_have_value(question)
        tab.get_by_label("Tags").fill("agin")
        tab.get_by_label("Who asks").fill("someone new")
        tab.get_by_role("button", name="Find people").click()
        expect(tab.locator(".warning")).to_contain_text(["a new member", "did you mean aging?"])
        expect(tab.locator("#people .is-name").first).to_have_text(
            trustprop.route(community, question, tags="agin")["name"][0]
        )
        check(tab, "route")
        for text, title in (("Red Wine", "red-wine"), ("john", "Search: john")):
            ask(tab, text)
            expect(tab.locator("h1")).to_have_text(title)
        check(tab, "search")
        for page in ("topics", "docs", "nothing"):
            tab.goto(page)
            check(tab, page)


@clicked_through(WIDE)
def test_find_a_reviewer_and_the_folder_most_at_risk(browser, repository, screen):
    home, community = repository
    with watched(browser, home, **screen) as tab:
        tab.goto("./")
        expect(tab.locator("h1")).to_have_text("neovim/nvim-lspconfig")
        check(tab, "repository")
        for typed, asked in (
            ("4497", {"thread": 4497}),
            ("https://github.com/neovim/nvim-lspconfig/pull/4500/files", {"thread": 4500}),
            ("lsp/ts_ls.lua lsp/new.lua", {"path": ["lsp/ts_ls.lua", "lsp/new.lua"]}),
        ):
            ask(tab, typed)
            best = trustprop.route(community, **asked).row(0, named=True)
            expect(tab.locator(".lead")).to_have_text(f"Ask {best['name']}. {best['reason']}")
        check(tab, "reviewers")

        click(tab, "Map of the code")
        owner = trustprop.owners(community, depth=1).filter(bus_factor=1).row(0, named=True)
        expect(tab.locator(".lead")).to_contain_text(f"most at risk is {owner['path']}")
        check(tab, "map")
        tab.locator(".treemap a", has_text=owner["path"]).click()
        expect(tab.locator("h1")).to_have_text(owner["path"])
        expect(tab.locator("#people .is-share").first).to_have_text(f"{owner['part']:.0%}")
        click(tab, owner["name"], "#people")
        record = trustprop.vet(community, owner["person"])
        expect(tab.locator("#record .is-reviews")).to_have_text(f"{record['reviews']:,}")
        check(tab, "maintainer")
        click(tab, "What waits for them")
        theirs = trustprop.route(community, unanswered=True).filter(
            pl.any_horizontal(pl.col("name", "reviewer", "requested") == owner["name"])
        )
        expect(tab.locator("#open .is-number")).to_have_text(theirs["question"].to_list())
        check(tab, "their-turn")
        click(tab, "Everyone's")
        assert trustprop.vet(community, "jorgsowa")["open"] == 1  # but the clone has it merged
        expect(tab.locator("#open")).not_to_contain_text("4489")
        ask(tab, "lsp/ts_ls.lua")
        expect(tab.locator(".lead")).to_contain_text("knows most about lsp/ts_ls.lua")


@pytest.mark.parametrize(
    ("archive", "pattern", "subject"),
    [
        ("slack/future-of-coding.zip", r"2020-1[012]-|channels.json", "spreadsheets"),
        ("communities/urho3d-discourse.zip", r"\b7\d\d\d\D*$", "shaders"),
    ],
    ids=["chat", "forum"],
)
def test_find_whom_to_ask_and_read_why(browser, shared, tmp_path, archive, pattern, subject):
    community = trustprop.load(part_of(shared / "data" / archive, pattern, tmp_path / "Our place"))
    with serving(community) as home, watched(browser, home) as tab:
        tab.goto("./")
        expect(tab.locator("h1")).to_have_text(re.compile("Our place|urho3d"))
        check(tab, f"home-{subject}")
        first = trustprop.route(community, unanswered=True).row(0, named=True)
        link = tab.locator("#open .is-title a").first
        expect(link).to_have_attribute("href", first["question_link"])
        ask(tab, subject)
        click(tab, trustprop.experts(community, about=subject)["name"][0], "#ranking")
        expect(tab.locator("#parts mark").first).to_contain_text(subject[:-1], ignore_case=True)
        check(tab, f"person-{subject}")


def test_see_who_is_rated_worst_with_stars(browser, tmp_path):
    trustprop.build(stars(), tmp_path / "store")
    with serving(tmp_path / "store") as home, watched(browser, home, **NARROW) as tab:
        tab.goto("./")
        tab.get_by_role("searchbox").fill("jos")
        expect(tab.locator("#found a")).to_have_text(["José"])
        click(tab, "Everyone")
        expect(tab.locator("#distrusted .is-name")).to_have_text(["Cheat"])
        expect(tab.locator("#ranking")).not_to_contain_text("Cheat")
        check(tab, "stars")
        tab.get_by_role("searchbox").fill("jos")
        expect(tab.locator("#found a")).to_have_count(1)
        for _ in range(2):
            tab.keyboard.press("Tab")
        expect(tab.locator("#found")).to_be_hidden()
        click(tab, "Cheat")
        expect(tab.locator("#ratings .is-rating").first).to_have_text("1")
        check(tab, "cheat")


@pytest.mark.parametrize("view", ["", "&active=yes", "&method=ts-appleseed"])
def test_a_fact_is_the_same_on_every_page(browser, site, view):
    home, _ = site
    with watched(browser, home) as tab:
        tab.goto(f"topic?name=taste{view}")
        second = tab.locator("#ranking tbody").nth(1)
        place, answers = (second.locator(f".is-{n}").inner_text() for n in ("place", "answers"))
        second.locator(".is-name a").click()
        expect(tab.locator(".lead")).to_contain_text(f"Number {place} of")
        tab.goto(f"{tab.url}&topics=all")
        own = tab.locator("#topics tr", has=tab.get_by_text("taste", exact=True))
        expect(own.locator("td")).to_have_text(["taste", answers, place])


@clicked_through(NARROW)
def test_check_a_stranger(browser, network, screen):
    home, community = network
    with watched(browser, home, **screen) as tab:
        tab.goto("./")
        check(tab, "network")
        click(tab, "Everyone")
        check(tab, "everyone")
        ask(tab, "7")
        expect(tab.locator("h1")).to_have_text("7")
        check(tab, "rated")
        tab.get_by_label("Who would deal").fill("3")
        tab.get_by_role("button", name="Predict").click()
        given = trustprop.predict(community, "3", "7")["rating"][0]
        expect(tab.locator(".lead")).to_contain_text(f"3 has already rated 7 at {given:g}.")
        check(tab, "pair")
        click(tab, "How reliable?")
        tab.get_by_role("searchbox").fill("half a nam")
        check(tab, "ratings")
        expect(tab.get_by_role("searchbox")).to_have_value("half a nam")
        expect(tab.locator("figure").first).to_be_visible()


def test_a_name_is_text_on_every_page_and_in_the_report(browser, generated, run, tmp_path):
    person = int(generated.experts["person"][0])
    posts = generated.posts.with_columns(
        name=pl.when(author=person).then(pl.lit(SCRIPT)).otherwise("name")
    )
    ratings = pl.DataFrame(
        {"rater": [17, 17, person, 17], "ratee": [person, 22, 22, 3], "rating": [3, 1, 2, 2]}
    )
    trustprop.build([posts, ratings], tmp_path / "store")
    with serving(tmp_path / "store") as home, watched(browser, home) as tab:
        for address in (
            "./",
            "rank",
            "topic?name=bread",
            f"person?id={person}",
            f"pair?from=17&to={person}",
            "route?text=dough",
            f"search?text={quote(SCRIPT)}",
        ):
            tab.goto(address)
            expect(tab.locator("main")).to_contain_text(SCRIPT)
        tab.get_by_role("searchbox").fill("alert")
        expect(tab.locator("#found")).to_have_text(SCRIPT)
    run("report", tmp_path / "store", "--out", report := tmp_path / "report.html")
    with watched(browser, report.as_uri(), **NARROW) as tab:
        tab.goto(report.as_uri())
        expect(tab.locator("main")).to_contain_text(SCRIPT)
        check(tab, "report")


def test_sign_in_through_a_proxy_beside_another_server(browser, community):
    with (
        serving(community, TOKEN) as inner,
        serving(community, TOKEN[::-1]) as other,
        behind_proxy(inner) as home,
        watched(browser, home, other, ignore_https_errors=True) as tab,
    ):
        tab.goto(f"{home}topic?name=bread")
        check(tab, "sign-in")
        for token, selector, text in (
            ("wrong", ".warning", "That is not the token."),
            (TOKEN, "h1", "bread"),
        ):
            tab.get_by_label("Token").fill(token)
            tab.keyboard.press("Enter")
            expect(tab.locator(selector)).to_have_text(text)
        assert [cookie["secure"] for cookie in tab.context.cookies()] == [True]
        tab.goto(f"{other}?token={TOKEN[::-1]}")
        assert tab.url == other
        tab.goto(home)
        ask(tab, "bread")
        expect(tab).to_have_url(f"{home}topic?name=bread")
        tab.goto(f"{home}rank?token={TOKEN}")
        assert tab.url == f"{home}rank"
        assert "token" not in tab.content()


def test_a_member_looks_someone_up_through_a_proxy(browser):
    with (
        serving(stars(), TOKEN, create_members_app, name="The market") as inner,
        behind_proxy(inner) as home,
        watched(browser, home, ignore_https_errors=True) as tab,
    ):
        tab.goto(f"./?token={TOKEN}&fbclid=shared")
        expect(tab.locator(".brand")).to_have_text("The market")
        check(tab, "members")
        ask(tab, "jose")
        click(tab, "José")
        expect(tab.locator("h1")).to_have_text("Member José")
        check(tab, "member")
        click(tab, "All members")
        expect(tab).to_have_url(home)
