"""Made-up profiles whose pictures are known beforehand. A sample is 10 ms."""

from .made_up_timelines import timed_process
from .pprof import Line, Location, Mapping, Profile

APP = Mapping(0x1000, 0x9000, path="/opt/shop", has_functions=True)
LIBC = Mapping(0x10000, 0x19000, path="/lib/libc.so.6", has_functions=True)
PERIOD = 10_000_000

HOSTILE_NAMES = [
    "</script><script>document.title='broken'</script>",
    "<img src=x onerror=\"document.title='broken'\">",
    "]]>&amp;<!--<script>'\"\\",
    "<!-- symprof:script -->",
    "\x1b[31mred\x1b]0;title\x07",
    "bad\udcff\udcc0 bytes",
    "two\nlines",
    "__proto__",
    "函数 ü 🔥",
]


def as_shown(name):
    """Control characters and invalid bytes appear as escapes."""
    text = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "".join(c if c >= " " else f"\\x{ord(c):02x}" for c in text)


def shop(source="shop.c", parse=30):
    """One second, by default.

    main 100 ─ serve 80 ─ parse 50 ─ (own 30) strlen 20
                        ─ render 30 ─ escape, inlined 18 ─ strlen 8
                                    ─ write 12, in the kernel
             ─ walk 20 ─ walk ─ walk
    """

    def app(*calls):
        return Location(0x1000 + calls[0][1], APP, tuple(Line(f, source, n) for f, n in calls))

    def libc(name):
        return Location(0x10000 + len(name), LIBC, (Line(name),))

    to_parse = [app(("serve", 41)), app(("main", 61))]
    to_render = [app(("serve", 42)), app(("main", 61))]
    front = {"pid": 100, "program": "shop", "thread": "front", "mode": "user"}
    back = {**front, "thread": "back", "request": "page"}
    profile = Profile(mappings=[APP, LIBC], period=PERIOD)
    profile.add([app(("parse", 11)), *to_parse], parse, **front)
    profile.add([libc("strlen"), app(("parse", 12)), *to_parse], 20, **front)
    profile.add([app(("escape", 21), ("render", 31)), *to_render], 10, **back)
    profile.add([libc("strlen"), app(("escape", 22), ("render", 31)), *to_render], 8, **back)
    profile.add([libc("write"), app(("render", 32)), *to_render], 12, **{**back, "mode": "kernel"})
    walk = [app(("walk", 51)), app(("walk", 52)), app(("walk", 52)), app(("main", 62))]
    return profile.add(walk, 20, **{**front, "pid": 101})


def counted(**counts):
    """Functions that main calls, each with a number of samples."""
    profile = Profile(period=PERIOD)
    for name, count in counts.items():
        profile.add([name, "main"], count)
    return profile


def crowded():
    """Half the time is in ten thousand functions."""
    return counted(wide=10000, **{f"narrow{index}": 1 for index in range(10000)})


def ladder():
    """main calls left1, which calls left2, and so on to left59; and right1 in the same way."""
    profile = Profile(period=PERIOD)
    for side, count in ("left", 5004), ("right", 5000):
        profile.add([*(f"{side}{depth}" for depth in range(59, 0, -1)), "main"], count)
    return profile


def faulting():
    """One second. memset is the costliest only if its kernel time and both programs count."""
    profile = Profile(period=PERIOD)
    for leaf, program, user, kernel in [
        ("memset", "cc", 5, 25),
        ("memset", "as", 5, 5),
        ("parse", "cc", 25, 0),
        ("read", "as", 5, 15),
        ("emit", "cc", 15, 0),
    ]:
        profile.add([leaf, "main"], user, program=program, mode="user")
        profile.add([leaf, "main"], kernel, program=program, mode="kernel")
    return profile


def colourful():
    """Boxes in each module's hue and many of its shades, inlined and not, and the kernel's."""
    profile = Profile(period=PERIOD)
    for index in range(1, 11):
        module = Mapping(index << 12, (index + 1) << 12, path=f"lib{index}", has_functions=True)
        calls = [
            Location(module.start + n, module, (Line(f"i{index}.{n}"), Line(f"f{index}.{n}")))
            for n in range(8)
        ]
        profile.add([*calls, "main"], 10, mode="kernel")
    return profile


def before_and_after(folder):
    base = counted(grew=200, shrank=400, steady=300, gone=100).write(folder / "before.prof")
    new = counted(grew=500, shrank=200, steady=305).write(folder / "after.prof")
    return f"--diff_base={base}", new


def hostile():
    """Each name is that of a function, its file, its module, a thread and a label."""
    profile = Profile(period=PERIOD, comments=list(HOSTILE_NAMES))
    for index, name in enumerate(HOSTILE_NAMES, 1):
        module = Mapping(index << 12, (index + 1) << 12, path=name, has_functions=True)
        leaf = Location(module.start, module, (Line(name, name, 1),))
        profile.add([leaf, "main"], 20 - index, **{"thread": name, name: name})
    return profile


def stalling_service(worker="worker", lock="0x10", function="lookup"):
    """Ten seconds. Threads 2 and 3 wait for thread 4's lock from 2 to 3 and from 6 to 6.5."""
    events = [(1, "main;join", 0, 10, dict(wait="child"))]
    for start, stall, end in (0, 2, 3), (3, 6, 6.5):
        held = dict(wait="sleep", thread="janitor")
        events += [(4, "tidy;nap", start, stall - start, held)]
        events += [(4, "tidy;checkpoint", stall, end - stall, dict(held, held_lock=lock))]
        waiting = dict(wait="lock", wait_on=lock, wait_holder="4", thread=worker)
        for tid in 2, 3:
            events += [(tid, "serve;parse", start, stall - start, dict(thread=worker))]
            events += [(tid, f"serve;{function}", stall, end - stall, waiting)]
    events += [
        (2, "serve;render", 6.5, 3.5, dict(thread=worker, mode="kernel")),
        (3, "serve;render", 6.5, 1.5, dict(thread=worker)),
        (3, "serve;render", 8, 2, dict(thread=worker, wait="cpu")),
        (4, "tidy;nap", 6.5, 3.5, dict(thread="janitor", wait="sleep")),
    ]
    return timed_process(1, events, wall=True)
