"""--push against a strict stand-in for Pyroscope: what is sent, and that it fits the limits."""

import socket
import time

import pytest

from harness import pprof, symprof
from harness.made_up_files import HOSTILE
from harness.outlets import fresh_process, leave, running_agent, without_proxies
from harness.paths import HEAP_LIBRARY
from harness.profiled import labelled, paused, read, resume, under
from harness.pyroscope import MAX_DEPTH, MAX_ROWS, PATH, Pyroscope

FOLDED = "[folded: small stacks]"


def pushed(profile, *options):
    """The one push that a made-up profile leads to, and the agent's messages."""
    leave(profile)
    with Pyroscope() as server:
        with running_agent(f"--push={server.url}", "--service=shop", *options) as agent:
            agent.wait_for(lambda: server.pushes or server.violations)
    (push,) = server.pushes
    assert push.profile.totals() == profile.totals()
    return push, agent.messages


def test_the_pushes_of_a_program_add_up_to_its_profiles():
    settings = dict(LD_PRELOAD=HEAP_LIBRARY, HEAPPROFILE="h", WALLPROFILE="w.prof")
    steps = "alpha=100 hold=1000 pause fork beta=100 end hold=500 nap=100 pause"
    with Pyroscope() as server, paused(steps, HEAP_PROFILE_SAMPLE_BYTES=1, **settings) as program:

        def in_use():
            return [heap.total(under("hold")) for heap in server.profiles("memory")[-1:]]

        options = f"--push={server.url}", "--service=shop", "--tidy=false", "h", "w.prof"
        with running_agent(*options) as agent:
            agent.wait_for(lambda: in_use() == [100_000])
            program.stdin.write("\n")
            program.stdin.flush()
            agent.wait_for(lambda: in_use() == [150_000])
            resume(program)
    assert agent.messages == ""
    for name, whole in ("process_cpu", read()), ("wall", read("w.prof")):
        assert server.total(name=name) == whole.total()
        for function in "alpha", "beta", "nap":
            assert server.total(under(function), name) == whole.cum(function)
    assert server.total(under("alpha", "main")) > 0
    assert server.total(labelled(state="blocked", wait="sleep"), "wall") > 0
    assert server.total(under("hold"), "memory", index=0) == 1500
    for name in "process_cpu", "wall", "memory":
        times = [profile.time_nanos for profile in server.profiles(name)]
        assert times == sorted(set(times))
    assert len({push.id for push in server.pushes}) == len(server.pushes)


def test_labels_and_headers():
    options = "--label=env=prod", "--label=k8s.pod-name=café {a,b}", "--push-tenant=team-7"
    push, messages = pushed(fresh_process("work"), *options)
    assert push.labels == {
        "__name__": "process_cpu",
        "__delta__": "false",
        "service_name": "shop",
        "instance": socket.gethostname(),
        "env": "prod",
        "k8s_pod_name": "café {a,b}",
    }
    assert [sample.labels for sample in push.profile.samples] == [dict(mode="user", program="app")]
    assert push.headers["X-Scope-OrgID"] == "team-7" and "Authorization" not in push.headers
    assert messages == ""


def test_given_labels_replace_the_usual_ones():
    push, _ = pushed(fresh_process("work"), "--label=instance=", "--label=program=mine")
    assert "instance" not in push.labels and push.labels["program"] == "mine"


def test_the_most_labels_that_are_allowed_fit():
    profile = fresh_process().add(["f"], 1, mode="user", state="running", wait="cpu", heap_kind="x")
    push, _ = pushed(profile, *(f"--label=key{n}={'v' * 2048}" for n in range(20)))
    assert len(push.labels) == 24


def test_samples_keep_the_labels_that_are_asked_for():
    profile = fresh_process().add(["f"], 3, pid=12, thread="io", user="ann", **{"http.path": "/a"})
    push, _ = pushed(profile, "--push-by=pid", "--push-by=http.path", "--push-by=pid")
    assert push.profile.samples[0].labels == dict(pid="12", http_path="/a", program="app")


def test_series_are_bounded_and_the_heaviest_keep_their_labels():
    profile = fresh_process()
    for number in range(1, 1001):
        profile.add(["f"], number, thread=f"worker-{number}", mode="user")
    push, messages = pushed(profile, "--push-by=thread")
    counts = {sample.labels["thread"]: sample.values[0] for sample in push.profile.samples}
    assert counts == {"[other]": sum(range(801)), **{f"worker-{n}": n for n in range(801, 1001)}}
    assert all(sample.labels["mode"] == "user" for sample in push.profile.samples)
    assert "over 200 series" in messages


def test_names_and_labels_become_valid_and_short_enough():
    profile = fresh_process().add([HOSTILE * 5, "größe"], 1, thread="cut-in-\udcc3" + "é" * 2000)
    push, _ = pushed(profile, "--push-by=thread")
    (sample,) = push.profile.samples
    assert "\\xff" in sample.names[0] and sample.names[1] == "größe"
    assert sample.labels["thread"].startswith("cut-in-\\xc3é")


def test_code_without_a_name_is_named_after_its_module():
    profile = fresh_process()
    profile.mappings = [pprof.Mapping(0x1000, 0x2000, path="/gone/libx.so", build_id="ab")]
    push, _ = pushed(profile.add([0x1100, 0x9000], 1).add([0x1200, 0x9000], 2))
    assert [sample.names for sample in push.profile.samples] == [["[libx.so]", "[generated code]"]]


def test_a_deep_stack_keeps_both_ends():
    names = [f"f{number}" for number in range(3000)]
    push, _ = pushed(fresh_process().add(names, 1).add(names[:MAX_DEPTH], 1))
    assert sorted(sample.names for sample in push.profile.samples) == [
        names[:500] + ["[frames omitted]"] + names[-499:],
        names[:MAX_DEPTH],
    ]


def test_too_many_stacks_are_folded_from_the_smallest():
    profile = fresh_process()
    for number in range(MAX_ROWS + 500):
        mode = "kernel" if number % 2 else "user"
        profile.add([f"a{number % 200}", f"b{number // 200}"], number + 1, mode=mode)
    push, messages = pushed(profile)
    assert len(push.profile.samples) == MAX_ROWS
    assert push.profile.total(under(FOLDED), index=0) == sum(range(1, 503))
    kernel = labelled(mode="kernel")
    assert push.profile.total(kernel) == profile.total(kernel)
    assert "502 smallest stacks" in messages


def test_too_many_bytes_are_folded_from_the_smallest():
    profile = fresh_process()
    for number in range(1, 1001):
        profile.add([f"f{number}" + "x" * 4000], number)
    push, _ = pushed(profile)
    kept = sorted(sample.values[0] for sample in push.profile.samples if sample.leaf != FOLDED)
    assert len(kept) > 250 and kept == list(range(1001 - len(kept), 1001))


def test_a_long_first_round_is_dated_so_that_the_server_takes_it():
    profile = fresh_process("work")
    profile.time_nanos -= 3500 * 10**9
    push, _ = pushed(profile)
    assert time.time() - push.profile.time_nanos / 1e9 < 1000


def test_days_from_before_the_agent_do_not_pass_for_one_moment():
    old = fresh_process("old")
    old.time_nanos -= 3 * 86400 * 10**9
    leave(old)
    with Pyroscope() as server, running_agent(f"--push={server.url}", "--service=shop") as agent:
        agent.wait_for_message("dropped 1 profile of .* in which no agent ran")
        new = leave(fresh_process("new"))
        agent.wait_for(lambda: server.pushes)
    assert server.total() == server.total(under("new")) == new.total()


@pytest.mark.parametrize("ending", ["/", PATH])
def test_the_url_may_have_a_path(ending):
    leave(fresh_process("work"))
    with Pyroscope(prefix="/profiles") as server:
        with running_agent(f"--push={server.url}{ending}", "--service=shop") as agent:
            agent.wait_for(lambda: server.pushes or server.violations)


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--push=URL", "needs --service"),
        ("--service=a --keep=kept", "--service needs --push"),
        ("--push=localhost:4040 --service=a", "http or https URL"),
        ("--push=file:///tmp --service=a", "http or https URL"),
        ("--push=URL/ingest --service=a", "without /ingest"),
        ("--push=URL --service=a --label=env", "KEY=VALUE"),
        ("--push=URL --service=a --label=__name__=x", "begins with a letter"),
        ("--push=URL --service=a --label=a.b=1 --label=a_b=2", "a_b is given twice"),
        ("--push=URL --service=a --label=service_name=b", "given twice"),
        ("--push=URL --service=a --label=a=\udcff", "UTF-8"),
        ("--push=URL --service=a --label=a=1 --push-by=a", "already has"),
        ("--push=URL --service=a" + " --push-by=a" * 21, "20 times"),
        ("--push=URL --service=a --push-tenant=a\r\nX:y", "printable"),
        ("--push=URL --service=a --push-user=ann", "needs a password"),
        ("--push=URL --service=a --push-ca=absent.pem", "cannot read absent.pem"),
        ("--push=URL --service=a --push-secret-file=absent", "cannot read absent"),
    ],
)
def test_bad_options_are_refused(options, expected):
    with Pyroscope() as server:
        words = options.replace("=URL", f"={server.url}").split(" ")
        result = symprof("agent", *words, "out.prof", check=False, env=without_proxies())
    assert result.returncode in (1, 2) and expected in result.stderr
    assert server.connections == 0
