import itertools

import pytest

from harness.made_up_files import named


@pytest.fixture
def save(tmp_path):
    """Writes bytes, a profile or a mapping of folded stacks to counts to a new file."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"{next(numbers)}.prof")
        content = named(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def sample(save):
    return save(
        {
            "main;parse;lex": 400,
            "main;parse": 100,
            "main;eval;apply;eval;apply;malloc": 300,
            "main;eval;lex": 199,
            "main;tiny": 1,
        }
    )
