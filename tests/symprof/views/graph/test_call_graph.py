"""--dot and --svg."""

import random
import re
from xml.etree import ElementTree

import pytest

from harness import require_program, symprof
from harness.made_up_files import HOSTILE, named
from harness.report_reading import refusal


def graph(*arguments):
    """Returns the names in --dot's boxes, and the attributes of its edges by their two names."""
    text = symprof("--dot", *arguments).stdout
    names = dict(re.findall(r'^(N\d+) \[label="(.*?)\\n', text, re.M))
    edges = re.findall(r"^(N\d+) -> (N\d+) (.*)", text, re.M)
    return set(names.values()), {(names[a], names[b]): rest for a, b, rest in edges}


def test_graph_joins_nodes_across_trimmed_ones(save):
    path = save({**{f"main;step{n};hot": 1 for n in range(300)}, "main": 5})
    nodes, edges = graph(path)
    assert nodes == {"main", "hot"} and list(edges) == [("main", "hot")]
    assert "dotted" in edges["main", "hot"] and '" 1.20s"' in edges["main", "hot"]


def test_graph_drops_light_edges_but_no_nodes_only_caller(sample):
    _, edges = graph("--edgefraction=0.35", sample)
    assert ("eval", "lex") not in edges and ("apply", "malloc") in edges


@pytest.mark.parametrize("seed", range(5))
def test_graph_stays_connected(save, seed):
    chance = random.Random(seed)
    calls = [[chance.randrange(200) for _ in range(3)] for _ in range(200)]
    walks = {}
    for _ in range(2000):
        walk = [0]
        for _ in range(chance.randrange(12)):
            walk.append(chance.choice(calls[walk[-1]]))
        walks[";".join(f"f{n}" for n in walk)] = chance.randrange(1, 50)
    nodes, edges = graph("--nodecount=25", "--edgefraction=0.2", save(walks))
    reached = {"f0"}
    for _ in nodes:
        reached |= {end for edge in edges if reached & set(edge) for end in edge}
    assert len(nodes) == 25 and reached == nodes


def test_svg_shows_hostile_names_as_text(save):
    require_program("dot")
    profile = named({"main": 1}).add([HOSTILE, "main"], 1)
    profile.comments.append(HOSTILE)
    picture = ElementTree.fromstring(symprof("--svg", save(profile)).stdout)
    assert 'a"];<b>&amp;\\N</script>\\x1b[2J\\x0a\\xff' in "".join(
        text.text for text in picture.iter("{http://www.w3.org/2000/svg}text")
    )
    assert sum(group.get("class") == "node" for group in picture.iter()) == 2


def test_svg_says_how_to_get_graphviz(sample, tmp_path):
    assert "apt-get install graphviz" in refusal("--svg", sample, env={"PATH": tmp_path})
