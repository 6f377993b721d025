"""Function names correct the kind of a futex wait, in every view."""

import pytest

from harness.made_up_files import at
from harness.made_up_waits import wall, waits
from harness.pprof import Mapping
from harness.report_reading import saved

COND = "pthread_cond_timedwait;__futex_abstimed_wait_common"
RUST = "std::sys::sync::"
PARK = "parking_lot_core::parking_lot::park;syscall"
ABSEIL = "absl::lts_1::Mutex::"
PYTHON = "_PyEval_EvalFrameDefault;"
PYTHON_LOCK = "PyThread_acquire_lock_timed;sem_wait"
JUC = "java.util.concurrent.locks."
WORD = "0x1004"

# The stack, the library's kind, and then the right kind and object.
CASES = [
    (f"{RUST}mutex::futex::Mutex::lock_contended;syscall", "condition", "lock", WORD),
    (f"<{RUST}rwlock::futex::RwLock>::read_contended;syscall", "condition", "lock", WORD),
    (f"{RUST}rwlock::futex::RwLock::write_contended;syscall", "condition", "lock", "0x1000"),
    (f"<{RUST}rwlock::futex::RwLock>::write_contended;syscall", "lock", "lock", "0x1000"),
    (f"{RUST}condvar::futex::Condvar::wait;syscall", "lock", "condition", WORD),
    (f"{RUST}condvar::futex::Condvar::wait;{RUST}Mutex::lock_contended", "condition", "lock", WORD),
    (f"{RUST}once::futex::Once::call;init;fetch;recv;syscall", "condition", "condition", WORD),
    ("std::thread::park;syscall", "condition", "condition", None),
    (f"parking_lot::raw_mutex::RawMutex::lock_slow;{PARK}", "condition", "lock", None),
    (f"parking_lot::condvar::Condvar::wait_until_internal;{PARK}", "condition", "condition", None),
    (f"{ABSEIL}LockSlow;{ABSEIL}Block;syscall", "condition", "lock", None),
    (f"{ABSEIL}LockWhen;{ABSEIL}LockSlow;{ABSEIL}Block;syscall", "condition", "condition", None),
    ("runtime.lock2;runtime.futexsleep;runtime.futex", "condition", "lock", WORD),
    ("runtime.notesleep;runtime.futexsleep;runtime.futex", "condition", "condition", None),
    (f"ObjectMonitor::EnterI;PlatformEvent::park;{COND}", "condition", "lock", None),
    (f"ObjectMonitor::wait;PlatformEvent::park;{COND}", "condition", "condition", None),
    (f"JVM_Sleep;PlatformEvent::park;{COND}", "condition", "sleep", None),
    (f"{JUC}ReentrantLock$Sync.lock;Unsafe_Park;Parker::park;{COND}", "condition", "lock", None),
    (f"{PYTHON}take_gil;{COND}", "condition", "lock", "GIL"),
    (f"{PYTHON}_PyObject_MakeTpCall;{PYTHON_LOCK}", "condition", "lock", WORD),
    (f"_PyObject_MakeTpCall;{PYTHON}{PYTHON_LOCK}", "condition", "condition", WORD),
    ("GOMP_critical_start;gomp_mutex_lock_slow", "condition", "lock", WORD),
    ("malloc;__lll_lock_wait_private", "condition", "lock", WORD),
    ("pthread_mutex_timedlock;__timedwait;__timedwait_cp", "condition", "lock", WORD),
    ("pthread_cond_timedwait;__timedwait_cp", "lock", "condition", None),
    ("pthread_join;__timedwait_cp", "condition", "child", None),
    ("pthread_barrier_wait;futex_wait", "lock", "condition", WORD),
    ("std::latch::wait;std::__detail::__platform_wait;syscall", "lock", "condition", WORD),
    ("__cxa_guard_acquire;syscall", "condition", "lock", WORD),
    ("my_own_lock;syscall", "lock", "lock", WORD),
]


def refined(profile, save):
    once = saved(save(profile))
    assert [s.labels for s in saved(save(once)).samples] == [s.labels for s in once.samples]
    return [(s.labels["wait"], s.labels.get("wait_on")) for s in once.samples]


def test_each_runtime(save):
    events = [waits(i, f"main;{c[0]}", 0, 1, c[1], wait_on=WORD) for i, c in enumerate(CASES, 1)]
    stacks = [case[0] for case in CASES]
    assert dict(zip(stacks, refined(wall(*events), save))) == {c[0]: c[2:] for c in CASES}


def test_stripped_python_is_known_by_its_variable(save):
    event = waits(1, f"main;python+0x4cea20;{COND}", 0, 1, "condition", wait_on="_PyRuntime+0x1a8")
    assert refined(wall(event), save) == [("lock", "GIL")]


def test_glibc_keeps_the_address_of_its_conditions(save):
    profile = wall(waits(1, "main", 0, 1, "condition", wait_on=WORD))
    libc = Mapping(0x7000, 0x8000, 0, "/gone/libc.so.6", has_functions=True)
    profile.samples[0].stack.insert(0, at("pthread_cond_wait", mapping=libc, address=0x7100))
    assert refined(profile, save) == [("condition", WORD)]


@pytest.mark.parametrize("labels", [{"wait_on": WORD, "wait_holder": "7"}, {}], ids=str)
def test_only_a_futex_without_a_holder_is_refined(save, labels):
    event = waits(1, f"main;ObjectMonitor::wait;{COND}", 0, 1, "lock", **labels)
    assert refined(wall(event), save) == [("lock", labels.get("wait_on"))]
