"""Graph files written by `export`, and graphs as sources."""

import igraph
import networkx
import polars as pl
import pytest
from samples import POSTS, RATINGS

import trustprop

NAME = "<b onclick=\"x\">&amp; ]]> 'Zoë'"


@pytest.mark.parametrize("subject", [{}, {"topic": "bread"}, {"about": "dough", "top": 5}])
def test_both_libraries_read_the_same_names_and_scores(generated, tmp_path, subject):
    name = pl.when(author=int(generated.experts["person"][0])).then(pl.lit(NAME)).otherwise("name")
    community = trustprop.load(generated.posts.with_columns(name=name))
    job = trustprop.experts if subject else trustprop.rank
    expected = job(community, **{"top": 9999 if subject else 0} | subject)
    expected = set(expected.select("person", "name", "score").rows())
    assert NAME in {name for _, name, _ in expected}
    for suffix, read in (("graphml", networkx.read_graphml), ("gexf", networkx.read_gexf)):
        trustprop.export(community, tmp_path / f"a.{suffix}", **subject)
        nodes = read(tmp_path / f"a.{suffix}").nodes.data()
        assert {(person, node["name"], node["score"]) for person, node in nodes} == expected
    nodes = igraph.Graph.Read_GraphML(str(tmp_path / "a.graphml")).vs
    assert set(zip(nodes["id"], nodes["name"], nodes["score"], strict=True)) == expected


def test_edges_run_as_trust_does(write, tmp_path):
    graph = trustprop.export(write("posts.csv", POSTS), tmp_path / "a.gexf")
    assert graph.edges["ines", "omar"] == {"acceptance": 1, "answers": 1, "weight": 2}


def test_a_control_character_is_spelt_out_and_other_files_are_refused(run, write, tmp_path):
    ratings = pl.DataFrame({"rater": ["a\x07"], "ratee": ["b"]})
    trustprop.export(ratings, tmp_path / "a.graphml")
    assert set(networkx.read_graphml(tmp_path / "a.graphml")) == {"a\\x07", "b"}
    path = write("ratings.csv", RATINGS)
    assert "must end in" in run("export", path, "--out", path, code=2).stderr


def test_an_exported_network_is_a_source_again(write, tmp_path):
    ratings = pl.read_csv(write("ratings.csv", RATINGS), infer_schema=False).drop("time")
    graph = trustprop.export(ratings, path := tmp_path / "a.graphml")
    for source in (graph, igraph.Graph.Read_GraphML(str(path))):
        assert trustprop.rank(source, top=0).equals(trustprop.rank(ratings, top=0))


def test_an_undirected_edge_runs_both_ways_and_weighs_1_by_default():
    graph = networkx.Graph([(1, 2), (2, 3, {"weight": 4})])
    graph.add_nodes_from([(1, {"name": "Ada"}), (9, {})])
    for source in (graph, igraph.Graph.from_networkx(graph, vertex_attr_hashable="id")):
        assert trustprop.connections(source, ["Ada", 2, 3]).rows() == [
            ("1", "2", 1),
            ("2", "1", 1),
            ("2", "3", 4),
            ("3", "2", 4),
        ]
        assert trustprop.info(source)["dropped"] == {"node without an edge": 1}
    with pytest.raises(trustprop.InputError, match="bipartite"):
        trustprop.load(networkx.complete_bipartite_graph(2, 2))
