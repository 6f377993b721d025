"""The heap profiles of a run: their facts, their files, and what forks and execs do to them."""

from harness import symprof
from harness.made_up_files import heap_process
from harness.report_reading import saved


def saved_processes(*arguments):
    comments = saved(*arguments).comments
    records = (c.split("=", 1)[1] for c in comments if c.startswith("#symprof.process="))
    return [dict(fact.split("=", 1) for fact in record.split("\t")) for record in records]


def test_heap_facts_survive_being_saved_twice(save):
    facts = dict(heap_interval=4096, heap_fixed=1, heap_counts="blocks,mappings", heap_missed=3)
    facts.update(allocator="/lib/libc.so.6", allocator_error="it is hidden", peak_ns=5)
    facts.update(resident=9, resident_anonymous=8, resident_peak=10, profiler_memory=2)
    facts.update(dump=4, dump_reason="100 MB in use")
    path = save(heap_process(7, **facts).add(["grow"], 2, 64, 1, 32, 64, pid=7))
    (record,) = saved_processes(save(symprof("--proto", path, binary=True).stdout))
    assert {key: record[key] for key in facts} == {key: str(facts[key]) for key in facts}
    assert "sampled_ns" not in record
