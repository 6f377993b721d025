"""Builds the library, and programs to run on it, for another architecture or C library."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from . import BUILD, ROOT, compile_program, require_program, run


@dataclass(frozen=True)
class Port:
    name: str
    compiler: tuple[str, ...]
    configure: tuple[str, ...] = ()
    sysroot_name: Optional[str] = None
    emulator: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return BUILD / "ports" / self.name

    @property
    def sysroot(self) -> Path:
        return BUILD / "sysroots" / self.sysroot_name

    @property
    def library(self) -> Path:
        return self.folder / "libsampler/.libs/libsampler.so"

    @property
    def heap_library(self) -> Path:
        return self.library.with_name("libsampler_heap.so")

    @property
    def search_flags(self) -> tuple[str, ...]:
        return (f"-I{self.sysroot}/include", f"-L{self.sysroot}/lib") if self.sysroot_name else ()

    def build(self) -> None:
        for command in (self.compiler, self.emulator):
            if command:
                require_program(command[0])
        if self.sysroot_name and not self.sysroot.exists():
            run(ROOT / "tools/setup/fetch-sysroot.sh", self.sysroot_name, self.sysroot, timeout=900)
        if not (self.folder / "Makefile").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            options = ["--disable-tools", "--enable-werror", f"CC={' '.join(self.compiler)}"]
            options += map("=".join, zip(("CPPFLAGS", "LDFLAGS"), self.search_flags))
            run(ROOT / "configure", *options, *self.configure, cwd=self.folder, timeout=600)
        self.make()

    def make(self, *targets: str) -> None:
        run("make", f"-j{os.cpu_count()}", *targets, cwd=self.folder, timeout=900)

    def compile(self, source: Path, *flags: Any, **options: Any) -> Path:
        # musl-gcc, unlike a compiler built for musl, does not ask for the unwind index by itself.
        usual = ("-O2", "-g", "-Wl,--eh-frame-hdr")
        flags = (*self.compiler[1:], *usual, *self.search_flags, *flags)
        return compile_program(source, flags=flags, compiler=self.compiler[0], **options)

    def run(self, *command: Any, check: bool = True, **settings: Any) -> Any:
        if self.sysroot_name:
            settings["LD_LIBRARY_PATH"] = self.sysroot / "lib"
        if not self.emulator:
            return run(*command, env=settings, check=check)
        # The emulator is itself a program of this machine, which must not see these.
        passed = [word for pair in settings.items() for word in ("-E", "%s=%s" % pair)]
        return run(*self.emulator, *passed, *command, check=check, timeout=600)


I386 = Port("i386", ("gcc", "-m32"), ("--host=i686-linux-gnu",), "i386")
AARCH64 = Port(
    "aarch64",
    ("aarch64-linux-gnu-gcc",),
    ("--host=aarch64-linux-gnu",),
    "arm64",
    emulator=("qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"),
)
MUSL = Port("musl", ("musl-gcc",), sysroot_name="musl")
OLD_GLIBC = Port("old-glibc", ("gcc",), ("--disable-dl-find-object",))
