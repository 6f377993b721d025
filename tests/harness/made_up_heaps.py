"""Heap profiles whose right values and errors are known."""

import math

from .made_up_files import HEAP_TYPES, heap_process, process

KB, MB = 1 << 10, 1 << 20


def chance(size, interval):
    return 1 - math.exp(-(size + 1) / interval) if interval > 1 else 1


def add_blocks(profile, stack, size, allocated, in_use=0, peak=None, interval=1, **labels):
    """Adds recorded blocks as the library does. A stack is folded, or else a list, leaf first."""
    if interval > 1:
        labels["heap_interval"] = interval
    peak = in_use if peak is None else peak
    values = allocated, allocated * size, in_use, in_use * size, peak * size
    return profile.add(
        reversed(stack.split(";")) if isinstance(stack, str) else stack,
        *(round(value / chance(size, interval)) for value in values),
        bytes=size,
        **labels,
    )


def true_error(recorded, size, interval):
    """Of the bytes that so many recorded blocks stand for."""
    p = chance(size, interval)
    return 1.96 * size * math.sqrt(recorded * (1 - p)) / p


def service(interval=1, leaked=300, pid=7, **facts):
    """One function keeps its blocks, one frees them at once, and one holds the peak."""
    profile = heap_process(pid, heap_interval=interval, **facts)
    add_blocks(profile, "main;handle;keep", 2 * KB, leaked, leaked, interval=interval, pid=pid)
    add_blocks(profile, "main;handle;churn", 64, 9000, 0, 10, interval=interval, pid=pid)
    add_blocks(profile, "main;load", MB, 4, 0, 4, pid=pid)
    return add_blocks(profile, "main", 100, 1, 1, pid=pid)


def with_cpu(heap, cpu=None):
    """One file with both kinds of sample, as symprof record --heap writes."""
    cpu = cpu or process(7, "spin", 500, run=heap.facts["run"])
    records = [
        "#symprof.process="
        + "\t".join(f"{key}={value}" for key, value in {**part.facts, **more}.items())
        for part, more in ((cpu, dict(sampled_ns=cpu.total())), (heap, {}))
    ]
    for sample in heap.samples:
        sample.values = [0, 0, *sample.values]
    for sample in cpu.samples:
        sample.values += [0] * len(HEAP_TYPES)
    heap.sample_types = cpu.sample_types + HEAP_TYPES
    heap.samples += cpu.samples
    heap.comments = records
    return heap
