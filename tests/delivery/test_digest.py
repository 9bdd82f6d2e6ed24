"""What a digest says, and that each service gets it once, as text, with nothing private."""

import json
import re
from datetime import date, datetime
from types import SimpleNamespace

import forums
import polars as pl
import pytest
import repositories
from delivery import services, weeks
from delivery.services import SECRET
from fetching.discourse_server import KEY
from fetching.github_server import TOKEN
from fetching.repositories import NAME, WEB, comment
from fetching.servers import Answer, Request, all_text
from fetching.test_discourse import topic
from hypothesis import given
from hypothesis import strategies as st

import trustprop
from trustprop.attention.digest import Digest, Person, Waiting
from trustprop.delivery import webhooks
from trustprop.delivery.discourse import TopicReply
from trustprop.delivery.github import IssueComment
from trustprop.delivery.layout import Message

CHATS = {"slack": services.Slack, "discord": services.Discord, "zulip": services.Zulip}
DAY = 86_400
HOSTILE = [
    *("<!channel>", "<!here|x>", "@everyone", "@here", "@**all**", "@*staff*", "@ada", "<@123>"),
    *("<@&4>", "<#C1>", "[a](https://evil.example)", "<https://evil.example|a>", "<http://evil|"),
    *("![](//evil.example)", "www.evil.example", "a@evil.example", "#12", "<img src=x>", "<!--"),
    *("`", "``", "```", "\\", "\n\n", "\r", "*", "_", "&lt;!here&gt;", ">", "\u202e", "😀" * 40),
]


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    return repositories.save(tmp_path_factory.mktemp("backup"), *weeks.threads())


@pytest.fixture(scope="module")
def kiln(backup):
    return trustprop.load(backup)


@pytest.fixture
def chat(serve, monkeypatch):
    def chat(name):
        service = serve(CHATS[name]())
        monkeypatch.setenv("TRUSTPROP_WEBHOOK", service.address)
        return service

    return chat


@pytest.fixture
def github(serve, monkeypatch):
    service = serve(services.Repository(NAME, weeks.threads()))
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("GITHUB_API_URL", service.url)
    return service


@pytest.fixture
def forum(serve, monkeypatch):
    topics = [topic(1, 45), *map(topic, range(2, 12)), topic(12, 1)]
    monkeypatch.setenv("DISCOURSE_API_KEY", KEY)
    monkeypatch.setenv("DISCOURSE_API_USERNAME", "Herald")
    return serve(services.Discourse(topics, forums.SITE["categories"]))


def test_it_says_what_waits_what_is_new_and_whom_to_thank(kiln):
    asked = dict(trustprop.route(kiln, unanswered=True).select("question", "name").rows())
    title = "`Crawling` waiting for a"
    assert trustprop.digest(kiln).splitlines() == [
        "**Digest** for `potters/kiln`, 27 January to 3 February 2021",
        "",
        "New: 3 changes and 2 issues. 3 of them got a reply or a merge. Merged: 2 changes."
        " First posts came from 1 newcomer.",
        "",
        "**Newly waiting**",
        f"- [#801]({WEB}/issues/801) {title} reply since 3 February. Suggested: `{asked['801']}`",
        f"- [#804]({WEB}/pull/804) {title} review since 3 February. Suggested: `{asked['804']}`",
        "",
        "**Still waiting**",
        f"- [#9]({WEB}/issues/9) {title} reply since 1 January. Suggested: `{asked['9']}`",
        f"- [#400]({WEB}/issues/400) {title} reply since 17 January. Suggested: `{asked['400']}`",
        "",
        "**Thank you**",
        "- for a first merged change: `Ewa`",
        "- for merged changes: `bruno`",
        "- for replies and reviews: `cleo` and `dirk`",
    ]


def test_it_tells_nothing_of_absences(backup, write):
    config = write("trustprop.toml", "[away]\ncleo = 2021-12-31\n")
    text = trustprop.digest(backup, config=config, mention=True)
    assert not re.search("away|@cleo|Suggested: `cleo", text)
    assert "@dirk" in text


def test_a_community_with_no_answer_yet_and_one_with_no_posts(tmp_path, rated):
    young = repositories.save(tmp_path, weeks.waiting_issue(1))
    assert trustprop.digest(young).endswith("since 1 January. It needs a volunteer.")
    with pytest.raises(trustprop.InputError, match="needs posts with dates"):
        trustprop.digest(rated)


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_gets_one_digest_in_a_period(name, chat, kiln, clock, tmp_path):
    service = chat(name)
    trustprop.digest(kiln, mention=True)
    assert service.asked == []
    for hours in (0, 1, 24 * 5):
        clock.time += 3600 * hours
        told = trustprop.run(trustprop.digest, kiln, post=name).notes
    [shown] = service.shown
    assert (shown.mentions, len(shown.links)) == (set(), 4)
    assert "the next is due on" in told[-1].text
    clock.time += 2 * DAY - 3 * 3600  # the next week's run starts a little earlier
    trustprop.digest(kiln, post=name)
    assert "Nothing is new" in service.shown[1].text
    assert "Thank" not in service.shown[1].text
    files = [each for each in (tmp_path / "state").rglob("*") if each.is_file()]
    assert files and not any(SECRET in f"{each}{each.read_text()}" for each in files)


def test_the_next_digest_starts_where_the_last_one_ended(chat, kiln, clock):
    service = chat("discord")
    trustprop.digest(kiln, post="discord", as_of="2021-01-15")
    trustprop.digest(kiln, post="discord")
    periods = [re.search(r"`, (.*)", each.text)[1] for each in service.shown]
    assert periods == ["7 January to 14 January 2021", "14 January to 3 February 2021"]


def test_what_reaches_one_source_late_is_still_news(chat, backup, clock, tmp_path):
    service, store = chat("discord"), tmp_path / "store"
    ahead = repositories.save(tmp_path / "gears", repositories.issue(1, "uma"))
    trustprop.build([backup, ahead], store)
    trustprop.digest(store, post="discord")
    trustprop.update(store, repositories.save(tmp_path / "late", weeks.waiting_issue(830)))
    clock.time += 7 * DAY
    trustprop.digest(store, post="discord")
    assert "New: 1 issue." in service.shown[1].text
    assert "**Newly waiting**\n- [#830]" in service.shown[1].text


def test_running_early_does_not_shorten_the_period(chat, kiln, clock):
    service = chat("discord")
    for _ in range(4 * 24 // 2):
        trustprop.digest(kiln, post="discord", days=1)
        clock.time += 2 * 3600 - 600
    assert len(service.shown) == 4


def test_old_threads_are_counted_and_an_erased_helpers_do_not_wait_again(tmp_path):
    later = weeks.answered(10_001)
    folder = repositories.save(tmp_path, weeks.waiting_issue(1), later, weeks.answered(10_003))
    text = trustprop.digest(folder, exclude=later["comment_data"][0]["user"]["login"])
    assert "Not listed: 1 waiting thread with no post" in text
    assert "Nothing waits" not in text and "waiting for" not in text


@pytest.mark.parametrize("has_arrived", [False, True])
def test_a_webhook_that_fails_is_not_tried_again_unasked(chat, run, backup, has_arrived):
    service, failure = chat("slack"), Answer({"message": f"/hooks/{SECRET} broke"}, 500)
    if has_arrived:
        service.mishaps["POST"] = [failure]
    else:
        service.faults[f"/hooks/{SECRET}"] = [failure]
    told = run("digest", backup, "--post", "slack", code=2).stderr
    assert "may have arrived" in told and SECRET not in told
    assert "--again" in run("digest", backup, "--post", "slack").stderr
    assert (len(service.asked), len(service.shown)) == (1, has_arrived)
    assert run("digest", backup, "--post", "slack", "--again").stdout == ""
    assert len(service.shown) == 1 + has_arrived


def test_what_surely_did_not_arrive_is_sent_again(chat, kiln, monkeypatch, clock):
    service = chat("slack")
    monkeypatch.setenv("TRUSTPROP_WEBHOOK", service.address.replace("hooks", "hoops"))
    with pytest.raises(trustprop.TrustpropError, match=r"^Slack refused the digest \(404\)"):
        trustprop.digest(kiln, post="slack")
    monkeypatch.setenv("TRUSTPROP_WEBHOOK", service.address)
    service.faults[f"/hooks/{SECRET}"] = [Answer(b"", 503)] * 4
    with pytest.raises(trustprop.TrustpropError, match="503"):
        trustprop.digest(kiln, post="slack")
    service.faults[f"/hooks/{SECRET}"] = [Answer(b"", 429, {"Retry-After": 7})]
    trustprop.digest(kiln, post="slack")
    assert (len(service.shown), clock.slept[-1]) == (1, 7)


@pytest.mark.parametrize("address", ["", f"hooks/{SECRET}", f"http://chat.invalid/{SECRET}"])
def test_an_address_that_is_missing_or_unsafe_is_refused(kiln, monkeypatch, address):
    monkeypatch.setenv("TRUSTPROP_WEBHOOK", address)
    with pytest.raises(trustprop.InputError, match="TRUSTPROP_WEBHOOK") as raised:
        trustprop.digest(kiln, post="zulip")
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(("name", "own"), [("slack", "U07"), ("discord", "707"), ("zulip", "7")])
def test_a_chat_notifies_only_those_whose_id_is_known(name, own, chat, backup, write):
    service, config = chat(name), write("trustprop.toml", f'[chat_ids]\ndirk = "{own}"\n')
    told = trustprop.run(trustprop.digest, backup, post=name, mention=True, config=config).notes
    assert service.shown[0].mentions == {own}
    assert any("without a mention: Ewa, bruno, cleo" in each.text for each in told)


@pytest.mark.parametrize("login", [None, "herald"])
def test_an_issue_has_one_comment_that_is_kept_current(github, kiln, login):
    comments, github.login = github.threads[9]["comment_data"], login
    forged = {"body": "<!-- trustprop digest -->\nMine"}
    comments += [comment(9, place) | forged for place in range(1, 121)]
    github.mishaps["POST"] = [Answer({}, 500)]
    for _ in range(2):
        trustprop.digest(kiln, post="github", to=9)
    assert (len(comments), len(github.shown), github.shown[0].mentions) == (121, 1, set())
    assert f"{WEB}/issues/9" not in github.shown[0].links
    trustprop.digest(kiln, post="github", to=f"{WEB}/issues/9", mention=True)
    assert len(comments) == 121
    assert github.shown[1].mentions == {"bruno", "cleo", "dirk", "Ewa"}


def test_our_own_comment_is_nobodys_answer(github, kiln, tmp_path):
    github.login = "herald"
    trustprop.digest(kiln, post="github", to=9)
    fetched = trustprop.fetch(f"github:{NAME}", out=tmp_path / "data")
    assert "herald" in all_text(*fetched)
    assert trustprop.info(fetched)["answers"] == trustprop.info(kiln)["answers"]


def test_a_topic_gets_one_reply_even_if_the_journal_is_lost(forum, tmp_path):
    forum.mishaps["POST"] = [Answer(b"", 502)]
    for store in ("first", "second"):
        trustprop.sync(forum.url, tmp_path / store, folder=tmp_path / "data")
        trustprop.digest(tmp_path / store, post="discourse", to=1, mention=True)
    [shown] = forum.shown
    assert shown.mentions == {"ada", "bruno", "cleo", "dirk"}
    assert shown.links == {f"{forum.url}/t/12/1"}
    assert trustprop.info(tmp_path / "second")["dropped"] == {"post by a bot": 1}
    assert trustprop.digest(tmp_path / "second", post="discourse", to=1, again=True)
    assert len(forum.shown) == 2


def test_a_reply_that_waits_for_a_moderator_is_not_sent_again(forum, kiln):
    forum.is_moderated, link = True, f"{forum.url}/t/weekly-digest/2/3"
    told = trustprop.run(trustprop.digest, kiln, post="discourse", to=link).notes
    trustprop.digest(kiln, post="discourse", to=link)
    assert (len(forum.shown), "waits for a moderator" in told[-1].text) == (1, True)


def test_nothing_private_goes_to_a_public_place(github, forum, chat, backup, tmp_path):
    secret = repositories.pull(1, "ines", base={"repo": {"private": True}})
    private = repositories.save(tmp_path / "private", secret)
    table = pl.DataFrame({"id": [1], "author": "ada", "title": "Pay", "created": "2021-02-01"})
    table = table.with_columns(parent=pl.lit(None, pl.Int64))
    to_issue = {"post": "github", "to": f"{WEB}/issues/9", "private": True}
    to_topic = {"post": "discourse", "to": f"{forum.url}/t/2", "private": True}
    for other in (private, table):
        community = trustprop.load([backup, other])
        for where in (to_issue, to_topic):
            with pytest.raises(trustprop.InputError, match="Anyone can read"):
                trustprop.digest(community, **where)
    service = chat("discord")
    with pytest.raises(trustprop.InputError, match="the private 'velo/gears'"):
        trustprop.digest(private, post="discord")
    assert github.shown == forum.shown == service.shown == []
    github.repository["private"] = forum.needs_login = True
    for where in (to_issue, to_topic, {"post": "discord", "private": True}):
        trustprop.digest(private, **where)
    assert len(github.shown) == len(forum.shown) == len(service.shown) == 1


def test_what_needed_a_login_is_known_to_be_private(github, forum, chat, tmp_path):
    github.threads = {1: weeks.answered(1)}  # an issue does not say so itself
    github.repository["private"] = forum.needs_login = True
    chat("slack")
    for place, site in enumerate((f"github:{NAME}", forum.url)):
        trustprop.sync(site, tmp_path / str(place), private=True)
        with pytest.raises(trustprop.InputError, match="draws on the private"):
            trustprop.digest(tmp_path / str(place), post="slack")


def test_a_slack_export_goes_unasked_only_to_slack(chat, write):
    message = {"type": "message", "user": "U1", "ts": "1612137600.000100", "text": "Who has clay?"}
    write("export/general/2021-02-01.json", json.dumps([message]))
    export = write("export/channels.json", '[{"id": "C1", "name": "general"}]').parent
    chat("discord")
    with pytest.raises(trustprop.InputError, match="draws on the private"):
        trustprop.digest(export, post="discord")
    service = chat("slack")
    trustprop.digest(export, post="slack")
    assert service.shown[0].links == {"https://slack.com/archives/C1/p1612137600000100"}


def shown_by(name, digest):
    """What the service makes of this digest, without a server in between."""
    if name in ("github", "discourse"):
        message = Message(digest, (IssueComment if name == "github" else TopicReply).markup, {})
        return services.as_markdown(message.text, r"@(\S+)")
    kind, service = getattr(webhooks, name.title()), CHATS[name]()
    sent = kind.request(SimpleNamespace(), Message(digest, kind.markup, {}))
    body = json.loads(json.dumps(sent["json"]))
    assert service.take(Request("", sent.get("params", {}), {}, body, 9)).status == 200
    return service.shown[0]


hostile = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=3), max_size=6).map("".join)


@pytest.mark.parametrize("name", [*CHATS, "github", "discourse"])
@given(texts=st.lists(hostile, min_size=1, max_size=30))
def test_hostile_text_makes_no_mention_and_no_link(name, texts):
    people = [Person(n, text) for n, text in enumerate(texts)]
    links = [f"https://example.org/t/{n}?a=1&b=2" for n in range(len(texts))]
    waiting = [
        Waiting(text, "issue", text, link, date(2021, 1, 1), n % 2, True, people[-n], False)
        for n, (text, link) in enumerate(zip(texts, links, strict=True))
    ]
    times = datetime(2021, 1, 1), datetime(2021, 1, 8)
    shown = shown_by(name, Digest(texts[0], *times, "News.", waiting, {"replies": people}))
    assert shown.mentions == set()
    assert shown.links and shown.links <= set(links)
    rest = re.findall(r"^\S and (\d+) more$", shown.text, re.MULTILINE)
    assert len(shown.links) + sum(map(int, rest)) == len(texts)


@pytest.mark.parametrize("name", CHATS)
def test_hostile_titles_and_names_come_through_as_text(name, chat):
    rows = [(n, None, text, text, "2021-02-01") for n, text in enumerate(HOSTILE[:8])]
    rows += [
        (20 + n, 7, text, "Fire it slowly", "2021-02-02") for n, text in enumerate(HOSTILE[:16])
    ]
    posts = pl.DataFrame(rows, ["id", "parent", "author", "title", "created"], orient="row")
    service = chat(name)
    trustprop.digest(posts, post=name, mention=True)
    [shown] = service.shown
    assert (shown.mentions, shown.links) == (set(), set())
    assert "`@everyone`" in shown.text
