"""Builds a libFuzzer target and runs it briefly, from a fixed seed."""

import os
import tempfile
from pathlib import Path
from typing import Any, Iterable, Union

from .commands import run
from .compiling import compile_program
from .paths import BUILD, ROOT

FLAGS = [
    *("-std=gnu11", "-O1", "-g", "-fsanitize=fuzzer,address,undefined"),
    *("-fno-sanitize-recover=all", "-include", BUILD / "config.h"),
    *(f"-I{ROOT}/libsampler", f"-I{ROOT}/tools/symprof"),
]


def fuzz(
    *sources: Any,
    seeds: Iterable[Union[bytes, Path]] = (),
    runs: int = 20000,
    max_len: int = 4096,
    flags: Iterable[Any] = (),
    libs: Iterable[Any] = (),
) -> None:
    """Fails the test on a finding, whose input is left beside the target.

    SAMPLER_FUZZ_SCALE multiplies `runs`, for a longer search by hand.
    """
    target = compile_program(*sources, flags=[*FLAGS, *flags], libs=libs, compiler="clang")
    scale = int(os.environ.get("SAMPLER_FUZZ_SCALE", "1"))
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            content = seed if isinstance(seed, bytes) else seed.read_bytes()
            Path(corpus, str(number)).write_bytes(content)
        options = ["-seed=1", f"-runs={runs * scale}", f"-max_len={max_len}", "-timeout=20"]
        result = run(target, *options, corpus, cwd=target.parent, timeout=600 * scale)
    assert f"Done {runs * scale} runs" in result.stderr
