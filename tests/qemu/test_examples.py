"""The bare-metal examples, from boot to flame graph."""

import re

import pytest

from harness import ROOT, kprof, kprof_json, output_of
from targets import (ALL_TARGETS, CORTEX_M, CPU_SLOTS, PATCHABLE, SMALL_ARENA, TARGETS,
                     newlib_shares, run_example)

# The name that samples in each CPU's hook have, and then whatever the hook calls.
HOOKS = {"amd64": ["__fentry__"], "i386": ["__fentry__"],
         "powerpc": ["_mcount", "kprof_mcount", "kprof_count_call"],
         "riscv64": ["_mcount", "kprof_mcount"], "riscv32-imc": ["_mcount"],
         "aarch64": ["_mcount", "mcount"], "cortex-m3": ["__gnu_mcount_nc", "mcount"],
         "cortex-m0": ["__gnu_mcount_nc", "mcount"]}
NEWER = ["aarch64", "riscv32", "riscv32-imc", "cortex-m0"]


def callers(named, name):
    return {edge["name"]: edge["calls"] for edge in named[name]["callers"] if edge["calls"]}


def assert_known_answers(report, tolerance):
    named = report["named"]
    assert named["seventy"]["self"] / report["ticks"] == pytest.approx(0.7, abs=tolerance)
    assert named["thirty"]["self"] / report["ticks"] == pytest.approx(0.3, abs=tolerance)
    assert callers(named, "leaf") == {"seventy": 700, "thirty": 300}
    assert "may not be the kernel" not in str(report["notes"])


def assert_one_changed_bit_of_code_is_noticed(folder, cpu):
    listing = output_of(ALL_TARGETS[cpu][0] + "-objdump", "-F", "--disassemble=kprof_sum_code",
                        folder / "kernel.elf")
    image = bytearray((folder / "kernel.elf").read_bytes())
    image[int(re.search(r"<kprof_sum_code> \(File Offset: (\w+)", listing)[1], 16)] ^= 1
    (folder / "changed.elf").write_bytes(image)
    notes = kprof_json(folder / "console.log", folder / "changed.elf")["notes"]
    assert "code differs" in str(notes)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("cpu", ALL_TARGETS)
def test_samples_arcs_and_markers_give_the_known_answers(tmp_path, cpu, compiler):
    assert "kprof: the port passed its check\n" in run_example(cpu, tmp_path, COMPILER=compiler)
    report = kprof_json(tmp_path / "console.log")
    assert_known_answers(report, 0.02)
    handler = "timer1_interrupt" if cpu in CORTEX_M else "timer_stub"
    assert list(callers(report["named"], handler)) == ["bintr"]
    assert report["totals"] == "measured"
    assert report["named"]["workload"]["total"] > 0.99 * report["ticks"]
    assert '"seventy"' in (tmp_path / "flame.html").read_text()
    assert_one_changed_bit_of_code_is_noticed(tmp_path, cpu)

    assert kprof("export", "--format", "gmon", "-o", tmp_path / "gmon.out",
                 tmp_path / "console.log").returncode == 0
    flat = output_of(ALL_TARGETS[cpu][0] + "-gprof", "-bp", tmp_path / "kernel.elf",
                     tmp_path / "gmon.out")
    assert re.search(r"^ *(6[89]|7[01])\.\d+ .* 100 .* seventy$", flat, re.M)
    assert re.search(r" 1000 .* leaf$", flat, re.M)


@pytest.mark.parametrize("compiler, flags", [
    ("clang", ""), ("gcc", "-mno-fentry -fno-shrink-wrap"),
    ("gcc", "-mno-fentry -fno-shrink-wrap -mfentry-name=_mcount")])  # as bare ELF targets name it
@pytest.mark.parametrize("cpu", ["amd64", "i386"])
def test_a_plain_pg_counts_on_x86_too(tmp_path, cpu, compiler, flags):
    assert "passed its check" in run_example(cpu, tmp_path, COMPILER=compiler,
                                             samples_FLAGS=f"-pg -DKPROF_WITH_MCOUNT=1 {flags}")
    assert_known_answers(kprof_json(tmp_path / "console.log"), 0.02)


@pytest.mark.parametrize("record", ["samples", "timing"])
@pytest.mark.parametrize("cpu", ["riscv64", "riscv32", "aarch64"])
def test_hooks_find_their_table_through_the_cpus_register(tmp_path, cpu, record):
    run_example(cpu, tmp_path, RECORD=record, EXAMPLE_FLAGS=f"'-DKPROF_CPU_SLOT={CPU_SLOTS[cpu]}'")
    assert_known_answers(kprof_json(tmp_path / "console.log"), 0.02)


def test_the_first_tier_alone_gives_the_known_shares(tmp_path):
    run_example("i386", tmp_path, samples_FLAGS="-DKPROF_WITH_ARCS=0")
    report = kprof_json(tmp_path / "console.log")
    assert report["named"]["seventy"]["self"] / report["ticks"] == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("cpu, compiler", [
    ("riscv64", "gcc"), ("riscv64", "clang"), ("cortex-m3", "gcc"), ("cortex-m3", "clang"),
    ("powerpc", "clang"), ("aarch64", "clang"), ("riscv32", "gcc"), ("cortex-m0", "gcc")])
def test_arguments_survive_and_counts_are_exact_in_a_crowded_table(tmp_path, cpu, compiler):
    run_example(cpu, tmp_path, COMPILER=compiler, WORKLOAD="tests/examples/arguments.c",
                EXAMPLE_FLAGS="-DARENA_BYTES=8192 -UKPROF_WITH_STACKS")
    named = kprof_json(tmp_path / "console.log")["named"]
    assert (named["weigh"]["calls"], named["intact"]["calls"]) == (64 * 20000, 20000)


@pytest.mark.parametrize("record", ["timing", "trace"])
@pytest.mark.parametrize("cpu, compiler", [
    ("riscv64", "gcc"), ("cortex-m3", "gcc"),
    *((cpu, compiler) for cpu in NEWER for compiler in ("gcc", "clang"))])
def test_timing_and_traces_give_the_known_answers(tmp_path, cpu, compiler, record):
    run_example(cpu, tmp_path, RECORD=record, COMPILER=compiler)
    report = kprof_json(tmp_path / "console.log")
    assert_known_answers(report, 0.005)
    # Eight no-ops a round and two or three more instructions, each a nanosecond.
    assert report["named"]["seventy"]["self"] / (100 * 210000) in (
        pytest.approx(10, rel=0.01), pytest.approx(11, rel=0.01))


def assert_interrupted_up_to_its_return(hook, log):
    listing = kprof("annotate", hook, log).stdout
    rows = re.findall(r"(?m)^ +(\d+\.\d\d +\d+)? +[0-9a-f]+:  (\S+)", listing)
    end = next(index for index, (_, name) in enumerate(rows) if name in ("br", "jr"))
    assert end > 10 and all(samples for samples, _ in rows[:end + 1]), listing


@pytest.mark.parametrize("cpu, variables", [
    *((cpu, {}) for cpu in (*NEWER, "riscv64", "cortex-m3")),
    *((cpu, {"samples_FLAGS": flags}) for cpu, flags in PATCHABLE.items()),
    ("cortex-m33", {"cortex-m33_FLAGS": "-mcpu=cortex-m23 -mfloat-abi=soft -mthumb"})])
def test_calls_that_an_interrupt_shares_are_counted_exactly(tmp_path, cpu, variables):
    """The board's handler and the workload add to one count, as fast as they can."""
    folder = cpu.replace("m33", "m3").replace("32-imc", "64").replace("32", "64")
    board = ROOT / "qemu/examples" / folder / "board.c"
    (tmp_path / "board.c").write_text(
        "void on_sample(void);" + board.read_text().replace("kprof_jitter(",
                                                            "(on_sample(), kprof_jitter)("))
    said = run_example(cpu, tmp_path, WORKLOAD="tests/examples/contended.c",
                       BOARD=tmp_path / "board.c", **variables,
                       EXAMPLE_FLAGS=f"-I{board.parent} -UKPROF_WITH_STACKS -DKPROF_WITH_ARCS=1 "
                       "-DTIMER_HZ=100000")
    interrupts = int(re.search(r"interrupts: ([01]+)", said)[1], 2)
    assert interrupts > 2000
    assert kprof_json(tmp_path / "console.log")["named"]["leaf"]["calls"] == 1000000 + interrupts
    if "samples_FLAGS" in variables:
        assert_interrupted_up_to_its_return("kprof_patched_entry", tmp_path / "console.log")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("cpu", HOOKS)
def test_every_instruction_shows_its_true_callers(tmp_path, cpu, compiler):
    run_example(cpu, tmp_path, COMPILER=compiler, WORKLOAD="tests/examples/nested.c")
    folded = kprof("export", "--format", "folded", "-o", "-", tmp_path / "console.log").stdout
    chain, ends = ["boot", "example_main", "workload", "outer", "middle", "inner"], set()
    for names in (line.split()[0].split(";") for line in folded.splitlines()):
        if names[-1].startswith(("__aeabi", "__udiv", "__div")):  # Cortex-M0 cannot divide
            continue
        if "workload" in names or set(chain[3:]) & set(names):
            below = [name for name in names if name not in HOOKS[cpu]]
            assert below == chain[:len(below)]
            ends.add(names[-1])
    assert {*chain[2:]} <= ends and ends & {*HOOKS[cpu]}


@pytest.mark.parametrize("cpu, flags, finding", [
    ("i386", "-fno-profile", "hooks are not compiled in"),
    ("cortex-m3", "-fno-profile", "hooks are not compiled in"),
    ("riscv64", "-finstrument-functions -DKPROF_WITH_INSTRUMENT=1", "counted twice"),
    ("amd64", "-DKPROF_WITH_ARCS=0 -fomit-frame-pointer", "no frame pointers"),
    ("riscv64", "-DKPROF_WITH_ARCS=0 -fomit-frame-pointer", "no frame pointers"),
    ("cortex-m3", "-Dkprof_unwind_table=never_filled", "the unwind table is empty"),
    ("cortex-m3", "-DSYSTICK_CYCLES=25000",
     "rate_hz is 10000, but the clock ticks at about 1000 Hz"),
])
def test_the_self_check_names_what_is_wrong(tmp_path, cpu, flags, finding):
    hooks = {"samples_FLAGS": "-DKPROF_WITH_STACKS=1"} if "omit" in flags else {}
    lines = re.findall(r"^kprof: (.*)", run_example(cpu, tmp_path, EXAMPLE_FLAGS=flags, **hooks),
                       re.M)
    assert re.search(finding, lines[0]) and not any("passed" in line for line in lines)


@pytest.mark.parametrize("cpu", ["riscv64", "cortex-m3", "aarch64", "riscv32", "cortex-m0"])
def test_clangs_hook_counts_without_frame_pointers_and_the_check_asks_for_them(tmp_path, cpu):
    said = run_example(cpu, tmp_path, COMPILER="clang", WORKLOAD="tests/examples/frameless.c",
                       EXAMPLE_FLAGS="-UKPROF_WITH_STACKS -Xclang -mframe-pointer=none")
    assert re.findall(r"^kprof: (.*?);", said, re.M) == ["there are no frame pointers"]
    assert kprof_json(tmp_path / "console.log")["named"]["leaf"]["calls"] == 3 * 1000


def test_a_2_kib_arena_finds_the_hot_functions_of_300_kib_of_text(tmp_path):
    small, large = (newlib_shares(tmp_path, *flags) for flags in (SMALL_ARENA, []))
    hottest = sorted(large, key=large.get)[-3:]
    assert {name: small[name] for name in hottest} == pytest.approx(
        {name: large[name] for name in hottest}, abs=0.05)


@pytest.mark.parametrize("cpu, flags", [("riscv64", ""), ("cortex-m3", ""),
                                        ("cortex-m3", "-DIDLES"), ("aarch64", "")])
def test_masked_work_gets_a_note_and_a_masked_halt_does_not(tmp_path, cpu, flags):
    run_example(cpu, tmp_path, WORKLOAD="tests/examples/masked.c", EXAMPLE_FLAGS=flags)
    report = kprof_json(tmp_path / "console.log")
    assert report["named"]["unlock"]["self"] > 0.9 * report["ticks"]
    assert ("re-enabled" in " ".join(report["notes"])) == (not flags)


def test_the_gics_priorities_let_samples_see_masked_work(tmp_path):
    run_example("aarch64", tmp_path, WORKLOAD="tests/examples/masked.c",
                EXAMPLE_FLAGS="-DBY_PRIORITY")
    report = kprof_json(tmp_path / "console.log")
    assert report["named"]["culprit"]["self"] > 0.99 * report["ticks"] and not report["notes"]
    # The mask works: the 100 Hz tick came at most once.
    assert report["ticks"] > 500 and report["named"].get("tick", {"calls": 0})["calls"] <= 1


@pytest.mark.parametrize("cpu", ["amd64", "powerpc", "riscv64"])
def test_a_new_threads_function_has_no_caller(tmp_path, cpu):
    run_example(cpu, tmp_path, WORKLOAD="tests/examples/new_thread.c")
    log, gmon = tmp_path / "console.log", tmp_path / "gmon.out"
    assert callers(kprof_json(log)["named"], "entry") == {"[outside]": 1}
    folded = kprof("export", "--format", "folded", "-o", "-", log).stdout
    assert re.findall(r"^\S*entry(?= )", folded, re.M) == ["entry"]
    assert kprof("export", "--format", "gmon", "-o", gmon, log).returncode == 0
    graph = output_of(TARGETS[cpu][0] + "-gprof", "-bq", tmp_path / "kernel.elf", gmon)
    assert re.search(r" 1/1 +kprof_outside \[\d+\]\n\[\d+\].* entry \[", graph)


@pytest.mark.parametrize("cpu", TARGETS)
def test_work_in_step_with_a_periodic_tick_gets_its_true_share(tmp_path, cpu):
    run_example(cpu, tmp_path, WORKLOAD="tests/examples/lockstep.c")
    report = kprof_json(tmp_path / "console.log")
    # One sample for each of 1500 ticks. Each bound is three standard deviations.
    assert report["ticks"] == pytest.approx(1500, abs=34)
    assert report["named"]["task"]["share"] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("cpu", ["riscv64", "cortex-m3"])
def test_a_trace_without_trap_calls_leaves_a_slow_handler_out(tmp_path, cpu):
    """The board's handler gets hooks, loses its trap calls, and takes much of the time."""
    board = ROOT / "qemu/examples" / cpu / "board.c"
    rounds = 2000000 if cpu == "cortex-m3" else 20000
    text = re.sub(r"kprof_trap_\w+\(.*\);", "", board.read_text())
    (tmp_path / "board.c").write_text(re.sub(
        r"(?:KPROF_UNTRACED )?(void timer1?_interrupt.*\n\{)",
        rf'\1 for (int left = {rounds}; left; left--) __asm__ volatile("");', text))
    run_example(cpu, tmp_path, RECORD="trace", EXAMPLE_FLAGS=f"-I{board.parent}",
                BOARD=tmp_path / "board.c")
    report = kprof_json(tmp_path / "console.log")
    trap = report["named"]["[interrupt 25]" if cpu == "cortex-m3" else "[interrupt]"]
    assert trap["total"] > 0.25 * report["ticks"]
    # Ten instructions a round, each a nanosecond.
    assert report["named"]["seventy"]["total"] == pytest.approx(100 * 210000 * 10, rel=0.02)


def test_a_port_that_lacks_a_step_for_stacks_or_calls_is_told_which(tmp_path):
    board = ROOT / "qemu/examples/riscv64/board.c"
    (tmp_path / "board.c").write_text(board.read_text().replace("#if KPROF_WITH_STACKS", "#if 0"))
    said = run_example("riscv64", tmp_path, BOARD=tmp_path / "board.c",
                       EXAMPLE_FLAGS=f"-I{board.parent}")
    assert "! Stacks were on, but no sample has one" in said and "none was counted" not in said
    said = run_example("cortex-m3", tmp_path, EXAMPLE_FLAGS="-fno-profile")
    assert "Calls were on, but none was counted" in said and "Stacks were on" not in said
