"""Builds and runs the programs that hold the stack walkers to the true call chain."""

import collections
import functools
from dataclasses import dataclass

import pytest

from . import BUILD, ROOT
from .ports import AARCH64, I386, Port

PROGRAMS = ROOT / "tests/libsampler/unwind/programs"
SHARED = [PROGRAMS / f"{name}.c" for name in ("stacks", "places", "workloads")]
LAYOUT = [ROOT / f"libsampler/modules/{name}.c" for name in ("layout", "frame_index")]
SHARED += [ROOT / "libsampler/unwind/libunwind_load.c"]
METHODS = [PROGRAMS / f"{name}.c" for name in ("stepped", "timed", "litter")]
STEPPERS = sorted(PROGRAMS.glob("stepping_*.c"))


class ThisMachine(Port):
    folder = BUILD

    def build(self):
        pass


NATIVE = ThisMachine("native", ("gcc",))
CLANG = ThisMachine("clang", ("clang",))
NO_FP, FP = "-fomit-frame-pointer", "-fno-omit-frame-pointer"
build_once = functools.cache(lambda port: port.build())


@dataclass(frozen=True)
class Build:
    port: Port
    flags: tuple[str, ...] = (NO_FP,)

    def compile(self, source, *flags, **options):
        """With the library's inner headers."""
        build_once(self.port)
        inner = ["-include", self.port.folder / "config.h", f"-I{ROOT}/libsampler"]
        inner += [f"-I{ROOT}/libsampler/include", "-Wl,-z,lazy,--eh-frame-hdr"]
        return self.port.compile(PROGRAMS / source, *self.flags, "-g0", *inner, *flags, **options)

    def link_with_walker(self, source, *others, name):
        archive = self.port.folder / "libsampler/.libs/libsigsafe.a"
        return self.compile(source, *others, *LAYOUT, libs=[archive, "-ldl"], name=name)

    def plugin(self, source="plugin.c", *libs):
        return self.compile(source, "-shared", "-fPIC", libs=libs, name="plugin.so")

    @functools.cached_property
    def walkers(self):
        return self.link_with_walker("main.c", *METHODS, *STEPPERS, *SHARED, name="walkers")

    def counts_of(self, *command, **settings):
        result = self.port.run(*command, **settings)
        print(result.stdout, result.stderr)
        pairs = (line.split(" ", 1) for line in result.stdout.splitlines())
        return collections.Counter({name: int(number) for number, name in pairs})

    def run(self, method, workload, place="main", plugin=None, **settings):
        plugin = plugin or self.plugin()
        return self.counts_of(self.walkers, method, workload, place, plugin, **settings)


def builds(*chosen):
    return pytest.mark.parametrize(
        "build",
        [
            pytest.param(
                build,
                id=build.port.name + "".join(build.flags),
                marks=() if isinstance(build.port, ThisMachine) else pytest.mark.slow,
            )
            for build in chosen
        ],
    )


PLAIN = [Build(port) for port in (NATIVE, I386, AARCH64)]
FRAMED = [Build(port, (FP,)) for port in (NATIVE, I386, AARCH64)]
