"""Compiles test programs, once for each content and command line."""

import fcntl
import hashlib
import os
from pathlib import Path
from typing import Any, Iterable, Optional

from .commands import require_program, run
from .paths import BUILD, INCLUDE, LIBRARY, ROOT, TESTS

CACHE = BUILD / "test-programs"
CXX_SUFFIXES = (".cc", ".cpp")


def _digest(words: Iterable[str]) -> str:
    """Covers the words, the files that they name, the headers beside those, and the harness's."""
    digest = hashlib.sha256()
    for header in sorted(TESTS.glob("harness/*.h")):
        digest.update(header.read_bytes())
    for word in words:
        digest.update(os.fsencode(word) + b"\0")
        if os.path.isabs(word) and os.path.isfile(word):
            for path in [Path(word), *sorted(Path(word).parent.glob("*.h"))]:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def compile_program(
    *sources: Any,
    flags: Iterable[Any] = ("-O2", "-g"),
    libs: Iterable[Any] = (),
    name: Optional[str] = None,
    compiler: Optional[str] = None,
    link_sampler: bool = False,
) -> Path:
    """Returns the program (or, with -shared, the library) built from C or C++ `sources`.

    Relative paths start at the top of the tree. The result is shared: copy it to change it.
    """
    paths = [ROOT / source for source in sources]
    compiler = compiler or ("g++" if any(p.suffix in CXX_SUFFIXES for p in paths) else "gcc")
    command = [require_program(compiler), *flags, f"-I{INCLUDE}", f"-I{TESTS}"]
    command += [*paths, *libs, "-pthread"]
    if link_sampler:
        command += [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    words = [str(word) for word in command]
    folder = CACHE / _digest([*words[1:], compiler, name or ""])
    program = folder / (name or paths[0].stem)
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".done").exists():
            run(*words, "-o", program, cwd=folder, timeout=600)
            (folder / ".done").touch()
    return program


def compile_source(text: str, file_name: str = "program.c", **options: Any) -> Path:
    """Like `compile_program`, for source text. The suffix of `file_name` picks the language."""
    source = CACHE / _digest([text]) / file_name
    source.parent.mkdir(parents=True, exist_ok=True)
    if not source.exists():
        source.write_text(text)
    return compile_program(source, **options)
