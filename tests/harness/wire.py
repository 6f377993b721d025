"""Protobuf wire coding, written apart from the product's so that each checks the other."""

from collections import defaultdict
from typing import Union

VARINT, BYTES = 0, 2


def varint(value: int) -> bytes:
    value &= 2**64 - 1
    coded = bytearray()
    while value > 0x7F:
        coded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(coded + bytes([value]))


def field(number: int, value: Union[int, bytes]) -> bytes:
    if isinstance(value, int):
        return varint(number << 3 | VARINT) + varint(value)
    return varint(number << 3 | BYTES) + varint(len(value)) + value


def message(*values: Union[int, bytes]) -> bytes:
    """Codes the values as fields 1, 2, 3 and so on, leaving out zeros."""
    return b"".join(field(n, value) for n, value in enumerate(values, 1) if value != 0)


def signed(value: int) -> int:
    return value - 2**64 if value >= 2**63 else value


def zigzag(value: int) -> bytes:
    """Codes a sint64."""
    return varint(2 * value if value >= 0 else -2 * value - 1)


def from_zigzag(value: int) -> int:
    return -(value + 1) // 2 if value % 2 else value // 2


def _read_varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = data[position]
        value |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if byte < 0x80:
            return value, position


class Fields:
    """The fields of one message, by number."""

    def __init__(self, data: bytes) -> None:
        self.repeated: dict[int, list] = defaultdict(list)
        position = 0
        while position < len(data):
            tag, position = _read_varint(data, position)
            value, position = _read_varint(data, position)
            assert tag & 7 in (VARINT, BYTES), f"wire type {tag & 7}"
            if tag & 7 == BYTES:
                assert position + value <= len(data), "cut field"
                value, position = data[position : position + value], position + value
            self.repeated[tag >> 3].append(value)

    def __getitem__(self, number: int) -> int:
        return (self.repeated[number] or [0])[-1]

    def messages(self, number: int) -> list["Fields"]:
        return [Fields(data) for data in self.repeated[number]]

    def integers(self, number: int) -> list[int]:
        """Reads a repeated integer, packed or not."""
        values = []
        for entry in self.repeated[number]:
            packed, position = varint(entry) if isinstance(entry, int) else entry, 0
            while position < len(packed):
                value, position = _read_varint(packed, position)
                values.append(value)
        return values
