import random
import re
from xml.etree import ElementTree

import pytest

from harness import pprof, require_program, run, symprof
from made_up_files import at, named, process
from report_reading import MS, PERIOD, flat, refusal, report, stacks, table_rows

HOSTILE = 'a"];<b>&amp;\\N</script>\x1b[2J\n\udcff\u202e;é' + "x" * 20000


def graph(*arguments):
    """Returns the names in --dot's boxes, and the attributes of its edges by their two names."""
    text = symprof("--dot", *arguments).stdout
    names = dict(re.findall(r'^(N\d+) \[label="(.*?)\\n', text, re.M))
    edges = re.findall(r"^(N\d+) -> (N\d+) (.*)", text, re.M)
    return set(names.values()), {(names[a], names[b]): rest for a, b, rest in edges}


def test_text_has_pprofs_layout(sample):
    assert symprof(sample).stdout == (
        "Type: cpu\n"
        "Total samples = 4s\n"
        "Showing nodes accounting for 4s, 99.90% of 4s total\n"
        "Dropped 1 node (cum <= 0.02s)\n"
        "      flat  flat%   sum%        cum   cum%\n"
        "     2.40s 59.90% 59.90%      2.40s 59.90%  lex\n"
        "     1.20s 30.00% 89.90%      1.20s 30.00%  malloc\n"
        "     0.40s 10.00% 99.90%         2s 50.00%  parse\n"
        "         0     0% 99.90%      1.20s 30.00%  apply\n"
        "         0     0% 99.90%         2s 49.90%  eval\n"
        "         0     0% 99.90%         4s   100%  main\n"
    )


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--cum --nodecount=3", "main lex parse"),
        ("--nodefraction=0.5", "lex parse main"),
        ("--trim=false --nodecount=1", "lex malloc parse tiny apply eval main"),
    ],
)
def test_text_order_and_trimming(sample, options, expected):
    rows = table_rows(symprof(*options.split(), sample).stdout)
    assert [row[-1] for row in rows] == expected.split()


def test_unit(sample):
    assert table_rows(symprof("--unit=ms", sample).stdout)[0][0] == "2396ms"


def test_peek_and_tree(sample):
    def block(*arguments):
        blocks = re.split(r"-+\+-+\n", symprof(*arguments, sample).stdout)[2:]
        return [line.split() for line in next(b for b in blocks if "| lex" in b).splitlines()]

    expected = [
        ["1.60s", "66.78%", "|", "parse"],
        ["0.80s", "33.22%", "|", "eval"],
        ["2.40s", "59.90%", "59.90%", "2.40s", "59.90%", "|", "lex"],
    ]
    assert block("--peek=^lex") == block("--tree") == expected
    assert "|   tiny" in symprof("--peek=main", sample).stdout
    assert "tiny" not in symprof("--tree", sample).stdout


def test_traces(save):
    path = save(pprof.Profile().add(["b"], 1).add(["leaf", "main"], 2, thread="io", tid=7))
    assert re.split(r"-+\+-+\n", symprof("--traces", path).stdout)[1:3] == [
        "    thread:  io\n       tid:  7\n       8ms   leaf\n             main\n",
        "       4ms   b\n",
    ]


def test_tags(save):
    profile = process(41, "work", 100).add(["read"], 300, pid=41, mode="kernel", phase="load")
    text = re.sub(" +", " ", symprof("--tags", save(profile)).stdout)
    assert (
        "mode: Total 1.60s of 1.60s (100%)\n 1.20s (75.00%): kernel\n 0.40s (25.00%): user" in text
    )
    assert "phase: Total 1.20s of 1.60s (75.00%)\n 1.20s (75.00%): load\n" in text
    assert "1.60s ( 100%): 41 (app)\n" in text


def test_callers_lead_through_libraries_to_own_lines(save):
    app = pprof.Mapping(0x1000, 0x2000, 0, "/gone/app", "", True)
    libc = pprof.Mapping(0x3000, 0x4000, 0, "/usr/lib/gone/libc.so.6", "", True)
    inner, malloc, strdup = (
        at(f, "malloc.c", 5, libc) for f in ("_int_malloc", "malloc", "strdup")
    )
    header = "/usr/include/c++/12/vector"
    push = at("grow", header, 9, app, 0x1010, [("push_back", header, 2), ("fill", "app.cc", 30)])
    main = at("main", "app.cc", 50, app)
    profile = pprof.Profile(mappings=[app, libc]).add([main], 400)
    profile.add([inner, malloc, strdup, at("copy", "app.cc", 12, app), main], 300)
    profile.add([malloc, at("copy", "app.cc", 12, app), main], 100)
    profile.add([inner, malloc, push, main], 200)
    text = symprof("--callers=malloc", "--sample_index=samples", save(profile)).stdout
    assert text[text.index("Paths") :].splitlines()[2:] == [
        "       600   100% 60.00%  malloc (libc.so.6)",
        "       300 50.00% 30.00%  <- strdup (libc.so.6)",
        "       300 50.00% 30.00%    <- copy app.cc:12",
        "       200 33.33% 20.00%  <- push_back (app)",
        "       200 33.33% 20.00%    <- fill app.cc:30",
        "       100 16.67% 10.00%  <- copy app.cc:12",
        "",
        "Calling lines in your own code:",
        "       cum match% total%",
        "       400 66.67% 40.00%  copy app.cc:12",
        "       200 33.33% 20.00%  fill app.cc:30",
    ]


@pytest.mark.parametrize("view", ["--peek", "--callers"])
def test_no_match_is_an_error(sample, view):
    assert "matches no function" in refusal(f"{view}=absent", sample, status=2)


@pytest.mark.parametrize("inclusive, column", [("no", "flat"), ("yes", "cum")])
def test_callgrind_annotate_confirms_the_totals(sample, tmp_path, inclusive, column):
    symprof("--callgrind", "-o", tmp_path / "out", sample)
    options = [f"--inclusive={inclusive}", "--threshold=100", "--auto=no"]
    text = run(require_program("callgrind_annotate"), *options, tmp_path / "out").stdout
    rows = re.findall(r"^ *([1-9][\d,]*) \(.*?\) +(?:\?\?\?:)?(\w+)", text, re.M)
    expected = {node["name"]: node[column] for node in report(sample)["nodes"] if node[column]}
    assert {name: int(n.replace(",", "")) for n, name in rows} == {"PROGRAM": 4000 * MS, **expected}


def test_collapsed_follows_time_when_samples_weigh_differently(save):
    path = save(pprof.Profile().add(["user"], 100, 100 * PERIOD).add(["read"], 10, 160 * PERIOD))
    assert stacks(path) == {"user": 100, "read": 160}
    assert stacks("--sample_index=samples", path) == {"user": 100, "read": 10}
    assert stacks("--unit=ms", path) == {"user": 400, "read": 640}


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


@pytest.mark.parametrize(
    "view", "text tree peek=a callers=a traces tags dot collapsed callgrind json lines".split()
)
def test_hostile_names_reach_no_terminal(save, view):
    profile = process(1, program=HOSTILE, end="open")
    profile.add([at(HOSTILE, HOSTILE, 1), "main"], 1, **{HOSTILE: HOSTILE})
    result = symprof(f"--{view}", save(profile), binary=True)
    output = (result.stdout + result.stderr).decode()
    assert "x1b" in output and not re.search("[\x00-\x09\x0b-\x1f\u202e]", output)


def test_proto_keeps_the_report(save, tmp_path):
    profile = process(7, "work", root=1, end="open", frequency=4000, rate_limit="perf is off")
    profile.add([at("f", "f.h", 2, inlined_into=[("g", "g.c", 3)]), 0x7000], 9, pid=7, tid=8)
    original = save(profile, "out.prof")
    save(process(9, "child"), "out.prof_9")
    symprof("--proto", "-o", tmp_path / "whole", original)
    before, after = report("--lines", original), report("--lines", tmp_path / "whole")
    assert before == after and len(after["notes"]) >= 2
    assert flat("--pid=9", tmp_path / "whole") == {"child": 200}
    assert flat("--no-children", tmp_path / "whole") == {"work": 200, "f": 9}


def test_proto_applies_filters(sample, tmp_path):
    symprof("--proto", "--focus=parse", "--hide=lex", "-o", tmp_path / "part", sample)
    assert [(s.names, s.values) for s in pprof.read(tmp_path / "part").samples] == [
        (["parse", "main"], [500, 500 * PERIOD])
    ]
