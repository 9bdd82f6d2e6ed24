"""Our links to posts, against those that each platform or its members wrote in real data."""

import html
import json
import re
import tarfile
import zipfile

import trustprop


def links_of(community):
    """By post id."""
    dataset = community.dataset
    records = dataset.posts["record"]
    return dict(zip(dataset.recorded("id", records), dataset.links(records), strict=True))


def test_github_gives_the_same_links(shared, tmp_path):
    with tarfile.open(shared / "data/github/bitcoin-core-gui.tar.xz") as backup:
        some = [each for each in backup if re.search(r"/80\d\.json$", each.name)]
        backup.extractall(tmp_path, some, filter="data")
    written = "".join(file.read_text("utf-8") for file in tmp_path.rglob("*.json"))
    theirs = set(re.findall(r'"html_url": ?"([^"]+)"', written))
    ours = set(links_of(trustprop.load(tmp_path)).values())
    assert ours <= theirs
    kinds = {re.sub(r"\d+", "", link.split("/", 5)[5]) for link in ours}
    assert kinds >= {"issues/#issuecomment-", "pull/#discussion_r", "pull/#pullrequestreview-"}


def test_discourse_links_are_those_of_its_quotations_without_the_title(shared, tmp_path):
    """The forum's routes take /t/SLUG/TOPIC/POST and /t/TOPIC/POST alike."""
    with zipfile.ZipFile(shared / "data/communities/urho3d-discourse.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".json")]
        written = "".join(archive.read(name).decode() for name in names[::5])
        cited = set(
            re.findall(r"(https://discourse\.urho3d\.io/t/)[a-z][\w-]+/(\d+)/(\d+)", written)
        )
        topics = {topic for _, topic, _ in cited}
        archive.extractall(tmp_path, [n for n in names if {*re.findall(r"\d+", n)[-1:]} & topics])
    ours = set(links_of(trustprop.load(tmp_path)).values())
    theirs = {f"{prefix}{topic}/{post}" for prefix, topic, post in cited}
    assert len(theirs & ours) > 0.9 * len(theirs) > 30


def test_slack_links_are_its_permalinks_without_the_workspace(shared, tmp_path):
    with zipfile.ZipFile(shared / "data/slack/future-of-coding.zip") as archive:
        names = [n for n in archive.namelist() if re.search(r"2020-(09|10)-|channels.json", n)]
        archive.extractall(tmp_path, names)
        messages = [json.dumps(json.loads(archive.read(name))) for name in names]
    permalink = r"https://futureofcoding\.(slack\.com/archives/(\w+)/p(\d{10})(\d{6})[^\"|> ]*)"
    ours, compared = links_of(trustprop.load(tmp_path)), set()
    for link, channel, seconds, rest in re.findall(permalink, html.unescape("".join(messages))):
        own = ours.get(f"{channel}/{seconds}.{rest}")
        if own and (re.search(r"\.\d+&cid=", link) if "?" in own else "?" not in link):
            assert own == f"https://{link}"
            compared.add("?" in own)
    assert compared == {False, True}


def test_stack_exchange_links_are_its_short_ones(shared):
    file = shared / "data/communities/ai.stackexchange.com/Posts.xml"
    cited = re.findall(r"(//ai\.stackexchange\.com/([qa])/(\d+))", file.read_text("utf-8"))
    ours = links_of(trustprop.load(file))
    known = [(link, kind, post) for link, kind, post in cited if post in ours]
    assert [ours[post] for *_, post in known] == [f"https:{link}" for link, *_ in known]
    assert {kind for _, kind, _ in known} == {"q", "a"}
