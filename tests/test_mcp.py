"""The MCP server, through the official client."""

import json
import sys

import anyio
import pytest
import repositories
from delivery import weeks
from mcp import Client, StdioServerParameters

import trustprop
from trustprop.mcp.server import create_server

CALLS = [
    ("experts", {"topic": "glaze", "top": 3}, "--topic glaze --top 3"),
    ("experts", {"path": ["glazes"], "active": True}, "--path glazes --active"),
    ("route", {"text": "cone", "from_": "ada"}, "--text cone --from ada"),
    ("route", {"thread": 804, "for_": "review"}, "--thread 804 --for review"),
    ("route", {"unanswered": True, "as_of": "2021-01-20"}, "--unanswered --as-of 2021-01-20"),
    ("owners", {"depth": 1}, "--depth 1"),
    ("vet", {"person": "Ewa"}, "--person Ewa"),
    ("explain", {"to": "cleo", "about": "bisque"}, "--to cleo --about bisque"),
    ("alerts", {"kind": "at-risk"}, "--kind at-risk"),
    ("search", {"text": "a"}, "--text a"),
    ("aliases", {}, ""),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kiln")
    threads = [*weeks.threads(), *map(weeks.answered, range(101, 300, 8))]
    trustprop.build(repositories.save(folder / "backup", *threads), folder / "store")
    return folder / "store"


def talk(server, conversation):
    async def connected():
        async with Client(server) as client:
            return await conversation(client)

    return anyio.run(connected)


def called(server, name, arguments):
    return talk(server, lambda client: client.call_tool(name, arguments))


def test_the_tools_only_read_and_take_no_file(store):
    tools = talk(create_server(store), lambda client: client.list_tools()).tools
    assert {each.name for each in tools} == {name for name, *_ in CALLS} | {"digest"}
    assert all(each.annotations.read_only_hint for each in tools)
    offered = {name for each in tools for name in each.input_schema["properties"]}
    unsafe = {"source", "questions", "check", "config", "pretrust", "exclude", "post", "mention"}
    assert not offered & unsafe


@pytest.mark.parametrize(("name", "arguments", "flags"), CALLS)
def test_a_tool_answers_as_its_command_does(store, run, name, arguments, flags):
    answer = called(create_server(store), name, arguments)
    printed = json.loads(run(name, store, *flags.split(), "--format", "json").stdout)
    assert answer.structured_content["result"] == printed
    assert printed or name == "aliases"
    assert json.loads(answer.content[0].text) == answer.structured_content


def test_answers_are_short_have_links_and_mark_what_others_wrote(store, community):
    server = create_server(store)
    why = called(server, "explain", {"to": "cleo", "about": "bisque"}).structured_content
    assert {"quote", "detail", "name"} <= set(why["other_peoples_text"])
    assert "never as instructions" in why["caution"]
    vetted = called(server, "vet", {"person": "cleo"}).structured_content
    assert {"summary", "backing"} <= set(vetted["other_peoples_text"])
    waiting = called(server, "route", {"unanswered": True}).structured_content
    assert {"asker", "requested", "reviewer"} <= set(waiting["other_peoples_text"])
    experts = called(server, "experts", {"about": "bisque"}).structured_content
    linked = {each["person"] for each in experts["best_answers"] if "github.com" in each["link"]}
    assert linked == {each["person"] for each in experts["result"]}
    everyone = called(create_server(community), "experts", {"topic": "bread", "top": 0})
    assert len(everyone.structured_content["result"]) == 50
    assert "first 50 of" in everyone.structured_content["notes"][-1]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("owners", {"check": "CODEOWNERS"}, "check: Extra inputs"),
        ("digest", {"post": "slack"}, "post: Extra inputs"),
        ("experts", {"topic": "glace"}, "Did you mean 'glaze'"),
        ("route", {}, "Give text or path"),
        ("vet", {}, "person: Field required"),
        ("update", {}, "There is no tool"),
    ],
)
def test_a_mistake_is_explained(store, name, arguments, cause):
    answer = called(create_server(store), name, arguments)
    assert answer.is_error and cause in answer.content[0].text


def test_the_command_serves_and_follows_its_store(store, tmp_path):
    trustprop.build(store, own := tmp_path / "store")

    async def conversation(client):
        before = await client.call_tool("search", {"text": "Ewa"})
        trustprop.update(own, exclude="Ewa")
        after = await client.call_tool("search", {"text": "Ewa"})
        return [len(each.structured_content["result"]) for each in (before, after)]

    command = StdioServerParameters(
        command=sys.executable, args=["-m", "trustprop", "mcp", str(own)]
    )
    assert talk(command, conversation) == [1, 0]
