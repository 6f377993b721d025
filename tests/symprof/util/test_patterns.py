"""Patterns mean what they do in POSIX, and none can crash or stall symprof."""

import resource

import pytest

from harness import require_program, run, symprof
from harness.paths import SANITIZED
from harness.report_reading import flat, refusal

NAMES = [
    *"a aa aaa ab abab b ba a.b a-b a]b a\\b a{b a)b x1 x22 X_y d é".split(),
    *["operator new", "std::map<int>::find"],
]
POSIX = r"""
    ^a ^a$ a|^b$ ^(ab)+$ ^a{2}$ ^a{2,}$ ^a{,2}$ ^a{1,2}b ^a+?$ ^a*+b ^a**$ ^(a|)b (^a|1$) ^.$ ^..$
    a\.b a[.]b a[]]b a[^]]b a[\]b a\\b a[-.]b a[.-]b a\{b a)b [[:digit:]]{2} [[:upper:]_]
    [^[:alnum:]] a[[.-.]]b [[=d=]] \<new\> \bmap\b a\Bb \`b b\' \w\W\w \s ^(.)\1$ ^(a|ab)\1$ ()d
""".split()
ENDLESS_NAME = "a" * 5000


def within_limits():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20,) * 2)


@pytest.fixture
def names(save):
    return save(dict.fromkeys(NAMES, 1))


@pytest.mark.parametrize("pattern", POSIX)
def test_posix_patterns_match_what_grep_does(names, pattern):
    grep = [require_program("grep"), "-E", pattern]
    expected = run(*grep, input="\n".join(NAMES), env={"LC_ALL": "C"}).stdout.splitlines()
    assert set(flat(f"--focus={pattern}", names)) == set(expected)


@pytest.mark.parametrize(
    "pattern, expected",
    [(r"^x\d$", {"x1"}), (r"^x[\d]+$", {"x1", "x22"}), ("^(?:ba)$", {"ba"}), ("(?i)^x_Y", {"X_y"})],
)
def test_extensions(names, pattern, expected):
    assert set(flat(f"--focus={pattern}", names)) == expected


@pytest.mark.parametrize(
    "pattern, matches",
    [
        (r"(|)(\1\1)*", True),
        ("a{1,32767}", True),
        ("(a|aa)*[bc]", False),
        ("(a*)*[bc]", False),
        ("^(a|aa)*[bc]|a$", True),
        ("(.*)(.*)(.*)(.*)(.*)[bc]", False),
    ],
)
def test_hard_patterns_get_their_answer(save, pattern, matches):
    found = flat(f"--focus={pattern}", save({ENDLESS_NAME: 1}), preexec_fn=within_limits)
    assert found == ({ENDLESS_NAME: 1} if matches else {})


@pytest.mark.parametrize(
    "pattern",
    [
        "(" * 20000 + "a" + ")" * 20000,
        "a" + "*" * 20000,
        "((a{1,1000}){1,1000}){1,1000}",
        "a{99999}",
        r"(a*)*(a*)*\1\2[bc]",
    ],
    ids=["nested", "stacked", "multiplied", "counted", "back-references"],
)
def test_patterns_past_the_limits_are_refused(save, pattern):
    path = save({ENDLESS_NAME: 1})
    message = refusal(f"--focus={pattern}", path, status=2, preexec_fn=within_limits)
    assert "is too complex" in message and len(message) < 400


@pytest.mark.parametrize(
    "flag",
    "focus ignore hide show show_from prune_from tagfocus tagignore peek callers list".split(),
)
def test_a_bad_pattern_exits_with_2_and_leaves_no_file(names, flag):
    message = refusal(f"--{flag}=a(", "-o", names.with_name("report"), names, status=2)
    assert f"--{flag}=a( is not a regular expression: a ( is not closed" in message
    assert list(names.parent.iterdir()) == [names]


def test_a_bad_pattern_is_told_before_the_profile_is_read():
    assert "a [ is not closed" in symprof("--hide=[a", "absent", check=False).stderr
