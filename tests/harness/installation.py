"""An installed copy of the product, used the way its users do."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import ROOT, TESTS, pprof, run
from .outlets import running_agent

EXAMPLES = ROOT / "examples"
JOBS = f"-j{os.cpu_count()}"


@dataclass
class Installation:
    prefix: Path
    libdir: Path

    @classmethod
    def from_sources(cls, sources: Path, prefix: Path) -> "Installation":
        run("./configure", f"--prefix={prefix}", cwd=sources, timeout=600)
        run("make", JOBS, "install", cwd=sources, timeout=1800)
        return cls(prefix, prefix / "lib")

    @property
    def library(self) -> Path:
        return self.libdir / "libsampler.so"

    def flags(self, *options: str, module: str = "libsampler") -> list[str]:
        settings = {"PKG_CONFIG_PATH": self.libdir / "pkgconfig"}
        return shlex.split(run("pkg-config", *options, module, env=settings).stdout)

    def symprof(self, *arguments: Any, **options: Any) -> Any:
        return run(self.prefix / "bin/symprof", *arguments, **options).stdout

    def read(self, profile: Path, *options: str) -> pprof.Profile:
        return pprof.read(self.symprof("--proto", *options, profile, binary=True))

    def profile(self, program: Path, **settings: Any) -> pprof.Profile:
        """Runs a program under CPUPROFILE, which must add nothing to its stderr."""
        output = program.parent / "out.prof"
        assert run(program, env={"CPUPROFILE": output, **settings}).stderr == ""
        return self.read(output)

    def check_heap(self, program: Path, **settings: Any) -> None:
        """Runs a program whose keep() holds one block, under HEAPPROFILE."""
        prefix = program.parent / f"{program.name}-heap"
        run(program, env={"HEAPPROFILE": prefix, **settings})
        assert_heap_profile(self.read(prefix))

    def check_heap_job(self, folder: Path, source: Path) -> None:
        """The heap of an unmodified program, by LD_PRELOAD and by `symprof record`."""
        program = build(folder, source)
        self.check_heap(program, LD_PRELOAD=self.libdir / "libsampler_heap.so")
        self.symprof("record", "--heap", "-o", "heap.prof", "--", program, cwd=folder)
        assert_heap_profile(self.read(folder / "heap.prof"))

    def check_main_job(self, folder: Path, source: Path) -> None:
        """From an unmodified program to a picture, by LD_PRELOAD and by `symprof record`."""
        program = build(folder, source)
        assert_spin_profile(self.profile(program, LD_PRELOAD=self.library))
        graph = self.symprof("--dot", program, "out.prof", cwd=folder)
        picture = run("dot", "-Tsvg", input=graph).stdout
        assert ">spin<" in picture and ">main<" in picture
        self.symprof("record", "-o", "recorded.prof", "--", program, cwd=folder)
        assert_spin_profile(self.read(folder / "recorded.prof"))

    def check_agent(self, folder: Path, source: Path) -> None:
        """symprof finds its agent, which serves a page with names."""
        run(
            build(folder, source),
            env={"LD_PRELOAD": self.library, "CPUPROFILE": "out.prof"},
            cwd=folder,
        )
        with running_agent(
            "--listen=0", program=self.prefix / "bin/symprof", folder=folder
        ) as agent:
            assert b'"spin"' in agent.get("/").data


def build(folder: Path, source: Path, *flags: Any, compiler: str = "gcc") -> Path:
    run(compiler, "-O2", "-g", f"-I{TESTS}", source, *flags, "-o", folder / source.stem)
    return folder / source.stem


def assert_heap_profile(profile: pprof.Profile) -> None:
    totals = profile.totals(lambda sample: {"keep", "main"} <= set(sample.names))
    assert (totals["inuse_objects"], totals["inuse_space"]) == (1, 100000)


def assert_spin_profile(profile: pprof.Profile, spins: int = 1, caller: str = "main") -> None:
    """Each call of spin() in spin.h burns 0.3 s; up to two ticks of it can be missed."""
    assert 0.27 * spins <= profile.total() / 1e9 <= 0.36 * spins
    called = profile.total(lambda sample: {"spin", caller} <= set(sample.names))
    assert called >= 0.25e9 * spins
