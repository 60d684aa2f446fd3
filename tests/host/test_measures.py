"""Profiles with several measures. Each expected value is a sum of the amounts below."""

import json
import re

import pytest

from dump_spec import frame, records
from harness import kprof, kprof_json
from readers import callgrind_values, export, folded, gprof_flat, pprof_values
from page_data import PageData
from synthetic import link_program, measures_dump, script, trace_dump
from trace_model import FUNCTIONS, Model

NAMES = ["main", "read", "write", "copy", "grow"]
TIME = {"main;read;copy": 60, "main;write;copy": 30, "main": 10}
ALLOC = ("alloc", "bytes", "size", 0, 0, [
    ("main;read;grow", 64, 640), ("main;write;grow", 64, 128), ("main;write;grow", 16, 32)])
LOCK = ("lock", "cycles", "lock", 0, 2 * 10**9, [("main;write", 5, 4000), ("main;read", 6, 1000)])
MISSES = ("misses", "samples", "", 1, 0, [("@copy", 0, 90), ("@main", 0, 10)])
ALLOC_SUMS = {"grow": (800, 800), "read": (0, 640), "write": (0, 160), "main": (0, 800)}
SLEEPER = "0 +main; 10 +read; 20 switch 2; 25 +write; 50 -write; 120 switch 1; 125 -read;" \
          "130 interrupt 3; 132 switch 2; 139 switch 1; 140 leave; 150 -main"


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return link_program("amd64", tmp_path_factory.mktemp("elf") / "kernel", NAMES, flags=[])


@pytest.fixture
def dump(tmp_path):
    def write(time=TIME, measures=(ALLOC, LOCK, MISSES), name="dump", **options):
        (tmp_path / name).write_bytes(measures_dump(NAMES, time, measures, **options))
        return tmp_path / name
    return write


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "trace").write_bytes(trace_dump(NAMES, [(1, script(SLEEPER))]))
    return tmp_path / "trace"


def sums(report):
    return {name: (row["self"], row["total"]) for name, row in report["named"].items()
            if row["total"]}


def test_time_is_the_default_and_a_note_names_the_rest(dump, elf):
    report = kprof_json(dump(), elf)
    assert (report["measure"], report["ticks"], report["exact"]) == ("time", 100, False)
    assert sums(report) == {"copy": (90, 90), "main": (10, 100), "read": (0, 60), "write": (0, 30)}
    assert [note for note in report["notes"] if "alloc, lock, misses" in note] == report["notes"]


def test_without_time_the_first_measure_is_the_default(dump, elf):
    report = kprof_json(dump(time={}, measures=[ALLOC]), elf)
    assert (report["measure"], report["notes"], sums(report)) == ("alloc", [], ALLOC_SUMS)


def test_each_measure_has_its_own_unit(dump, elf):
    found = {name: kprof_json("--measure", name, dump(), elf)
             for name in ("alloc", "lock", "misses")}
    assert {name: (report["ticks"], report["unit"], report["rate_hz"], report["key"])
            for name, report in found.items()} == {
        "alloc": (800, "bytes", 0, "size"), "lock": (2500, "ns", 10**9, "lock"),
        "misses": (100, "samples", 0, None)}
    assert sums(found["alloc"]) == ALLOC_SUMS


@pytest.mark.parametrize("verb", ["report", "report --json", "report --by cpu", "diff dump"])
def test_only_a_sampled_measure_has_error_bounds(tmp_path, dump, elf, verb):
    dump()
    exact, sampled = (kprof(*verb.split(), "dump", elf, "--measure", name, cwd=tmp_path).stdout
                      for name in ("alloc", "misses"))
    bounds = r"\+-|share_low|noise"
    assert re.search(bounds, sampled) and not re.search(bounds + "|sampl|second", exact)


def test_the_text_gives_exact_totals_in_full(dump, elf):
    text = kprof("report", "--measure", "alloc", dump(arcs=[("read", "grow", 10)]), elf).stdout
    assert text.startswith("800 bytes of alloc, counted exactly; 10 calls.")
    assert re.search(r"0\.00 +0 +80\.00 +640  +read\n", text)
    assert re.search(r"80\.00 +640 +10 +from  read\n", text)


def test_amounts_group_by_key(dump, elf):
    report = kprof_json("--measure", "alloc", "--by", "key", dump(), elf)
    assert [(row["name"], row["self"]) for row in report["rows"]] == [("64", 768), ("16", 32)]


def test_info_lists_every_measure(dump, trace, elf):
    assert re.findall(r"^measure +(.*)", kprof("info", dump(), trace, elf).stdout, re.M) == [
        "running: 150 ns, exact, with stacks (shown)", "time: 100 samples, sampled, with stacks",
        "alloc: 800 bytes, exact, with stacks, by size",
        "lock: 2500 ns, exact, with stacks, by lock",
        "misses: 100 samples, sampled", "blocked: 130 ns, exact, with stacks"]


def test_annotate_flame_folded_and_dot_take_a_measure(dump, elf):
    inputs = "--measure", "alloc", dump(), elf
    text = kprof("annotate", "grow", *inputs).stdout
    assert "800 bytes, 100.00% of all" in text and re.search(r"100\.00 +800 +100088:", text)
    assert folded(*inputs) == {("main", "read", "grow"): 640, ("main", "write", "grow"): 160}
    page = kprof("flame", "-o", "-", *inputs).stdout
    assert PageData(page).stacks() == folded(*inputs)
    drawing = kprof("export", "--format", "dot", "-o", "-", *inputs).stdout
    assert "800 bytes of alloc" in drawing and "read\\ntotal 80.00%" in drawing


def test_diff_compares_one_measure(dump, elf):
    new = dump(measures=[(*ALLOC[:5], [("main;read;grow", 0, 50), ("main;read", 0, 50)])],
               name="new")
    result = kprof("diff", "--measure", "alloc", "--fail-above", "49", dump(), new, elf)
    assert result.returncode == 4 and re.search(r"\+50\.00 +0\.00 +50\.00 .* read", result.stdout)
    unlike = kprof("diff", dump(), dump(time={}, name="timeless"), elf)
    assert unlike.returncode == 1 and "shows time and the new one alloc" in unlike.stderr


@pytest.mark.parametrize("scale, unit", [(1, "bytes"), (10**6, "kbytes")])
def test_gprof_shows_a_measure_in_its_unit(tmp_path, dump, elf, scale, unit):
    amounts = [("main;grow", 0, 700 * scale), ("@read", 0, 300 * scale)]
    gmon = export("gmon", tmp_path / "gmon", "--measure", "alloc",
                  dump(measures=[(*ALLOC[:5], amounts)]))
    shown = scale // (1000 if unit == "kbytes" else 1)
    assert gprof_flat(elf, gmon) == (unit, {"grow": 700 * shown, "read": 300 * shown})


def test_pprof_carries_every_measure_and_shows_the_chosen_one(tmp_path, dump, trace, elf):
    path = export("pprof", tmp_path / "out", "--measure", "alloc", dump(), trace, elf)
    assert pprof_values(path, "-unit=B") == ALLOC_SUMS
    assert pprof_values(path, "-unit=B", "-tagfocus=size=^16$")["grow"] == (32, 32)
    for index, name, values in [("samples", "read", (0, 60)), ("lock", "write", (2000, 2000)),
                                ("misses", "copy", (90, 90)), ("running", "write", (25, 25)),
                                ("blocked", "main", (0, 107))]:
        unit = [] if index in ("samples", "misses") else ["-unit=ns"]
        assert pprof_values(path, f"-sample_index={index}", *unit)[name] == values, index


def test_callgrind_carries_every_measure(tmp_path, dump, trace, elf):
    path = export("callgrind", tmp_path / "out", dump(), trace, elf)
    assert callgrind_values(path, "ns") == {"main": 25, "read": 15, "write": 25}
    assert callgrind_values(path, "time") == {"copy": 90, "main": 10}
    assert callgrind_values(path, "alloc", "--inclusive=yes") == {
        name: total for name, (_, total) in ALLOC_SUMS.items()}
    assert callgrind_values(path, "misses", "--inclusive=yes") == {"copy": 90, "main": 10}
    assert callgrind_values(path, "blocked", "--inclusive=yes") == {"main": 107, "read": 100}


def test_measures_are_summed_by_name_and_survive_a_merge(tmp_path, dump, elf):
    dumps = dump(), dump(measures=[MISSES, ALLOC], name="second")
    assert kprof("merge", "-o", tmp_path / "sum", *dumps).returncode == 0
    for name, total in {"time": 200, "alloc": 1600, "lock": 2500, "misses": 200}.items():
        apart, merged = (kprof_json("--measure", name, *files, elf)
                         for files in (dumps, [tmp_path / "sum"]))
        for row in *apart["functions"], *merged["functions"]:
            del row["id"]  # these, and the order of the edges, go by the order of the stacks
            for side in "callers", "callees":
                row[side] = {edge["name"]: (edge["calls"], edge["ticks"]) for edge in row[side]}
        assert apart["ticks"] == total and merged == apart
    by_key = kprof_json("--measure", "alloc", "--by", "key", tmp_path / "sum")
    assert by_key["named"]["16"]["self"] == 64


def test_merge_keeps_only_a_measure_that_is_named(tmp_path, dump):
    assert kprof("merge", "--measure", "lock", "-o", tmp_path / "sum", dump()).returncode == 0
    assert re.findall(r"^measure +(.*),", kprof("info", tmp_path / "sum").stdout, re.M) == [
        "lock: 2500 ns, exact, with stacks"]


@pytest.mark.parametrize("other, message", [
    (("alloc", "pages", "size", 0, 0), "is in pages"),
    (("alloc", "bytes", "size", 1, 0), "sampled"),
    (("alloc", "bytes", "pool", 0, 0), "other keys")])
def test_unlike_measures_of_one_name_are_not_summed(dump, other, message):
    result = kprof("report", dump(), dump(measures=[(*other, ALLOC[5])], name="other"))
    assert result.returncode == 1 and "its measure alloc" in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize("arguments, status, message", [
    ("report --measure speed", 1, "choose from: time, alloc, lock, misses"),
    ("report --measure blocked", 1, "no measure named blocked"),
    ("report --by key", 1, "time has no keys"),
    ("report --measure alloc --measure lock", 2, "one name"),
    ("export --format gcda -o x --measure alloc", 2, "no measures")])
def test_a_measure_that_does_not_fit_is_refused(tmp_path, dump, arguments, status, message):
    result = kprof(*arguments.split(), dump(), cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize("name", ["time", "blocked", "", "alloc"])
def test_a_measure_with_a_taken_name_is_damage(dump, elf, name):
    result = kprof("report", "--json", dump(measures=[ALLOC, (name, *LOCK[1:])]), elf)
    assert result.returncode == 3 and json.loads(result.stdout)["ticks"] == 100


def test_amounts_outlive_the_record_that_names_their_measure(dump, elf):
    path = dump(measures=[ALLOC])
    data = path.read_bytes()
    [lost] = (frame(20, bytes(payload.rest)) for kind, payload in records(data) if kind == 20)
    path.write_bytes(data.replace(lost, lost[:-1] + bytes([lost[-1] ^ 1])))
    result = kprof("report", "--json", "--measure", "lost-measure-1", path, elf)
    assert result.returncode == 3 and json.loads(result.stdout)["ticks"] == 800


@pytest.mark.parametrize("verb", [
    "report", "report --by key", "info", "annotate grow", "diff dump", "flame -o -",
    "export --format dot -o -", "export --format callgrind -o -"])
def test_the_names_in_a_measure_stay_text(tmp_path, dump, elf, verb):
    odd = "\x1b[2J\n</script>"
    dump(time={}, measures=[(odd, odd, odd, 0, 0, ALLOC[5])])
    result = kprof(*verb.split(), "dump", elf, cwd=tmp_path)
    assert result.returncode == 0 and "x1b[2J" in result.stdout
    assert "\x1b" not in result.stdout and "\n</script> " not in result.stdout


def test_blocked_time_goes_through_an_interrupt_to_what_it_preempted(trace, elf):
    assert folded("--measure", "blocked", trace, elf) == {
        ("[thread 1]", "[toplevel]", "main", "read"): 100,
        ("[thread 1]", "[toplevel]", "main", "[interrupt 3]"): 7, ("[thread 2]", "[toplevel]"): 23}
    report = kprof_json("--measure", "blocked", trace, elf)
    assert sums(report) == {"read": (100, 100), "[interrupt 3]": (7, 7), "main": (0, 107),
                            "[toplevel]": (23, 130)}
    assert {edge["name"]: edge["ticks"] for edge in report["named"]["main"]["callees"]} == {
        "read": 100, "[interrupt 3]": 7}
    assert {name: row["self"] for name, row in kprof_json(
        "--measure", "blocked", "--by", "thread", trace)["named"].items()} == {
        "[thread 1]": 107, "[thread 2]": 23}


def test_time_means_a_traces_running_time_unless_there_are_counts(dump, trace, elf):
    for arguments, measure in [([trace], "running"), ([trace, dump()], "time"),
                               ([trace, dump(), "--use", "trace"], "running")]:
        assert kprof_json("--measure", "time", *arguments, elf)["measure"] == measure


@pytest.mark.parametrize("seed", range(3))
def test_a_random_traces_stacks_equal_the_models(tmp_path, seed):
    model = Model(seed, cpus=3, steps=1500, mid_call=True)
    (tmp_path / "dump").write_bytes(trace_dump(FUNCTIONS, model.cpus()))
    inputs = tmp_path / "dump", link_program("amd64", tmp_path / "kernel", FUNCTIONS, flags=[])
    assert folded(*inputs, roots=1) == model.running_stacks
    assert folded("--measure", "blocked", *inputs, roots=1) == model.blocked_stacks
    assert {name: total for name, (_, total)
            in sums(kprof_json("--measure", "blocked", *inputs)).items()} == model.blocked
