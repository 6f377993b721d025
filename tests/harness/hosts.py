"""The programs in tests/hosts, and the profile that each should get."""

import platform
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

import pytest

from .compiling import compile_program
from .pprof import marked
from .profiled import FLAGS, host, in_module, labelled, seconds, share, under, unharmed
from .tolerance import INTERLEAVED, TICK, assert_parts, unseen_by_chance


@dataclass
class Right:
    times: dict  # CPU seconds under each function
    slices: Union[float, dict] = 1  # the stretches in which each function's work is done
    callers: dict = field(default_factory=dict)  # for a function, some callers, innermost first
    unseen: float = 0  # CPU seconds that may be missing, or marked as lost
    whole: bool = True  # whether every stack can be walked to its root
    cut_samples: int = 0  # that may fall, by chance, in the few places where one cannot

    @property
    def parts(self):
        slices = self.slices if isinstance(self.slices, dict) else each(self.slices, *self.times)
        return [(name, value, slices.get(name, 1)) for name, value in self.times.items()]


def each(seconds_each, *functions):
    return dict.fromkeys(functions, seconds_each)


HOSTS = {
    "abrupt_exit": Right({"serve_requests": 1}),
    "c11_threads": Right({"return_result": 0.3, "exit_with_result": 0.2}),
    "close_descriptors": Right(each(0.2, "before_closing", "after_closing")),
    "coroutines": Right(
        {"produce_item": 0.39, "consume_item": 0.2},
        INTERLEAVED,
        {"produce_item": ["producer"], "consume_item": ["consumer"]},
        whole=False,
    ),
    # A fifth of a percent of it is in libgcc while that overwrites its own frame.
    "cxx_exceptions": Right(each(0.25, "parse_numbers", "check_ranges"), cut_samples=3),
    "daemonize": Right({"launcher_work": 0.3, "daemon_work": 0.7}),
    "deep_stack": Right(
        {"visit_leaf": 0.5, "sort_records": 0.25, "read_clock": 0.25},
        callers={
            "visit_leaf": ["descend", "parse_document", "main"],
            "compare_records": ["sort_records", "main"],
            "read_clock": ["main"],
        },
    ),
    "early_fork_handler": Right(each(0.15, "foreground_work", "background_work"), 3, unseen=0.03),
    "exec_chain": Right({"first_stage": 0.4, "second_stage": 0.3}, unseen=0.3),
    "exit_while_busy": Right({"finish_job": 0.2, "save_state": 0.1}, unseen=0.05),
    "failed_exec": Right(each(0.15, "before_attempts", "after_failed_exec", "after_vfork")),
    "fork_in_handler": Right({"parent_work": 0.2}, 2, unseen=0.12),
    "fork_tree": Right(
        each(0.2, "root_work", "child_work", "child_thread_work", "grandchild_work"), 2
    ),
    "handler_longjmp": Right(each(0.2, "search_by_alarm", "search_by_cpu_limit", "print_results")),
    "inherited_settings": Right({"between_children": 0.3}, 9, unseen=0.25),
    "jit_code": Right({"count_down": 0.5}, whole=False),
    "kernel_time": Right(each(0.66, "compute", "read_zeros", "touch_pages"), 20),
    "libc_threads": Right({"set_up": 0.2}, unseen=0.3),
    "loader_lock": Right(each(0.33, "list_modules", "reload_library", "take_backtraces"), 20),
    "lowest_descriptor": Right(each(0.25, "reopen_input", "compute")),
    "main_exits_first": Right({"start_up": 0.1, "outlive_main": 0.3, "release_cache": 0.1}),
    "malloc_reentry": Right({"churn_heap": 1}, 40),
    "masked_handler": Right(
        each(0.25, "reload_settings", "serve_requests"),
        5,
        {"reload_settings": ["on_hangup", "main"]},
    ),
    "mostly_waiting": Right({"handle_reply": 0.3}, 3),
    "own_sandbox": Right(each(0.2, "parse_input", "decode_images")),
    "own_settings": Right({"settle": 0.4}, 8),
    # The limits that end run_script follow the ticks, so only the total vouches for it.
    "own_sigprof": Right({"compile_scripts": 0.25}, callers={"run_script": ["main"]}),
    "plugin_swap": Right(
        {"alpha_work": 0.6, "beta_work": 0.4},
        callers={"alpha_work": ["run_plugin", "main"], "beta_work": ["run_plugin", "main"]},
    ),
    "poll_no_eintr": Right(
        {"background_work": 0.6, "foreground_work": 0.38}, {"foreground_work": INTERLEAVED}
    ),
    "reset_signals": Right(
        each(0.15, "after_default", "after_ignore", "after_handler", "after_hold")
    ),
    "signal_thread": Right({"load_settings": 0.2, "serve_requests": 0.8}),
    "signalfd_loop": Right({"handle_event": 0.4}, INTERLEAVED),
    "sigprof_actions": Right({"work": 0.4}, 4),
    "sigprof_blocked": Right(each(0.2, "work_while_pending", "work_while_clear"), 5),
    "sigprof_nesting": Right({"work": 0.5}, 2),
    "sigprof_pings": Right({"answer_pings": 0.4}),
    "sigprof_sleeper": Right({"work": 0.4}),
    "small_altstack": Right(
        each(0.47, "record_dirty_page"),
        INTERLEAVED,
        {"record_dirty_page": ["on_fault", "mutate_page", "main"]},
    ),
    "small_stack": Right({"work_near_limit": 1}, callers={"work_near_limit": ["fill_stack"]}),
    "stack_overflow": Right(each(0.25, "recurse", "after_recovery"), 20),
    "stale_code_pointer": Right({"reload_library": 0.4}, whole=False),
    "thread_cancel": Right({"finish_batch": 0.3}, 30),
    # The brief threads' total is exact; chance decides only what falls in their start and end.
    "thread_mix": Right(
        {"main_share": 0.1, "light_share": 0.2, "heavy_share": 0.3, "brief_task": 0.42},
        {"brief_task": 40},
        unseen=0.05,
    ),
    "whole_transfers": Right({"send_blocks": 0.4}),
}


def command_for(name):
    if name in ("jit_code", "stale_code_pointer") and platform.machine() != "x86_64":
        pytest.skip("its assembly is for x86-64")
    if name != "plugin_swap":
        return [host(name)]
    for plugin in ("alpha", "beta"):
        flags = [*FLAGS, "-shared", "-fPIC", f"-DPLUGIN={plugin}_work"]
        built = compile_program("tests/hosts/plugin_swap.c", flags=flags)
        shutil.copy(built, f"plugin_{plugin}.so")
    return [Path(shutil.copy(host(name), name)).resolve()]


def check_cpu_times(result, right):
    profile = result.profile
    assert_parts(profile, right.parts)
    # The kernel's figure also holds the loading of the program and the writing of the profile.
    slack = 0.02 * result.cpu_seconds + 6 * TICK
    assert seconds(profile) <= result.cpu_seconds + slack
    assert seconds(profile) - seconds(profile, marked("[lost")) >= (
        result.cpu_seconds - slack - max(right.unseen, unseen_by_chance(profile))
    )


def check_wall_times(result, right):
    """Waiting for a core or a lock adds to elapsed time, so only the least is known."""
    profile = result.profile
    assert_parts(profile, right.parts, may_exceed=True)
    for tid in {sample.labels["tid"] for sample in profile.samples if "tid" in sample.labels}:
        assert seconds(profile, labelled(tid=tid)) <= result.elapsed_seconds + 0.05


def check_stacks(profile, right):
    assert seconds(profile, in_module("libsampler")) == 0
    if right.whole:
        by_chance = right.cut_samples * profile.period / 1e9
        assert seconds(profile, marked("[truncated")) < 0.02 * seconds(profile) + by_chance
    for function, callers in right.callers.items():
        assert share(profile, under(function, *callers), among=under(function)) == 1, function


def check_host(name, **settings):
    result = unharmed(command_for(name), **settings)
    (check_wall_times if "realtime" in settings else check_cpu_times)(result, HOSTS[name])
    check_stacks(result.profile, HOSTS[name])
