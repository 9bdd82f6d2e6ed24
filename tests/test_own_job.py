"""A job is one file. Python, the command line and HTTP all find it there."""

import json
import sys

import pytest
from fastapi.testclient import TestClient
from samples import POSTS

import trustprop
from trustprop import jobs
from trustprop.jobs import people
from trustprop.web.app import create_app

JOB = '''"""Who has answered most."""

from typing import Annotated, Unpack

import polars as pl

from trustprop.jobs.job import Option, job
from trustprop.jobs.load import load
from trustprop.jobs.options import DataOptions, Source


@job(is_served=True)
def busiest(
    source: Source,
    at_least: Annotated[int, Option("N", "Only those with N answers.", least=1)] = 1,
    **options: Unpack[DataOptions],
) -> pl.DataFrame:
    dataset = load(source, **options).dataset
    names = dataset.persons["name"].gather(dataset.answers["author"])
    return names.value_counts().filter(pl.col("count") >= at_least).sort("name")
'''
EXPECTED = [{"name": "omar", "count": 2}]


@pytest.fixture
def posts(write, monkeypatch):
    folder = write("jobs/people/busiest.py", JOB).parents[1]
    write("jobs/people/__init__.py", '"""More on people."""')
    for package, path in ((jobs, folder), (people, folder / "people")):
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(path)])
    yield write("posts.csv", POSTS)
    del sys.modules["trustprop.jobs.people.busiest"]


def test_in_python(posts):
    assert trustprop.busiest(posts, at_least=2).to_dicts() == EXPECTED
    assert "omar" not in trustprop.busiest(posts, exclude="omar")["name"]
    assert "busiest" in dir(trustprop)
    with pytest.raises(trustprop.InputError, match="`at_least=` must be 1 or more"):
        trustprop.busiest(posts, at_least=0)
    with pytest.raises(TypeError, match="at_most"):
        trustprop.busiest(posts, at_most=1)


def test_on_the_command_line(posts, run):
    assert json.loads(run("busiest", posts, "--at-least", 2, "--format", "json").stdout) == EXPECTED
    assert "busiest Who has answered most." in " ".join(run("--help").stdout.split())
    assert "Only those with N answers." in run("busiest", "--help").stdout
    assert "--at-least must be 1 or more" in run("busiest", posts, "--at-least", 0, code=2).stderr


def test_over_http(posts):
    client = TestClient(create_app(posts), base_url="http://localhost")
    assert client.get("/api/busiest?at_least=2").json() == EXPECTED
    assert client.get("/api/busiest?at_least=0").status_code == 422
    assert client.get("/api/busiest?exclude_file=names.txt").status_code == 422
    assert "Only those with N answers." in client.get("/docs").text


@pytest.mark.parametrize(
    ("option", "value", "wanted"),
    [
        ("top", "3", "a whole number"),
        ("top", 1.5, "a whole number"),
        ("active", "no", "true or false"),
    ],
)
def test_a_wrong_type_is_named(community, option, value, wanted):
    with pytest.raises(trustprop.InputError, match=f"`{option}=` must be {wanted}"):
        trustprop.rank(community, **{option: value})
