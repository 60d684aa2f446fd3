"""Which function an address is in, and what it is called, with real compilers and linkers."""

import gzip
import json

import pytest

from compiled import BASE, build
from harness import kprof, kprof_json, output_of
from readers import export, folded
from targets import TARGETS

GNU = [f"{cpu} gcc ld" for cpu in TARGETS]
LLVM = [f"{cpu} clang lld" for cpu in (*TARGETS, "riscv32", "aarch64")]
EVERY_TOOL = [*GNU, *LLVM, "amd64 gcc lld", "amd64 clang ld", "amd64 gcc gold"]
PRELUDE = "#define KEPT __attribute__((noinline, used))\nextern volatile int port;\n"
PORT = {"port.c": "volatile int port;\n"}


def body(length, value=1):
    return "{" + "".join(f"port = {value + step};" for step in range(length)) + "}\n"


def labels(*files):
    return {stack[-1]: amount for stack, amount in folded(*files).items()}


def notes(*files):
    return " ".join(kprof_json(*files)["notes"])


def compared(*files):
    result = kprof("diff", "--json", *files)
    assert result.returncode == 0, result.stderr
    return {row["name"]: (row["old"]["ticks"], row["new"]["ticks"])
            for row in json.loads(result.stdout)["functions"]}


def annotated(name, *files):
    result = kprof("annotate", name, *files)
    assert result.returncode == 0, result.stderr
    return result.stdout


def drivers(folder, tools, flags="-O1 -g", paths=("uart.c", "disk.c"), order=1):
    """The first file's poll is the smaller."""
    sources = [(path, f"{PRELUDE}static KEPT void poll(void) {body(2 + 6 * number)}"
                      f"KEPT void drive{number}(void) {{ poll(); port = 0; }}\n")
               for number, path in enumerate(paths)]
    folder.mkdir(exist_ok=True)
    return build(folder, {**dict(sources[::order]), **PORT}, tools, flags)


def polled(program, *counts):
    return program.dump({symbol.address: count for symbol, count
                         in zip(program.named("poll"), counts, strict=True)}), program.elf


@pytest.mark.parametrize("flags", ["-O1", "-O1 -g"])
@pytest.mark.parametrize("tools", EVERY_TOOL)
def test_two_statics_of_one_name_are_told_by_their_files(tmp_path, tools, flags):
    files = polled(drivers(tmp_path, tools, flags), 90, 10)
    assert labels(*files) == {"poll (uart.c)": 90, "poll (disk.c)": 10}


@pytest.mark.parametrize("arguments", [
    ["report"], ["report", "--json"], ["flame", "-o", "-"],
    *(["export", "--format", form, "-o", "-"] for form in ("dot", "callgrind", "folded"))])
def test_every_output_tells_them_apart(tmp_path, arguments):
    text = kprof(*arguments, *polled(drivers(tmp_path, GNU[0]), 90, 10)).stdout
    assert "poll (uart.c)" in text and "poll (disk.c)" in text


def test_pprof_annotate_and_the_filters_tell_them_apart(tmp_path):
    files = polled(drivers(tmp_path, GNU[0]), 90, 10)
    data = gzip.decompress(export("pprof", tmp_path / "out.pb.gz", *files).read_bytes())
    assert b"poll (uart.c)" in data and b"poll (disk.c)" in data
    assert "uart.c" not in annotated("poll (disk.c)", *files)
    assert "uart.c" in annotated("poll", *files) and "disk.c" in annotated("poll", *files)
    assert labels("--focus", "poll (disk.c)", *files) == {"poll (disk.c)": 10}


@pytest.mark.parametrize("tools", [GNU[0], LLVM[0]])
def test_files_of_one_name_are_told_by_their_folders(tmp_path, tools):
    files = polled(drivers(tmp_path, tools, paths=("uart/io.c", "disk/io.c")), 90, 10)
    assert labels(*files) == {"poll (uart/io.c)": 90, "poll (disk/io.c)": 10}


@pytest.mark.parametrize("tools, flags", [
    *((tools, "-O1 -g") for tools in (*GNU, *LLVM)), (GNU[0], "-O1"),
    *((tools, "-O1 -g -flto") for tools in (GNU[0], GNU[4], LLVM[0], LLVM[4]))])
def test_diff_follows_each_static_to_its_new_place_and_suffix(tmp_path, tools, flags):
    old = polled(drivers(tmp_path / "old", tools, flags.removesuffix(" -flto")), 90, 10)
    new = polled(drivers(tmp_path / "new", tools, flags, order=-1), 10, 90)
    assert compared(*old, *new) == {"poll (uart.c)": (90, 10), "poll (disk.c)": (10, 90)}


def test_diff_says_when_it_cannot_tell_which_static_is_which(tmp_path):
    old, new = (polled(drivers(tmp_path / name, GNU[0], "-O1", ("a/io.c", "b/io.c"), order), 90, 10)
                for name, order in (("old", 1), ("new", -1)))
    assert len(labels(*old)) == 2
    assert "Several functions are summed" in kprof("diff", *old, *new).stdout


def named_as(folder, *names, tools=GNU[0]):
    folder.mkdir(exist_ok=True)
    return build(folder, {"a.c": PRELUDE + "".join(
        f'static void f{number}(void) __asm__("{name}");\n'
        f"static KEPT void f{number}(void) {body(3, 10 * number)}"
        for number, name in enumerate(names)), **PORT}, tools)


@pytest.mark.parametrize("suffix", [
    ".isra.0", ".constprop.0", ".constprop.3.isra.1", ".part.0", ".cold", ".cold.1", ".lto_priv.0",
    ".llvm.123456789", ".__uniq.1234", ".specialized.1", ".1"])
def test_diff_matches_a_function_whatever_its_suffix(tmp_path, suffix):
    old, new = named_as(tmp_path / "old", "copy"), named_as(tmp_path / "new", "copy" + suffix)
    assert compared(old.dump({"copy": 5}), old.elf, new.dump({"copy" + suffix: 7}), new.elf) \
        == {"copy": (5, 7)}


def test_diff_sums_a_function_with_its_parts(tmp_path):
    old, new = named_as(tmp_path / "old", "copy"), named_as(tmp_path / "new", "copy", "copy.cold")
    assert compared(old.dump({"copy": 9}), old.elf,
                    new.dump({"copy": 7, "copy.cold": 2}), new.elf) \
        == {"copy": (9, 9)}


@pytest.mark.parametrize("flags", ["-O1", "-O1 -g"])
@pytest.mark.parametrize("tools", EVERY_TOOL)
def test_a_function_is_preferred_to_its_weak_aliases_and_to_markers(tmp_path, tools, flags):
    source = f"{PRELUDE}KEPT void unhandled(void) {body(3)}" + "".join(
        f'void {name}(void) __attribute__((weak, alias("unhandled")));\n'
        for name in ("ADC_IRQHandler", "ZZZ_IRQHandler"))
    script = f"SECTIONS {{ . = {BASE}; .text : {{ _stext = .; a_marker = .; *(.text*) }} }}"
    program = build(tmp_path, {"a.c": source, **PORT}, tools, flags, script=script)
    assert program.at("a_marker") == program.at("unhandled")
    files = program.dump({"unhandled": 4}), program.elf
    assert labels(*files) == {"unhandled": 4} and "Cannot tell" not in notes(*files)
    for name in ("unhandled", "ADC_IRQHandler", "a_marker"):
        assert "unhandled" in annotated(name, *files)


@pytest.mark.parametrize("flags", ["-O1", "-O1 -g"])
@pytest.mark.parametrize("tools", [*LLVM, "amd64 gcc gold"])
def test_folded_functions_are_all_named(tmp_path, tools, flags):
    program = build(tmp_path, {f"{name}.c": f"{PRELUDE}KEPT void {name}(void) {body(3)}"
                               for name in ("audio_fill", "video_fill")} | PORT,
                    tools, flags + " -ffunction-sections", "--icf=all")
    assert program.at("audio_fill") == program.at("video_fill")
    files = program.dump({"audio_fill": 4}), program.elf
    assert "Cannot tell which ran: audio_fill or video_fill" in notes(*files)
    assert "_fill" in annotated("video_fill", *files)
    [row] = kprof_json(*files)["functions"]
    assert "video_fill" in json.dumps(row["may_be"])


@pytest.mark.parametrize("tools", [GNU[0], GNU[4], LLVM[0], LLVM[4]])
def test_functions_in_overlays_are_all_named(tmp_path, tools):
    source = PRELUDE + "".join(
        f'KEPT __attribute__((section(".{name}"))) void {name}(void) {body(length)}'
        for name, length in (("decode", 3), ("encode", 6)))
    script = (f"SECTIONS {{ . = {BASE}; .text : {{ *(.text*) }} OVERLAY {2 * BASE} : AT({3 * BASE})"
              " { .one { *(.decode) } .two { *(.encode) } } }")
    program = build(tmp_path, {"a.c": source, **PORT}, tools, script=script)
    files = program.dump({"decode": 4}), program.elf
    [label] = labels(*files)
    assert set(label.split(" or ")) == {"decode", "encode"} and "overlays" in notes(*files)


ASSEMBLY = """
.text
.globl entry
entry: nop; nop; nop; nop
local_label: nop; nop; nop; nop
.balign 4
.long 0x12345678
nop; nop; nop; nop
.section .boot, "ax"
boot: nop; nop; nop; nop
.section .ram, "aw"
.long 1
.type in_ram, %function
in_ram: nop; nop; nop; nop
.size in_ram, . - in_ram
"""


def assembled(folder, tools):
    script = (f"SECTIONS {{ . = {BASE}; .text : {{ *(.text*) }} . = {2 * BASE}; "
              f".boot : {{ *(.boot) }} . = {3 * BASE}; .ram : {{ *(.ram) }} }}")
    return build(folder, {"a.s": ASSEMBLY.replace(";", "\n")}, tools, "", script=script)


@pytest.mark.parametrize("tools", [*GNU, *LLVM])
def test_labels_and_code_in_any_section_have_names(tmp_path, tools):
    """On Arm and RISC-V, the word in the code makes mapping symbols, which are no functions."""
    program = assembled(tmp_path, tools)
    nop = (program.at("local_label") - program.at("entry")) // 4
    files = program.dump({program.at("entry") + nop: 1, program.at("local_label") + 6 * nop + 4: 2,
                          program.at("boot") + nop: 3, program.at("in_ram") + nop: 4}), program.elf
    assert labels(*files) == {"entry": 1, "local_label": 2, "boot": 3, "in_ram": 4}
    assert "nop" in annotated("in_ram", *files)


def to_gmon(program, samples, *records):
    gmon = program.elf.with_name("gmon.out")
    result = kprof("export", "--format", "gmon", "-o", gmon, program.dump(samples, *records),
                   program.elf)
    assert result.returncode == 0, result.stderr
    return gmon, result.stderr


@pytest.mark.parametrize("tools", GNU)
@pytest.mark.parametrize("name", ["copy", "copy.isra.0", "copy.part.0", "copy.cold",
                                  "copy.lto_priv.0", "copy.llvm.123"])
def test_a_gmon_export_warns_of_just_what_gprof_bills_to_a_neighbour(tmp_path, tools, name):
    program = named_as(tmp_path, "before", name, "after", tools=tools)
    gmon, warning = to_gmon(program, {program.at(name) + 4: 700, program.at("before") + 4: 300})
    is_misbilled = program.gprof(gmon) != {name: 700, "before": 300}
    assert is_misbilled == (name != "copy")
    assert (f"will not know {name} " in warning and "700 samples" in warning) == is_misbilled


def test_the_cure_that_the_warning_names_works(tmp_path):
    program = named_as(tmp_path, "before", "copy.isra.0", "after")
    gmon, warning = to_gmon(program, {program.at("copy.isra.0") + 4: 700})
    (tmp_path / "symbols").write_text(output_of("nm", "-n", program.elf))
    assert "nm -n" in warning
    assert program.gprof(gmon, "-S", tmp_path / "symbols") == {"copy.isra.0": 700}


def test_a_gmon_export_warns_of_code_in_data(tmp_path):
    program = assembled(tmp_path, GNU[0])
    gmon, warning = to_gmon(program, {"in_ram": 400, "entry": 100})
    assert "in_ram" not in program.gprof(gmon) and program.gprof(gmon)["entry"] == 100
    assert "will not know in_ram as" in warning
