"""Reads pprof files to check them, and writes made-up ones. Stacks are leaf first."""

import gzip
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Callable, Iterable, Optional, Union

from . import wire

FACT_PREFIX = "#sampler."
TIMELINE_FIELD = 1000


@dataclass(frozen=True)
class Mapping:
    start: int
    limit: int
    offset: int = 0
    path: str = ""
    build_id: str = ""
    has_functions: bool = False


@dataclass(frozen=True)
class Line:
    function: str
    file: str = ""
    line: int = 0
    system_name: str = ""
    start_line: int = 0  # only written


@dataclass(frozen=True)
class Location:
    address: int = 0
    mapping: Optional[Mapping] = None
    lines: tuple[Line, ...] = ()  # innermost inlined function first


@dataclass(frozen=True)
class Event:
    """Times count from the profile's `time_nanos`."""

    start_us: int
    weight_ns: int
    continues: bool = False

    @property
    def end_us(self) -> float:
        return self.start_us + self.weight_ns / 1000


@dataclass
class Timeline:
    """Its events are in the samples."""

    heap_levels: list[tuple[int, int]] = field(default_factory=list)  # time_us, bytes
    dropped_until_us: int = 0
    capacity: int = 0


@dataclass
class Sample:
    stack: list[Location]
    values: list[int]
    labels: dict[str, Union[str, int]] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    @property
    def value(self) -> int:
        return self.values[-1]

    @property
    def names(self) -> list[str]:
        """The named frames, inlined ones included."""
        return [line.function for location in self.stack for line in location.lines]

    @property
    def leaf(self) -> str:
        """The innermost name; a sample that lies wholly in unnamed code has none."""
        return next(iter(self.names), "")


@dataclass
class Profile:
    sample_types: list[tuple[str, str]] = field(
        default_factory=lambda: [("samples", "count"), ("cpu", "nanoseconds")]
    )
    samples: list[Sample] = field(default_factory=list)
    mappings: list[Mapping] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    period_type: tuple[str, str] = ("cpu", "nanoseconds")
    period: int = 4_000_000
    time_nanos: int = 0
    duration_nanos: int = 0
    default_type: str = ""
    timeline: Optional[Timeline] = None

    @property
    def facts(self) -> dict[str, str]:
        facts = (c[len(FACT_PREFIX) :] for c in self.comments if c.startswith(FACT_PREFIX))
        return dict(fact.split("=", 1) for fact in facts)

    def add_facts(self, **facts: object) -> "Profile":
        self.comments += [f"{FACT_PREFIX}{key}={value}" for key, value in facts.items()]
        return self

    def add(
        self, stack: Iterable[Union[Location, str, int]], *values: int, **labels: Union[str, int]
    ) -> "Profile":
        """Adds a sample. A frame is a Location, a function's name or an address in `mappings`.

        A lone value in a profile of two types is a count, and stands for that many periods.
        """
        if len(values) == 1 and len(self.sample_types) == 2:
            values = (values[0], values[0] * self.period)
        self.samples.append(Sample([self._location(f) for f in stack], list(values), labels))
        return self

    def add_event(
        self,
        stack: Iterable[Union[Location, str, int]],
        start: float,
        seconds: float,
        continues: bool = False,
        **labels: Union[str, int],
    ) -> "Profile":
        """Adds a sample of time, with its one event. Both numbers are seconds."""
        weight = round(seconds * 1e9)
        self.add(stack, max(1, round(weight / self.period)), weight, **labels)
        self.samples[-1].events.append(Event(round(start * 1e6), weight, continues))
        self.timeline = self.timeline or Timeline()
        return self

    def events(self) -> list[tuple[Event, Sample]]:
        """All of them, by their start."""
        pairs = [(event, sample) for sample in self.samples for event in sample.events]
        return sorted(pairs, key=lambda pair: pair[0].start_us)

    def _location(self, frame: Union[Location, str, int]) -> Location:
        if isinstance(frame, str):
            return Location(lines=(Line(frame),))
        if isinstance(frame, int):
            holders = (m for m in self.mappings if m.start <= frame < m.limit)
            return Location(frame, next(holders, None))
        return frame

    def total(self, keep: Callable[[Sample], object] = lambda _: True, index: int = -1) -> int:
        return sum(sample.values[index] for sample in self.samples if keep(sample))

    def totals(self, keep: Callable[[Sample], object] = lambda _: True) -> dict[str, int]:
        return {name: self.total(keep, i) for i, (name, _) in enumerate(self.sample_types)}

    def flat(self, function: str) -> int:
        return self.total(lambda sample: sample.leaf == function)

    def cum(self, function: str) -> int:
        return self.total(lambda sample: function in sample.names)

    def encode(self, compress: bool = True) -> bytes:
        data = _encode(self)
        return gzip.compress(data, mtime=0) if compress else data

    def write(self, path: Path, compress: bool = True) -> Path:
        path.write_bytes(self.encode(compress))
        return path


def marked(prefix: str) -> Callable[[Sample], bool]:
    """Selects the samples that hold a marker, such as "[lost" or "[truncated"."""
    return lambda sample: any(name.startswith(prefix) for name in sample.names)


def _encode_timeline(profile: Profile) -> bytes:
    timeline, events, levels, previous = profile.timeline or Timeline(), [], [], 0
    for index, sample in enumerate(profile.samples):
        for event in sample.events:
            events += [2 * index + event.continues, event.start_us - previous, event.weight_ns]
            previous = event.start_us
    previous = 0
    for time_us, size in timeline.heap_levels:
        levels += [time_us - previous, size]
        previous = time_us
    lists = (b"".join(map(wire.zigzag, numbers)) for numbers in (events, levels))
    return wire.message(timeline.dropped_until_us, *lists, timeline.capacity)


def _read_timeline(messages: list[wire.Fields], samples: list[Sample]) -> Optional[Timeline]:
    timeline = Timeline()
    for message in messages:
        timeline.dropped_until_us = max(timeline.dropped_until_us, wire.signed(message[1]))
        timeline.capacity = max(timeline.capacity, message[4])
        events, levels = ([*map(wire.from_zigzag, message.integers(n))] for n in (2, 3))
        assert len(events) % 3 == 0 and len(levels) % 2 == 0, "an entry is cut short"
        for code, start, weight in zip(events[::3], accumulate(events[1::3]), events[2::3]):
            samples[code // 2].events.append(Event(start, weight, bool(code % 2)))
        timeline.heap_levels += zip(accumulate(levels[::2]), levels[1::2])
    return timeline if messages else None


def _encode(profile: Profile) -> bytes:
    strings, functions, locations = {"": 0}, {}, {}
    mappings = {mapping: number for number, mapping in enumerate(profile.mappings, 1)}

    def text(string: str) -> int:
        return strings.setdefault(string, len(strings))

    def number(table: dict, key: object) -> int:
        return table.setdefault(key, len(table) + 1)

    def label(key: str, value: Union[str, int]) -> bytes:
        parts = (text(value), 0) if isinstance(value, str) else (0, value)
        return wire.field(3, wire.message(text(key), *parts))

    fields = [(1, wire.message(*map(text, pair))) for pair in profile.sample_types]
    for sample in profile.samples:
        stack = b"".join(wire.varint(number(locations, frame)) for frame in sample.stack)
        body = wire.message(stack, b"".join(map(wire.varint, sample.values)))
        fields.append((2, body + b"".join(label(*pair) for pair in sample.labels.items())))
    for location, own in locations.items():
        mapping = number(mappings, location.mapping) if location.mapping else 0
        body = wire.message(own, mapping, location.address)
        for line in location.lines:
            function = (
                line.function,
                line.system_name or line.function,
                line.file,
                line.start_line,
            )
            body += wire.field(4, wire.message(number(functions, function), line.line))
        fields.append((4, body))
    for m, own in mappings.items():
        named = (text(m.path), text(m.build_id), m.has_functions)
        fields.append((3, wire.message(own, m.start, m.limit, m.offset, *named)))
    for (*names, start_line), own in functions.items():
        fields.append((5, wire.message(own, *map(text, names), start_line)))
    fields += [(9, profile.time_nanos), (10, profile.duration_nanos), (12, profile.period)]
    fields.append((11, wire.message(*map(text, profile.period_type))))
    fields += [(13, text(comment)) for comment in profile.comments]
    fields += [(14, text(profile.default_type))] if profile.default_type else []
    fields += [(6, string.encode(errors="surrogateescape")) for string in strings]
    if profile.timeline or any(sample.events for sample in profile.samples):
        fields.append((TIMELINE_FIELD, _encode_timeline(profile)))
    return b"".join(wire.field(*pair) for pair in fields)


def read(source: Union[Path, str, bytes]) -> Profile:
    """Reads a file or its bytes, gzipped or bare."""
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    top = wire.Fields(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    text = [string.decode(errors="surrogateescape") for string in top.repeated[6]]
    assert text[:1] == [""], "the string table must begin with the empty string"
    mappings = {
        m[1]: Mapping(m[2], m[3], m[4], text[m[5]], text[m[6]], bool(m[7])) for m in top.messages(3)
    }
    functions = {function[1]: function for function in top.messages(5)}

    def line(fields: wire.Fields) -> Line:
        function = functions[fields[1]]
        return Line(text[function[2]], text[function[4]], fields[2], text[function[3]])

    locations = {
        entry[1]: Location(entry[3], mappings.get(entry[2]), tuple(map(line, entry.messages(4))))
        for entry in top.messages(4)
    }
    samples = [
        Sample(
            [locations[number] for number in sample.integers(1)],
            [wire.signed(value) for value in sample.integers(2)],
            {text[tag[1]]: text[tag[2]] or wire.signed(tag[3]) for tag in sample.messages(3)},
        )
        for sample in top.messages(2)
    ]
    period_type = (top.messages(11) or [wire.Fields(b"")])[-1]
    return Profile(
        sample_types=[(text[kind[1]], text[kind[2]]) for kind in top.messages(1)],
        samples=samples,
        mappings=list(mappings.values()),
        comments=[text[index] for index in top.integers(13)],
        period_type=(text[period_type[1]], text[period_type[2]]),
        period=top[12],
        time_nanos=top[9],
        duration_nanos=top[10],
        default_type=text[top[14]],
        timeline=_read_timeline(top.messages(TIMELINE_FIELD), samples),
    )
