import pytest

import trustprop
from trustprop.model.acts import ratings_in

MATRIX = "%%MatrixMarket matrix {}\n% by hand\n"


def edges(path, **options):
    dataset = trustprop.load(path, **options).dataset
    people = dataset.persons["person"]
    return " ".join(f"{people[a]}>{people[b]}:{v:g}" for a, b, v, _ in dataset.ratings.rows())


NETWORKS = {
    "a b {'weight': 3}\nb c {}\n": "a>b:3 b>c:1",
    "a b {}\nb c {}": "a>b:1 b>c:1",
    "# mine\na,b,{'colour': 'red, dark', 'weight': np.float64(0.5)}\n": "a>b:0.5",
    "A Q\tB F\t{'sign': -1, 'time': '2021-03-04'}\n": "A Q>B F:-1",
    "# undirected\na b {'weight': 2}\n": "a>b:2 b>a:2",
    "% sym unweighted\n% 3 3 3\n1 2\n1 3\n3 3\n": "1>2:1 1>3:1 2>1:1 3>1:1",
    "% sym signed\n1\t2\t-1\n": "1>2:-1 2>1:-1",
    "% asym signed\n1 2 -1\n": "1>2:-1",
    "# Undirected graph: a.txt\n# FromNodeId\tToNodeId\n1\t2\n": "1>2:1 2>1:1",
    "# Directed graph: a.txt\n# made from an undirected one\n1\t2\n": "1>2:1",
    "# undirected: false\n1 2\n": "1>2:1",
    "Source,Target,Type,Weight\na,b,Undirected,2\nb,c,Directed,3\n": "a>b:2 b>a:2 b>c:3",
    "% asym dynamic\n1 2 +1\n2 1 +1\n1 2 -1\n": "2>1:1",
    "% asym dynamic\n1 2 +1 1300000000\n1 2 -1 1200000009\n1 2 +1 1200000000\n": "1>2:1",
    "% sym dynamic\n1 2 +1\n1 3 +1\n2 1 -1\n": "1>3:1 3>1:1",
    MATRIX.format("coordinate pattern general") + "3 3 2\n1 2\n3 1\n": "1>2:1 3>1:1",
    MATRIX.format("coordinate real symmetric") + "2 2 1\n2 1 5e-1\n": "1>2:0.5 2>1:0.5",
    MATRIX.format("coordinate integer skew-symmetric") + "2 2 1\n2 1 4\n": "1>2:-4 2>1:4",
    MATRIX.format("array real general") + "2 2\n0\n7\n0\n0\n": "2>1:7",
    MATRIX.format("array real symmetric") + "3 3\n0\n0\n2\n0\n0\n0\n": "1>3:2 3>1:2",
}


@pytest.mark.parametrize("text", NETWORKS)
def test_what_a_network_says_of_itself_is_obeyed(write, text):
    assert edges(write("network", text)) == NETWORKS[text]


@pytest.mark.parametrize("text", NETWORKS)
def test_also_when_found_in_a_folder_and_saved_by_windows(write, text):
    path = write("folder/network", text.replace("\n", "\r\n").encode("utf-16"))
    assert edges(path.parent) == NETWORKS[text]


@pytest.mark.slow
@pytest.mark.parametrize("text", NETWORKS)
def test_also_when_found_in_a_folder_in_utf_8(write, text):
    assert edges(write("folder/network", text.replace("\n", "\r\n")).parent) == NETWORKS[text]


def test_a_removed_edge_is_counted_and_not_recorded(write):
    community = trustprop.load(write("out.x", "% asym dynamic\n1 2 +1\n1 3 +1\n1 2 -1\n"))
    assert ratings_in(community.records.acts).collect().rows() == [("1", "3", 1, None)]
    assert community.dataset.dropped == {"removed edge, or its removal": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% bip unweighted\n1 1\n", "no network of people"),
        ("# Bipartite graph\n1 1\n", "no network of people"),
        (MATRIX.format("coordinate pattern general") + "2 3 1\n1 3\n", "no network of people"),
        (MATRIX.format("coordinate pattern general") + "3 3 2\n1 3\n", "1 entries where .* 2"),
        (MATRIX.format("coordinate pattern general") + "3 3 1\n1 4\n", "line 4: '4' is not from"),
        (MATRIX.format("coordinate real general") + "3 3 1\n1 2 x\n", "line 4: the rating 'x'"),
        (MATRIX.format("coordinate complex general") + "3 3 1\n1 2 1 1\n", "real, integer"),
        (MATRIX.format("array real general") + "99999999 99999999\n1\n", "1 entries"),
        ("% asym dynamic\n1 2 +1\n1 3 5\n", "line 3: a dynamic network"),
        ("a b {}\n\nb c {'weight': 'x'}\n", "line 3: the rating 'x'"),
        ("a b {}\nb c {'weight':", "line 2: .* not two nodes and a dict"),
        ("Ada Quill Bo {}\n", "line 1: .* with tabs"),
        ("*Vertices 2\n*Arcs\n1 2\n", "Pajek"),
        ("graph [\n  node [\n    id 0\n  ]\n]\n", "GML"),
        ("digraph G {\na -> b\n}\n", "DOT"),
        ("#x.py\n# GMT Mon Mar  4\n# \n1 2 3\n2 3\n", "adjacency list"),
    ],
)
def test_a_network_that_cannot_be_read_names_the_cause(write, text, message):
    with pytest.raises(trustprop.InputError, match=message):
        trustprop.load(write("network", text))
