"""A small store, workers that come and go, and an agent that is killed again and again.

SAMPLER_SOAK_SECONDS sets the CPU time of the run; give it an hour or more by hand.
"""

import os
import random
import re
import time
from pathlib import Path

import pytest

from harness import start, symprof
from harness.keeping import KEPT, bytes_on_disk, keeping, kept, rounds, wait_for_round
from harness.outlets import fresh_process, leave
from harness.profiled import environment, script

SECONDS = float(os.environ.get("SAMPLER_SOAK_SECONDS", 9))
MIB = 1 << 20
STORES = 8


def cpu_seconds(pid):
    """With the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    own = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    # The children's user and system times are each rounded down.
    return own + (sum(map(int, fields[13:15])) + 1) / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid):
    return 1024 * int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def test_kept_rounds_add_up_to_the_run_on_a_bounded_disk():
    # No sample stands for the time after a worker's last tick, so none is brief.
    turn = "branches=400:1600 fork alpha=700 end fork beta=700 raise=9 end "
    command = script(turn * int(SECONDS / 3) + "pause")
    settings = environment(max_mb=1, max_stores=STORES)
    chance, most_files, most_bytes = random.Random(1), 0, 0
    with start(*command, env=settings, stdin=-1) as program:
        os.set_blocking(program.stdout.fileno(), False)
        while not program.stdout.buffer.read():
            with keeping("--keep-size=1TB") as agent:
                wait_for_round(agent)
                time.sleep(chance.uniform(0, 0.5))
                files = list(Path().glob("out.prof*"))
                most_files = max(most_files, len(files))
                most_bytes = max(most_bytes, bytes_on_disk([*files, *KEPT.glob(".state/*")]))
                agent.kill()
                assert agent.messages == ""
        spent = cpu_seconds(program.pid)
        with keeping("--keep-size=1TB") as agent:
            wait_for_round(agent)
            agent.wait_for(lambda: len(list(Path().glob("out.prof*"))) == 2)
    text = symprof("--unit=ms", KEPT).stdout
    assert "[lost: store" not in text
    sampled = float(re.search(r"of ([\d.]+)ms total", text)[1]) / 1000
    print(f"kept {sampled} s of {spent} s, with at most {most_files} files of {most_bytes} bytes")
    assert sampled == pytest.approx(spent, rel=0.01)
    assert most_bytes < (STORES + 1) * MIB and most_files < 16


def test_memory_stays_flat_while_names_keep_changing():
    sizes = []
    with keeping("--keep-size=1MB", env={"ASAN_OPTIONS": "quarantine_size_mb=0"}) as agent:
        for _ in range(int(5 * SECONDS)):
            for _ in range(5):
                worker = fresh_process()
                for number in range(100):
                    worker.add([f"{worker.facts['pid']}_{number}" + "x" * 2000], 1)
                leave(worker)
            agent.wait_for(lambda: not list(Path().glob("out.prof_*")))
            sizes.append(resident_bytes(agent.process.pid))
        assert bytes_on_disk(rounds()) <= MIB
    quarter = len(sizes) // 4
    assert max(sizes[-quarter:]) < max(sizes[:quarter]) + 8 * MIB
    assert kept().total() > 0
