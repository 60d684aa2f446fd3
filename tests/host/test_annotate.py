"""annotate's listing: every CPU's instructions, the data between them, and where they lead."""

import os
import re
import shutil
from dataclasses import dataclass

import pytest

from assembled import BASE, SETS, THUMB, Program, assemble
from harness import kprof, output_of

GNU = {"amd64": "x86_64-linux-gnu", "i386": "i686-linux-gnu", "powerpc": "powerpc-linux-gnu",
       "riscv64": "riscv64-linux-gnu", "riscv32": "riscv64-linux-gnu", "cortex-m": "arm-none-eabi",
       "thumb": "arm-none-eabi", "a32": "arm-none-eabi"}
# "gnu" and "llvm" are the objdump that is installed. With neither, Capstone decodes.
READERS = [(name, tools) for name in SETS for tools in ("gnu", "llvm", "none")
           if (tools != "gnu" or name in GNU) and (tools != "none" or "riscv" not in name)]
SWITCH = "\n".join([
    "__attribute__((noinline)) int leaf(volatile int x) { return x; }",
    "int work(int x, int y) { for (;;) switch (leaf(x++)) {",
    *(f"case {n}: y = leaf(y * {0x12345671 + 2 * n}) + {n}; break;" for n in range(8)),
    "default: return y; } }", ""])


@dataclass
class Row:
    samples: int
    text: str

    @property
    def name(self):
        return (re.findall(r" <(.*)>$", self.text) or [None])[0]


def objdump_of(instruction_set):
    return f"{GNU[instruction_set]}-objdump" if instruction_set in GNU else "llvm-objdump"


def having(folder, instruction_set, tools):
    """An environment in which only that objdump is installed."""
    (folder / tools).mkdir(exist_ok=True)
    name = {"gnu": objdump_of(instruction_set), "llvm": "llvm-objdump"}.get(tools)
    if name and not (folder / tools / name).exists():
        (folder / tools / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder / tools)}


def annotate(name, *files, **options):
    """The rows by address, and all of the text."""
    result = kprof("annotate", name, *files, **options)
    assert result.returncode == 0, result.stderr
    rows = re.findall(r"^(?: +\d+\.\d\d +(\d+))?[ \d]*  ([0-9a-f]+):  (.*)$",
                      result.stdout.partition("instruction\n")[2], re.M)
    return {int(at, 16): Row(int(count or 0), text) for count, at, text in rows}, result.stdout


def judged(objdump, elf, start):
    """The text at each address from there on, by a run of objdump that finds the modes itself."""
    listing = output_of(objdump, "-dz", "--no-show-raw-insn", f"--start-address={start}", elf)
    rows = re.findall(r"^ *([0-9a-f]+):\s+(?:(?:\w\w\s)+\s*(?=\.))?(.*)$", listing, re.M)
    return {int(at, 16): " ".join(text.split()) for at, text in rows}


def sampled(program, *labels):
    return program.dump(*((6, 0, 0, program.offset(label), 7) for label in labels))


def compiled(folder, compiler, system):
    (folder / "work.c").write_text(SWITCH)
    elf = folder / "kernel.elf"
    output_of(*compiler, "-ffreestanding", "-fno-pie", "-c", "work.c", cwd=folder)
    output_of("ld.lld", f"-Ttext={BASE:x}", "-ework", "--defsym=the_end=0x20000", "work.o",
              "-o", elf, cwd=folder)
    rows = (line.split() for line in output_of("llvm-nm", elf).splitlines())
    return Program(elf, system, {row[2]: int(row[0], 16) for row in rows if len(row) == 3})


@pytest.mark.parametrize("instruction_set, tools", READERS)
def test_compiled_code_reads_as_objdump_has_it_and_keeps_every_sample(tmp_path, instruction_set,
                                                                      tools):
    target, _, system = SETS[instruction_set]
    program = compiled(tmp_path, ["clang", "-O2", *f"--target={target}".split()], system)
    objdump = "llvm-objdump" if tools == "llvm" else objdump_of(instruction_set)
    code = {at: text for at, text in judged(objdump, program.elf, program.labels["work"]).items()
            if text[0] != "."}
    files = program.dump(*((6, 0, 0, at - BASE, at - BASE + 1) for at in code))
    rows, text = annotate("work", *files, env=having(tmp_path, instruction_set, tools))
    assert len(code) > 40 and "objdump" not in text.replace(str(tmp_path), "")
    assert {at: row.samples for at, row in rows.items() if row.text[0] != "."} == {
        at: at - BASE + 1 for at in code}
    assert sum(row.name == "leaf" for row in rows.values()) >= 2
    for at, expected in code.items():
        if tools != "none":  # Capstone has spellings of its own
            assert rows[at].text.partition(" <")[0] == expected.partition(" <")[0]
        if branch := re.fullmatch(r"(?!adr)\S+ [^#@]*\b(?:0x)?(1\w{4}) <.*", expected):
            offset = int(branch[1], 16) - program.labels["work"]
            assert rows[at].name == ("leaf" if offset < 0 else f"work+{offset:#x}")


@pytest.mark.parametrize("instruction_set, tools", READERS)
def test_calls_and_branches_name_their_targets(tmp_path, instruction_set, tools):
    program = assemble(tmp_path, instruction_set, {
        "_Z4leafi": "nop; inside: {ret}",
        "work": "nop; again: {call} _Z4leafi; loop: {branch} again; tail: {jump} inside; {icall}"})
    rows, _ = annotate("work", *sampled(program, "work"),
                       env=having(tmp_path, instruction_set, tools))
    labels = program.labels
    assert [row.name for row in rows.values() if row.name] == [
        "leaf(int)", f"work+{labels['again'] - labels['work']:#x}",
        f"leaf(int)+{labels['inside'] - BASE:#x}"]


@pytest.mark.parametrize("instruction_set, tools", [
    pair for pair in READERS if pair[0] in ("cortex-m", "thumb", "a32", "aarch64")])
def test_a_literal_pool_is_data_and_the_code_after_it_is_code(tmp_path, instruction_set, tools):
    pointer = ".quad" if instruction_set == "aarch64" else ".word"
    program = assemble(tmp_path, instruction_set, {
        "first": "nop; nop; nop; nop", "leaf": "{ret}; nop; nop; nop",
        "work": f"{{jump}} on; .balign 8; pool: {pointer} leaf; .word 0xf000e92d; .short 0x4770;"
                ".byte 1, 2; on: {call} leaf; {ret}"})
    rows, _ = annotate("work", *sampled(program, "on"),
                       env=having(tmp_path, instruction_set, tools))
    value = program.labels["leaf"] + (instruction_set in ("cortex-m", "thumb"))
    assert [row.text for row in rows.values() if row.text[0] == "."] == [
        f"{pointer} 0x{value:0{2 * program.system[1]}x} <leaf>", ".word 0xf000e92d",
        ".word 0x02014770"]
    assert (rows[program.labels["on"]].samples, rows[program.labels["on"]].name) == (7, "leaf")


def test_data_in_riscv_code_is_data(tmp_path):
    (tmp_path / "a.s").write_text(
        ".text; .type work, %function; work: j on; .short 0x1237; .word 0x00000073; on: wfi; ret;"
        ".size work, . - work; the_end: nop\n")
    output_of("riscv64-linux-gnu-as", "-march=rv32imac", "a.s", "-o", "a.o", cwd=tmp_path)
    output_of("riscv64-linux-gnu-ld", "-melf32lriscv", f"-Ttext={BASE:x}", f"-e{BASE}", "a.o",
              cwd=tmp_path)
    program = Program(tmp_path / "a.out", SETS["riscv32"][2], {"work": BASE, "the_end": BASE + 14})
    rows, _ = annotate("work", *sampled(program, "work"))
    assert [row.text for row in rows.values()] == [
        "j 10008 <work+0x8>", ".short 0x1237", ".word 0x00000073", "wfi", "ret"]


@pytest.mark.parametrize("jump, entry", [
    ("tbb [pc, r0]", ".byte"), ("tbh [pc, r0, lsl #1]", ".short"),
    ("bl __gnu_thumb1_case_uqi", ".byte"), ("bl __gnu_thumb1_case_sqi", ".byte"),
    ("bl __gnu_thumb1_case_uhi", ".short"), ("bl __gnu_thumb1_case_shi", ".short")])
def test_each_entry_of_a_jump_table_names_its_case(tmp_path, jump, entry):
    cases = ["two", "one", "back" if "case_s" in jump else "two"]
    table = "; ".join(f"{entry} ({case} - table) / 2" for case in cases)
    program = assemble(tmp_path, "cortex-m", {
        **{f"__gnu_thumb1_case_{kind}": "{ret}" for kind in ("uqi", "sqi", "uhi", "shi")},
        "work": f"nop; back: {jump}; table: {table}; .balign 2, 0; one: nop; two: {{ret}}"})
    rows, _ = annotate("work", *sampled(program, "work"))
    assert [row.name for row in rows.values() if row.text.startswith(entry) and row.name] == [
        f"work+{program.labels[case] - program.labels['work']:#x}" for case in cases]


def test_a_number_that_only_falls_within_a_function_gets_no_name(tmp_path):
    program = assemble(tmp_path, "cortex-m", {
        "leaf": "nop; nop; nop; {ret}", "work": f"nop; {{ret}}; .word {BASE + 3}, {BASE}, leaf"})
    rows, _ = annotate("work", *sampled(program, "work"))
    assert [row.name for row in rows.values()][2:] == [None, None, "leaf"]


@pytest.mark.parametrize("tools", ["gnu", "llvm", "none"])
@pytest.mark.parametrize("is_stripped", [False, True])
def test_one_function_may_change_from_a32_to_thumb(tmp_path, tools, is_stripped):
    program = assemble(tmp_path, "a32", {"work": f"mul r0, r1, r2; {THUMB}; cbz r0, out; sev;"
                                                 "out: bx lr; nop; .arm; clz r0, r1"})
    files = [*sampled(program, "work")]
    if is_stripped:
        output_of("llvm-objcopy", "--only-keep-debug", program.elf, tmp_path / "kernel.debug")
        output_of("llvm-objcopy", "--strip-all", "--add-gnu-debuglink=kernel.debug", program.elf,
                  cwd=tmp_path)
    rows, _ = annotate("work", *files, env=having(tmp_path, "a32", tools))
    assert [row.text.split()[0] for row in rows.values()] == [
        "mul", "cbz", "sev", "bx", "nop", "clz"]


@pytest.mark.parametrize("instruction_set, mnemonic, operands", [
    ("amd64", "rdpid", "%rax"), ("cortex-m", "tt", "r0, r1"), ("thumb", "cps", "#19"),
    ("aarch64", "casal", "w0, w1, [x2]"), ("riscv32", "amoadd.w", "a0, a1, (a2)")])
def test_objdump_reads_what_capstone_4_cannot(tmp_path, instruction_set, mnemonic, operands):
    program = assemble(tmp_path, instruction_set, {"work": f"{mnemonic} {operands}; {{ret}}"})
    rows, _ = annotate("work", *sampled(program, "work"))
    assert len(rows) == 2 and rows[BASE].text.split()[0] == mnemonic


@pytest.mark.parametrize("tools", ["gnu", "llvm"])
def test_an_instruction_that_objdump_does_not_know_costs_no_other(tmp_path, tools):
    program = assemble(tmp_path, "cortex-m", {"work": ".inst.w 0xffffffff; next: sev; {ret}"})
    rows, _ = annotate("work", *sampled(program, "next"), env=having(tmp_path, "cortex-m", tools))
    assert list(rows) == [BASE, BASE + 4, BASE + 6] and rows[BASE + 4] == Row(7, "sev")


@pytest.mark.parametrize("instruction_set", SETS)
def test_a_relocatable_module_names_what_its_loader_will_fill_in(tmp_path, instruction_set):
    program = assemble(tmp_path, instruction_set, {
        "own": "{ret}", "work": ".weak printk; {call} own; {call} printk; {jump} printk"})
    image = (3, 1, 0, 4 * BASE, program.offset("the_end"), 4 * BASE, b"extra", b"")
    dump, _ = program.dump(image, (6, 0, 1, program.offset("work"), 7))
    rows, _ = annotate("work", dump, shutil.copy(tmp_path / "kernel.o", tmp_path / "extra.ko"))
    assert [row.name for row in rows.values() if row.name and "auipc" not in row.text] == [
        "own", "printk", "printk"]


@pytest.mark.parametrize("chosen, advice", [
    ({}, "Install binutils-riscv64-linux-gnu or llvm, or set OBJDUMP"),
    ({"OBJDUMP": "/absent"}, "OBJDUMP is /absent, which cannot be run"),
    ({"OBJDUMP": shutil.which("arm-none-eabi-objdump")}, "cannot disassemble this file"),
    ({"OBJDUMP": ""}, "OBJDUMP is empty")])
def test_without_a_disassembler_it_says_so_and_still_counts(tmp_path, chosen, advice):
    program = assemble(tmp_path, "riscv64", {"leaf": "ret", "work": "jal leaf; last: ret"})
    rows, text = annotate("work", *sampled(program, "last"),
                          env={**having(tmp_path, "riscv64", "none"), **chosen})
    assert advice in text and "shown as bytes" in text
    assert [(row.samples, row.name) for row in rows.values()] == [(0, "leaf"), (7, None)]


@pytest.mark.parametrize("name", ["@kernel", "-kernel", "a b;$(c)"])
def test_objdump_may_be_chosen_and_takes_any_file_name_as_one(tmp_path, name):
    program = assemble(tmp_path, "riscv64", {"work": "wfi"})
    dump, _ = sampled(program, "work")
    os.rename(program.elf, tmp_path / name)
    rows, _ = annotate("work", dump, "--", name, cwd=tmp_path,
                       env={"PATH": "", "OBJDUMP": shutil.which("riscv64-linux-gnu-objdump")})
    assert rows == {BASE: Row(7, "wfi")}


def test_a_file_of_debugging_data_alone_is_said_to_hold_no_code(tmp_path):
    program = assemble(tmp_path, "amd64", {"work": "{ret}"})
    output_of("llvm-objcopy", "--only-keep-debug", program.elf)
    rows, text = annotate("work", *sampled(program, "work"))
    assert not rows and "holds none of its code" in text
