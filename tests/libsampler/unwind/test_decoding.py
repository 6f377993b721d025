"""The instruction decoder against objdump, on real libraries."""

import re

import pytest

from harness import require_program, run
from harness.ports import AARCH64, I386
from harness.walkers import NATIVE, PLAIN, builds

NEXT, BRANCH, JUMP, CALL, RETURN, STOP = range(6)
X86_NAMES = "ax dx cx bx si di bp sp".split() + [f"r{number}" for number in range(8, 16)]
I386_NAMES = "ax cx dx bx sp bp si di".split()
PREFIXES = re.compile(r"^((lock|rep\w*|bnd|notrack|data16|addr32|rex[.\w]*|[c-gs]s|\{\w+\}) +)+")


def path_of(build, library):
    if build.port is NATIVE:
        return run("gcc", f"-print-file-name={library}").stdout.strip()
    if library.startswith("libc."):
        return run(*build.port.compiler, f"-print-file-name={library}").stdout.strip()
    return build.port.sysroot / "lib" / library


def x86_register(operand, names):
    match = re.fullmatch(r"%(?:(r\d+)[bwd]?|[re]?([a-d])[xlh]|[re]?([sd]i|[sb]p)l?)", operand)
    return match and names.index(match[1] or match[3] or match[2] + "x")


def x86_meaning(text, names):
    """The flow, and the register that the instruction names as its result."""
    name, _, operands = PREFIXES.sub("", text).partition(" ")
    last = operands.strip().rpartition(",")[2]
    for start, flow in {
        "call": CALL,
        "ret": RETURN,
        "jmp": JUMP,
        "j": BRANCH,
        "loop": BRANCH,
    }.items():
        if name.startswith(start):
            return flow, None
    only_reads = re.fullmatch(
        r"cmp|test|push|bt|nop|i?div|mul|xchg|scas|rdssp.|incssp.|wrfsbase", name
    )
    return NEXT, None if only_reads or (name == "imul" and "," not in operands) else x86_register(
        last, names
    )


def aarch64_meaning(text):
    name, _, operands = text.partition("\t")
    flows = {"bl|blr.*": CALL, "ret.*": RETURN, "b|br.*": JUMP, r"b\..*|[ct]bn?z": BRANCH}
    for pattern, flow in flows.items():
        if re.fullmatch(pattern, name):
            return flow, None
    if moved := re.search(r"\[(\w+)(\], [#x]|, #-?[1-9]\d*\]!)", operands):
        result = moved[1]
    elif re.match("st|cm[pn]|ccm|tst|msr|prf|cas|swp|ld(add|clr|set|eor)|xpac|pac|aut", name):
        return NEXT, None
    else:
        result = operands.partition(",")[0]
    number = re.fullmatch(r"[xw](\d+)|sp", result)
    return NEXT, number and int(number[1] or 31)


@pytest.mark.parametrize("library", ["libc.so.6", "libgmp.so.10", "libluajit-5.1.so.2"])
@builds(*PLAIN)
def test_sizes_flows_targets_and_results(build, library):
    decoded = build.link_with_walker("decoded.c", name="decoded")
    objdump = require_program("aarch64-linux-gnu-objdump" if build.port is AARCH64 else "objdump")
    listing = run(objdump, "-dw", "-j.text", path_of(build, library)).stdout
    lines = re.findall(r"^ *(\w+):\t([0-9a-f ]+?) *\t(.*?) *(?:[#/]/? .*)?$", listing, re.MULTILINE)
    codes = [bytes.fromhex(code)[:: -1 if build.port is AARCH64 else 1] for _, code, _ in lines]
    request = "".join(f"{line[0]} {code.hex(' ')}\n" for line, code in zip(lines, codes))
    answers = run(*build.port.emulator, decoded, input=request).stdout.splitlines()
    names = I386_NAMES if build.port is I386 else X86_NAMES

    stops, mistakes = 0, []
    for (_, _, text), code, answer in zip(lines, codes, answers, strict=True):
        size, flow, target, changed = map(int, answer.split())
        true_flow, result = (
            aarch64_meaning(text) if build.port is AARCH64 else x86_meaning(text, names)
        )
        named = re.search(r"\s([0-9a-f]+) <", text) if true_flow != NEXT else None
        if flow == STOP:
            stops += 1
        elif code[0] == 0x9B or code == b"\xe8\0\0\0\0" or "(bad)" in text:
            continue  # objdump joins FWAIT to what follows; a call that only reads the PC; data
        elif (size, flow, target) != (len(code), true_flow, int(named[1], 16) if named else 0):
            mistakes.append(text)
        elif result is not None and not changed >> result & 1:
            mistakes.append(text)
    assert len(lines) > 50000 and stops < 0.01 * len(lines)
    assert mistakes[:20] == []
