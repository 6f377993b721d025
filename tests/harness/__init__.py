"""What the tests share: paths, running commands, compiling programs, fuzzing and pprof."""

from .commands import clean_environment, require_program, run, start, symprof
from .compiling import compile_program, compile_source
from .fuzzing import fuzz
from .paths import BUILD, LIBRARY, ROOT, STATIC_LIBRARY, SYMPROF, TESTS
from .paths import SHARED_PROGRAMS, public_profiles

__all__ = [
    "BUILD",
    "LIBRARY",
    "ROOT",
    "SHARED_PROGRAMS",
    "STATIC_LIBRARY",
    "SYMPROF",
    "TESTS",
    "clean_environment",
    "compile_program",
    "compile_source",
    "fuzz",
    "public_profiles",
    "require_program",
    "run",
    "start",
    "symprof",
]
