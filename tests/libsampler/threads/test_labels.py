"""Samples carry the library's labels, and those that a thread sets."""

import pytest

from harness.profiled import by_api, labelled, profiled, script, seconds, share, under
from harness.tolerance import assert_time


def labels_under(profile, function, key):
    return {sample.labels.get(key) for sample in profile.samples if under(function)(sample)}


def test_pid_tid_and_thread_name():
    result = profiled(script("pid alpha=50 thread name=worker-é pid beta=50 end join"))
    pid, tid = map(int, result.lines)
    profile = result.profile
    assert share(profile, labelled(pid=pid, tid=pid, thread="script"), under("alpha")) == 1
    assert share(profile, labelled(pid=pid, tid=tid, thread="worker-é"), under("beta")) == 1


def test_a_renamed_thread_has_each_name_for_its_time():
    profile = profiled(script("name=early alpha=200 name=late beta=200")).profile
    assert_time(profile, labelled(thread="early"), 0.2)
    assert_time(profile, labelled(thread="late"), 0.2)


@pytest.mark.parametrize("frequency", [250, 4000])
def test_a_label_holds_until_it_is_set_again_or_removed(frequency):
    steps = "label=user:ann label=phase:one alpha=60 label=phase:two beta=60 label=phase: delta=60"
    profile = profiled(script(f"{steps} clear_labels in_kernel=60"), frequency=frequency).profile
    for function, user, phase in [
        ("alpha", "ann", "one"),
        ("beta", "ann", "two"),
        ("delta", "ann", None),
        ("in_kernel", None, None),
    ]:
        assert labels_under(profile, function, "user") == {user}
        assert labels_under(profile, function, "phase") == {phase}


def test_labels_belong_to_one_thread():
    steps = "label=who:main thread beta=60 label=who:worker delta=60 end alpha=120 join"
    profile = profiled(script(f"{steps} thread in_kernel=60 end join")).profile
    found = [labels_under(profile, name, "who") for name in ("alpha", "beta", "delta", "in_kernel")]
    assert found == [{"main"}, {None}, {"worker"}, {None}]


def test_a_label_outlasts_start_restart_and_fork():
    steps = "label=a:b start=one alpha=30 stop start=out.prof beta=60 fork delta=60 end"
    profile = by_api(steps).profile
    assert labels_under(profile, "beta", "a") == labels_under(profile, "delta", "a") == {"b"}


def test_blocked_time_is_labelled_too():
    profile = profiled(script("label=call:db nap=300 label=call:dns nap=200"), realtime=1).profile
    db, dns = (seconds(profile, labelled(call=call, state="blocked")) for call in ("db", "dns"))
    # Neither can have more than the other leaves of the run.
    assert db > 0.25 and dns > 0.15 and db + dns <= profile.duration_nanos / 1e9 + 0.01


def test_the_limits_are_kept_and_a_refusal_changes_nothing():
    key, value = "k" * 31, "v" * 95
    accepted = [f"{key}:{value}", *(f"key{i}:x" for i in range(7)), "key0:y"]
    refused = {
        ":x": "Invalid argument",
        **{f"{own}:x": "Invalid argument" for own in ("pid", "tid", "thread", "mode", "state")},
        f"{key}k:x": "File name too long",
        f"{key}:{value}v": "File name too long",
        "ninth:x": "No space left on device",
    }
    result = profiled(script(" ".join(f"label={x}" for x in [*accepted, *refused]) + " alpha=60"))
    assert result.lines == ["1"] * len(accepted) + [f"0 {cause}" for cause in refused.values()]
    wanted = labelled(**{key: value}, key0="y", key6="x", ninth=None)
    assert share(result.profile, wanted, under("alpha")) == 1


def test_a_label_that_is_changing_is_never_seen_torn():
    old, new = "a" * 95, "b" * 50
    flipping = f"thread forever label=k:{old} label=k:{new} clear_labels end end nap=500 exit=0"
    quiet = ["sh", "-c", 'exec "$@" >/dev/null', "sh"]
    profile = profiled(script(flipping), quiet, frequency=10000).profile
    assert {sample.labels.get("k") for sample in profile.samples} == {old, new, None}
