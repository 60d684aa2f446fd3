"""A sum stays as small as what is distinct in it, and can always be read."""

from dump_spec import make_dump, parse_dump
from harness import kprof, kprof_json
from synthetic import BASE, link_program, measures_dump

SYSTEM, KERNEL = (1, 62, 8, 0, 2, 0, 100), (3, 0, 0, BASE, 96, 0, b"kernel", b"")
CALL, PC, COUNT = 3 + 96, 4 + 96, 6 + 96


def stack(cpu, process, thread, count):
    return (9, cpu, 1, 1, process, thread, CALL, 2, 1, 8, PC, 1, 1, 40, COUNT, 1, 1, count)


def rows(*arguments):
    return {row["name"]: row["self"] for row in kprof_json(*arguments)["rows"]}


def test_doubling_ten_times_multiplies_the_counts_and_adds_no_item(tmp_path):
    path = tmp_path / "sum"
    path.write_bytes(make_dump(
        SYSTEM, KERNEL, (5, 0, 0, 2), (6, 0, 0, 8, 3), (7, 0, 0, 0, 64, 5),
        (8, 0, 0, 0, 16, 0, 36, 7), stack(0, 2, 9, 11), stack(1, 0, 4, 13),
        (11, 2, 5, 1, 0, b"sh")))
    for _ in range(10):
        assert kprof("merge", "-o", path, path, path).returncode == 0
    dump = parse_dump(path.read_bytes())
    assert (dump.counters, dump.samples) == ([(0, 0, 2048)], [(0, 0, 8, 3072)])
    assert (dump.coarse, dump.arcs) == ([(0, 0, 0, 64, 5120)], [(0, 0, 0, 16, 0, 36, 7168)])
    assert [(row[0], row[-1]) for row in dump.stacks] == [(0, 11 * 1024), (1, 13 * 1024)]
    assert len(dump.frames) == 6 and len(dump.processes) == 2


def test_other_cpus_processes_and_threads_stay_apart(tmp_path):
    parts = [(0, 5, b"sh", 9), (0, 5, b"sh", 9), (1, 5, b"sh", 9), (0, 6, b"sh", 9),
             (0, 5, b"ls", 9), (0, 5, b"sh", 8)]
    for index, (cpu, pid, name, thread) in enumerate(parts):
        (tmp_path / str(index)).write_bytes(make_dump(
            SYSTEM, KERNEL, stack(cpu, 2, thread, 1 << index), (11, 2, pid, 1, 0, name)))
    assert kprof("merge", "-o", "sum", *"012345", cwd=tmp_path).returncode == 0
    assert len(parse_dump((tmp_path / "sum").read_bytes()).stacks) == 5
    assert rows("--by", "cpu", tmp_path / "sum") == {"0": 59, "1": 4}
    assert rows("--by", "thread", tmp_path / "sum") == {
        "sh 5/9": 7, "sh 6/9": 8, "ls 5/9": 16, "sh 5/8": 32}


def test_other_callers_measures_and_keys_stay_apart(tmp_path):
    elf = link_program("amd64", tmp_path / "program", "abc")
    (tmp_path / "dump").write_bytes(measures_dump("abc", {"a;c": 1, "b;c": 2, "a;b;c": 4}, [
        ("alloc", "bytes", "size", 0, 0, [("a;c", 16, 32), ("a;c", 64, 128), ("@c", 16, 16)])]))
    assert kprof("merge", "-o", "sum", *["dump"] * 3, cwd=tmp_path).returncode == 0
    folded = kprof("export", "--format", "folded", "-o", "-", tmp_path / "sum", elf).stdout
    assert sorted(folded.splitlines()) == ["a;b;c 12", "a;c 3", "b;c 6"]
    assert rows("--measure", "alloc", "--by", "key", tmp_path / "sum") == {"16": 144, "64": 384}


def test_a_sum_beyond_the_readers_limits_is_not_written(tmp_path):
    """Each part has 34,000 stacks of 4,000 frames. The limit is 2^28 frames in all."""
    callers = [(9, 0, number, CALL, 1 + (number == 2), 1, 8) for number in range(2, 4001)]
    for name, first in (("one", 0), ("two", 34000)):
        items = [(9, 0, 4001 + 2 * index, PC, 1 + 2 * index, 0, first + index, COUNT, 1, 1, 1)
                 for index in range(34000)]
        (tmp_path / name).write_bytes(
            make_dump(SYSTEM, KERNEL, (9, 0, 1, 1, 0, 0), *callers, *items))
    assert kprof("merge", "-o", "sum", "one", "one", cwd=tmp_path).returncode == 0
    before = (tmp_path / "sum").read_bytes()
    result = kprof("merge", "-o", "sum", "one", "two", cwd=tmp_path)
    assert result.returncode == 1 and "pass the limit" in result.stderr
    assert (tmp_path / "sum").read_bytes() == before
