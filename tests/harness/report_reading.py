"""Runs symprof's views and takes their output apart."""

import json
import re

from . import pprof, require_program, run, symprof

MS = 1_000_000
PERIOD = 4 * MS


def report(*arguments, **options):
    return json.loads(symprof("--json", *arguments, **options).stdout)


def costs(*arguments, **options):
    """Maps each node to its flat and cum number of samples."""
    nodes = report("--sample_index=samples", *arguments, **options)["nodes"]
    return {node["name"]: (node["flat"], node["cum"]) for node in nodes}


def flat(*arguments, **options):
    return {name: own for name, (own, _) in costs(*arguments, **options).items() if own}


def stacks(*arguments, **options):
    """Maps each folded stack to its count."""
    lines = symprof("--collapsed", *arguments, **options).stdout.splitlines()
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def saved(*arguments, **options):
    """The profile that --proto writes."""
    return pprof.read(symprof("--proto", *arguments, binary=True, **options).stdout)


def go_total(type_name, *files):
    """The total of one sample type, by go tool pprof."""
    unit = "ns" if type_name in ("cpu", "wall", "delay") else "B"
    options = "-top", f"-unit={unit}", f"-sample_index={type_name}", "-symbolize=none"
    text = run(require_program("go"), "tool", "pprof", *options, *files).stdout
    return int(re.search(r" of (\d+)\w* total", text)[1])


def page_data(*arguments):
    page = symprof("--html", *arguments).stdout
    return json.JSONDecoder().raw_decode(page, page.index('{"title":'))[0]


def notes(*arguments):
    return report(*arguments)["notes"]


def refusal(*arguments, status=1, **options):
    """Returns the one line with which symprof fails."""
    result = symprof(*arguments, check=False, **options)
    assert (result.returncode, result.stdout) == (status, "")
    assert re.fullmatch(r"symprof: [^\n]+\n", result.stderr), result.stderr
    return result.stderr


def table_rows(text, columns=5):
    """Returns the columns and then the name of each row of a text table."""
    lines = text[text.index("cum%") :].splitlines()[1:]
    return [line.split(None, columns) for line in lines if re.match(r" *[-+]?\d", line)]
