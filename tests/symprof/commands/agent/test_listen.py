"""--listen: what the endpoints and the page hold."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.made_up_files import HOSTILE, at
from harness.outlets import fresh_process, leave, running_agent
from harness.paths import HEAP_LIBRARY
from harness.profiled import labelled, paused, read, resume, under
from harness.pyroscope import read_strict_pprof

HEAP = dict(LD_PRELOAD=HEAP_LIBRARY, HEAPPROFILE="h", HEAP_PROFILE_SAMPLE_BYTES=1)
HEAP_TYPES = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes"


def pull(agent, name):
    response = agent.get(name if name.startswith("/") else f"/debug/pprof/{name}")
    assert response.status == 200, response.data
    assert response.headers["Content-Type"] == "application/octet-stream"
    return read_strict_pprof(response.data)


def pull_around(agent, name, action):
    """A timed profile whose time holds all of `action`. Tries longer ones on a slow machine."""
    for seconds in 1, 4, 16, 64:
        with ThreadPoolExecutor() as pool:
            asked = time.monotonic()
            answer = pool.submit(pull, agent, f"{name}?seconds={seconds}")
            time.sleep(seconds / 4)
            began = time.time_ns()
            action()
            is_in_time = time.monotonic() < asked + seconds * 0.9
        if is_in_time and answer.result().time_nanos < began:
            return answer.result()
    pytest.fail("the action never fitted")


def go_on(program):
    program.stdin.write("\n")
    program.stdin.flush()
    assert program.stdout.readline() == "paused\n"


def page_of(agent, path):
    response = agent.wait_for(lambda: (found := agent.get(path)).status != 404 and found)
    assert response.status == 200 and response.headers["Content-Type"].startswith("text/html")
    return response.data.decode()


def data_in(page):
    return json.dumps(json.JSONDecoder().raw_decode(page, page.index('{"title":'))[0])


def test_all_that_scrapers_fetch_is_answered_while_a_profile_waits():
    expected = {
        "profile?seconds=1": "samples/count cpu/nanoseconds",
        "wall?seconds=1": "samples/count wall/nanoseconds",
        "/debug/fgprof?seconds=1": "samples/count wall/nanoseconds",
        "allocs": HEAP_TYPES,
        "heap?gc=1": HEAP_TYPES,
        "block": "contentions/count delay/nanoseconds",
        "mutex": "contentions/count delay/nanoseconds",
        "goroutine": "goroutine/count",
    }
    with running_agent("--listen=0") as agent, ThreadPoolExecutor(16) as pool:
        longest = pool.submit(agent.get, "/debug/pprof/profile?seconds=3600")
        profiles = dict(zip(expected, pool.map(lambda name: pull(agent, name), expected)))
        assert not longest.done()
        agent.stop()
    for name, profile in profiles.items():
        assert " ".join(map("/".join, profile.sample_types)) == expected[name]
        assert profile.samples == [] and abs(time.time() - profile.time_nanos / 1e9) < 100
    assert "HEAPPROFILE" in profiles["allocs"].comments[0]
    assert profiles["profile?seconds=1"].duration_nanos >= 0.9e9


def test_a_profile_holds_its_own_seconds_whatever_the_rounds_are():
    with paused("alpha=100 forever pause beta=50 end") as program:
        with running_agent("--listen=0", "--every=3600") as agent:
            before = []

            def work():
                before.append(read().cum("beta"))
                go_on(program)

            profile = pull_around(agent, "profile", work)
        assert profile.cum("beta") == read().cum("beta") - before[-1] > 0
    assert profile.cum("alpha") == 0
    assert profile.total(labelled(pid=program.pid, thread="script")) == profile.total()
    assert profile.mappings[0].path.endswith("/script")
    assert any(line.line and line.file for s in profile.samples for line in s.stack[0].lines)


def test_a_wall_profile_shows_the_wait():
    with paused("pause", realtime=1), running_agent("--listen=0") as agent:
        profile = agent.wait_for(lambda: (found := pull(agent, "wall?seconds=1")).samples and found)
    assert profile.total(under("step_pause")) == profile.total(labelled(state="blocked")) > 0


def test_the_wall_profile_for_scrapers_lacks_the_labels_of_single_locks():
    def wait_for_a_lock():
        profile = fresh_process(clock="wall")
        profile.sample_types[1] = profile.period_type = ("wall", "nanoseconds")
        leave(profile.add(["f"], 1, wait="lock", wait_on="0x10", wait_holder="7", held_lock="0x20"))

    with running_agent("--listen=0") as agent:
        whole = pull_around(agent, "wall", wait_for_a_lock)
        scraped = pull_around(agent, "/debug/fgprof", wait_for_a_lock)
    assert whole.samples[0].labels["wait_on"] == "0x10"
    assert scraped.samples[0].labels == dict(wait="lock", program="app")


def test_allocations_only_grow_while_the_memory_in_use_comes_and_goes():
    def held(name):
        return list(pull(agent, name).totals(under("hold")).values())

    steps = "hold=1000 pause release hold=30 fork hold=7 end pause"
    with paused(steps, **HEAP) as program, running_agent("--listen=0", "h") as agent:
        assert held("heap") == held("allocs") == [1000, 100_000, 1000, 100_000]
        go_on(program)
        agent.wait_for(lambda: held("allocs") == [1037, 103_700, 30, 3000])
        resume(program)
        agent.wait_for(lambda: held("allocs") == [1037, 103_700, 0, 0])
        assert pull(agent, "heap").default_type == "inuse_space"
        assert pull(agent, "allocs").default_type == "alloc_space"


def test_stacks_keep_their_addresses_when_the_program_is_restarted():
    """Scrapers know a stack by those, when they subtract one answer from the next."""
    with running_agent("--listen=0", "h") as agent:
        answers = []
        for _ in range(2):
            with paused("hold=10 pause", **HEAP) as program:
                held = agent.wait_for(
                    lambda: [
                        s
                        for s in pull(agent, "allocs").samples
                        if s.leaf == "hold_one" and s.value == 1000
                    ]
                )
                answers += [([at.address for at in s.stack], s.labels, s.values[0]) for s in held]
                resume(program)
            agent.wait_for(lambda: not pull(agent, "heap").total())
    (*first, count), (*second, total) = answers
    assert first == second and (count, total) == (10, 20)


def test_a_timed_heap_profile_is_the_end_less_the_start():
    steps = "hold=100 forever pause scatter=1 scatter=1 hold=5 end"
    with paused(steps, **HEAP) as program, running_agent("--listen=0", "h") as agent:
        profile = pull_around(agent, "heap", lambda: go_on(program))
    assert list(profile.totals().values()) == [7, 700, 7, 700]
    assert all(any(sample.values) for sample in profile.samples)


def test_the_index_links_to_what_is_served():
    with running_agent("--listen=0") as agent:
        index = page_of(agent, "/debug/pprof/")
    for path in "/cpu", "/heap", "/debug/pprof/profile", "/debug/pprof/allocs", "/debug/pprof/wall":
        assert f'href="{path}"' in index


def test_the_page_sums_the_last_minutes():
    old = fresh_process("ten_minutes_ago")
    old.time_nanos -= 600 * 10**9
    leave(old)
    with running_agent("--listen=0") as agent:
        assert "ten_minutes_ago" in page_of(agent, "/?minutes=15")
        assert agent.get("/").status == 404
        for name in "first_round", HOSTILE + "second_round":
            leave(fresh_process(name))
            agent.wait_for(lambda: name[-11:] in page_of(agent, "/cpu"))
        page = page_of(agent, "/")
        assert b"has heap samples" in agent.get("/heap").data
    assert "first_round" in data_in(page) and "ten_minutes_ago" not in page
    assert "<b>&amp;" not in page


def test_the_page_of_the_heap():
    with paused("hold=1000 pause", **HEAP), running_agent("--listen=0", "h") as agent:
        assert '"hold"' in data_in(page_of(agent, "/heap"))


@pytest.mark.parametrize("is_asked", [False, True])
def test_source_comes_only_from_the_folder_that_was_named(is_asked):
    Path("src").mkdir()
    Path("src/app.c").write_text("public_text\n")
    Path("src-private").write_text("private_text\n")
    Path("src/link.c").symlink_to("../src-private")
    profile = fresh_process()
    for path in "/build/app.c", Path("src-private").absolute(), "../src-private", "link.c":
        profile.add([at("work", str(path), 1)], 5)
    leave(profile)
    with running_agent("--listen=0", *["--listen-source=src"] * is_asked) as agent:
        page = page_of(agent, "/")
    assert ("public_text" in page) == is_asked and "private_text" not in page
