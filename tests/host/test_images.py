"""Symbols, source lines, and which ELF file goes with which image."""

import re

import pytest

from dump_spec import make_dump
from harness import kprof, kprof_json, output_of, text_symbols
from synthetic import BASE, STEP, link_program

HIGH = 0xFFFFFFFF80100000


def build_id(elf):
    found = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", elf))
    return bytes.fromhex(found[1]) if found else b""


def dump_of(path, elf, offsets, start=BASE, bias=0, name=b"kernel"):
    """The nth offset gets n + 1 samples."""
    samples = [field for n, offset in enumerate(offsets) for field in (0, offset, n + 1)]
    image = (3, 0, 0, start + bias, 1 << 20, bias, name, build_id(elf))
    path.write_bytes(make_dump((1, 62, 8, 0, 1, 0, 100), image, (6, 0, *samples)))
    return path


def selves(*arguments):
    return {name: row["self"] for name, row in kprof_json(*arguments)["named"].items()}


def test_cplusplus_and_rust_names_are_demangled(tmp_path):
    elf = link_program("amd64", tmp_path / "k", [
        "_ZN3foo3barEi", "_ZN4core3ptr4read17h0123456789abcdefE", "_RNvCs1234_5krate4work"])
    assert selves(dump_of(tmp_path / "d", elf, [0, STEP, 2 * STEP]), elf) == {
        "foo::bar(int)": 1, "core::ptr::read": 2, "krate::work": 3}


def test_clones_and_labels_are_functions_but_labels_inside_one_are_not(tmp_path):
    (tmp_path / "k.s").write_text(".type f.part.0, @function\nf.part.0: nop\ninside: nop\n"
                                  ".size f.part.0, 2\nlabel: nop; nop\n")
    output_of("gcc", "-nostdlib", "-static", f"-Wl,-Ttext={BASE:x},-e0", "k.s", "-o", "k",
              cwd=tmp_path)
    elf = tmp_path / "k"
    assert selves(dump_of(tmp_path / "d", elf, [1, 3]), elf) == {"f.part.0": 1, "label": 2}


def test_a_relocated_kernel_keeps_all_64_bits(tmp_path):
    elf = link_program("amd64", tmp_path / "k", ["a", "b"], HIGH)
    report = kprof_json(dump_of(tmp_path / "d", elf, [STEP + 1, 0x9001], HIGH, 0x7000000), elf)
    assert report["named"]["b"]["address"] == hex(HIGH + STEP)
    assert report["named"][hex(HIGH + 0x9001)]["self"] == 2


INLINING = """static inline __attribute__((always_inline)) void deep(void) {
    __asm__ volatile("nop");
}
static inline __attribute__((always_inline)) void shallow(void) { deep(); }
void first(void) { __asm__ volatile("int3"); }
void second(void) { shallow(); }
"""


@pytest.mark.parametrize("flags", [["-c"], ["-nostdlib", "-static", "-Wl,-e0"]],
                         ids=["relocatable", "linked"])
def test_lines_and_inlined_frames_come_from_dwarf(tmp_path, flags):
    (tmp_path / "m.c").write_text(INLINING)
    output_of("gcc", "-O2", "-g", "-fcf-protection=none", *flags, "m.c", "-o", "m.ko", cwd=tmp_path)
    elf = tmp_path / "m.ko"
    (start, _), (second, _) = text_symbols("amd64", elf)
    dump = dump_of(tmp_path / "d", elf, [second - start], start, 0x40000000, b"m")
    assert selves(dump) == {"second": 1}
    [line] = selves("--by", "line", dump)
    assert line.endswith("m.c:2 second")
    folded = kprof("export", "--format", "folded", "--inline", "-o", "-", dump).stdout
    assert re.fullmatch(r"second;shallow\S*;deep\S* 1\n", folded)


def test_another_build_is_refused_by_name(tmp_path):
    right, wrong = (link_program("amd64", tmp_path / name, ["a"] + [name] * (name == "other"))
                    for name in ("right", "other"))
    result = kprof("report", dump_of(tmp_path / "d", right, [0]), wrong)
    assert result.returncode == 1 and result.stdout == ""
    assert f"{wrong} is not the kernel" in result.stderr and "build ID differs" in result.stderr


def test_images_are_found_by_search_path_and_a_stale_one_is_passed_over(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    right = link_program("amd64", tmp_path / "elsewhere" / "kernel.elf", ["a"])
    link_program("amd64", tmp_path / "kernel.elf", ["stale", "b"])
    dump = dump_of(tmp_path / "d", right, [0])
    alone = kprof("report", dump)
    assert "passing over" in alone.stderr and "No ELF file for kernel" in alone.stdout
    assert "0x100000" in alone.stdout and "stale" not in alone.stdout
    assert selves("--search", right.parent, dump) == {"a": 1}


def test_a_stripped_file_gives_addresses_and_says_so(tmp_path):
    elf = link_program("amd64", tmp_path / "k", ["a"], flags=["--build-id", "-s"])
    report = kprof_json(dump_of(tmp_path / "d", elf, [4]), elf)
    assert list(report["named"]) == ["0x100004"]
    assert any(f"{elf} is stripped" in note for note in report["notes"])


def test_odd_names_stay_text(tmp_path):
    elf = link_program("amd64", tmp_path / "k", ["plain"])
    name = 'a"b\\<script>;\nc\x1b[2J'
    output_of("objcopy", f"--redefine-sym=plain={name}", elf)
    dump = dump_of(tmp_path / "d", elf, [0])
    assert selves(dump, elf) == {name: 1}
    for verb in (["report"], ["report", "--by", "line"], ["diff", dump], ["annotate", name]):
        assert 'a"b\\<script>;\\x0ac\\x1b[2J' in kprof(*verb, dump, elf).stdout
