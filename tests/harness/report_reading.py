"""Runs symprof's views and takes their output apart."""

import json
import re

from . import symprof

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
