"""Runs a part of the library, with a program that drives it, under ThreadSanitizer."""

import platform
from pathlib import Path
from typing import Any

from .commands import run
from .compiling import compile_program
from .paths import BASE_SOURCES, BUILD, ROOT


def race(driver: Path, parts: list[str], *arguments: Any) -> dict[str, int]:
    """`parts` are patterns for files in libsampler/. Returns the figures that the driver prints."""
    sources = [path for part in parts for path in sorted(ROOT.glob(f"libsampler/{part}.c"))]
    flags = ["-O1", "-g", "-fsanitize=thread", "-include", BUILD / "config.h"]
    program = compile_program(
        driver, *sources, *BASE_SOURCES, flags=[*flags, f"-I{ROOT}/libsampler"], compiler="clang"
    )
    # Older sanitizers cannot cope with the address randomization of newer kernels.
    fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
    prefix = fixed if run(*fixed, "true", check=False).returncode == 0 else []
    result = run(*prefix, program, *arguments)
    assert result.stderr == ""
    return {name: int(value) for name, value in map(str.split, result.stdout.splitlines())}
