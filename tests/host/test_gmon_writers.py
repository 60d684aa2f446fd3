"""gmon.out as each version of OpenOCD, NuttX and glibc fills it. The samples' PCs are known."""

import struct
from collections import Counter

import pytest

from assembled import assemble
from dump_spec import make_dump
from harness import kprof, kprof_json, output_of
from readers import folded
from synthetic import BASE, STEP, link_program

FUNCTIONS = {"first": "nop; nop; nop; {ret}", "unused": "nop; nop; nop; {ret}",
             "idle": "{jump} idle", "last": "nop; nop; nop; {ret}"}


def histogram(low, high, bins, rate, order="<", word="I"):
    """The counts are little-endian in any case."""
    return (struct.pack(f"{order}B2{word}2I15sc", 0, low, high, len(bins), rate, b"seconds", b"s")
            + struct.pack(f"<{len(bins)}H", *(min(count, 65535) for count in bins)))


def gmon(*histograms, order="<"):
    return struct.pack(f"{order}4sI12x", b"gmon", 1) + b"".join(histograms)


def binned(samples, count, index):
    bins = [0] * count
    for pc, amount in samples.items():
        bins[index(pc)] += amount
    return bins


def openocd_0_7(samples, order="<"):
    low, high = min(samples), max(samples)
    count = min(high - low + 1, 16384)
    bins = binned(samples, count, lambda pc: (pc - low) * (count - 1) // (high - low))
    return gmon(histogram(low, high, bins, 100))


def openocd_0_12(samples, order="<", rate=1000):
    low, high = min(samples), max(samples) + 1
    count = min((high - low) // 2, 131072)
    bins = binned(samples, count, lambda pc: (pc - low) * count // (high - low))
    return gmon(histogram(low, high, bins, rate, order), order=order)


def openocd_on_windows(samples, order="<"):
    return openocd_0_12(samples, order).replace(b"\n", b"\r\n")


def openocd_after_0_12(samples, order="<"):
    return gmon(*(histogram(pc, (pc + 2) % 2**32, [count], 1000, order)
                  for pc, count in sorted(samples.items())), order=order)


def save(folder, data):
    (folder / "gmon.out").write_bytes(data)
    return folder / "gmon.out"


def shares(*files):
    return {stack[-1]: amount for stack, amount in folded(*files).items()}


def notes(*files):
    return " ".join(kprof_json(*files)["notes"])


def link_apart(folder, target, near, far, text=""):
    """Two functions of 64 bytes, and what `text` puts after the first."""
    body = ".type {0}, %function; {0}: .rept 16; nop; .balign 4; .endr; .size {0}, 64\n"
    (folder / "far.s").write_text(".text\n" + body.format("near") + text
                                  + '\n.section .far, "ax"\n' + body.format("far"))
    output_of("clang", "-c", f"--target={target}", "far.s", cwd=folder)
    output_of("ld.lld", "-N", f"-Ttext={near:x}", f"--section-start=.far={far:x}", f"-e{near}",
              "far.o", "-o", "far.elf", cwd=folder)
    return folder / "far.elf"


@pytest.mark.parametrize("cpu", ["cortex-m", "a32", "riscv32", "riscv64", "aarch64"])
def test_every_version_of_openocd_gives_each_function_its_samples(tmp_path, cpu):
    program = assemble(tmp_path, cpu, FUNCTIONS)
    at = program.labels
    samples = {at["first"]: 10, at["idle"]: 900, at["last"] + 4: 0x0a0d}
    for write in openocd_0_7, openocd_0_12, openocd_on_windows, openocd_after_0_12:
        path = save(tmp_path, write(samples))
        assert shares(path, program.elf) == {"first": 10, "idle": 900, "last": 0x0a0d}, write


@pytest.mark.parametrize("write", [openocd_0_7, openocd_0_12, openocd_after_0_12])
def test_openocds_counts_are_little_endian_on_a_big_endian_target(tmp_path, write):
    elf = link_apart(tmp_path, "armebv7r-none-eabi", 0x1000, 0x1100)
    path = save(tmp_path, write({0x1000: 3, 0x1010: 700, 0x1120: 9}, ">"))
    assert shares(path, elf) == {"near": 703, "far": 9}
    assert ("look little-endian" in notes(path, elf)) == (write is openocd_after_0_12)


def test_the_upper_half_of_an_address_comes_from_the_elf_file(tmp_path):
    elf = link_apart(tmp_path, "aarch64-none-elf", 0xffffff8000080000, 0xffffff8000081000)
    path = save(tmp_path, openocd_0_12({0x80008: 5, 0x81008: 7}))
    assert shares(path, elf) == {"near": 5, "far": 7}
    elsewhere = save(tmp_path, openocd_0_12({0x90008: 5, 0x91008: 7}))
    assert kprof("report", elsewhere, elf).returncode == 1


@pytest.mark.parametrize("far", [0x20000000, 0x90000000])
def test_a_wide_bin_goes_to_its_one_function_in_every_verb(tmp_path, far):
    elf = link_apart(tmp_path, "thumbv7m-none-eabi", 0x8000000, far, ".fill 100, 4, 7")
    path = save(tmp_path, openocd_0_12({0x8000028: 800, far + 40: 200}))
    assert shares(path, elf) == {"near": 800, "far": 200}
    assert "bytes wide, so they do not tell lines" in notes(path, elf)
    for verb in ["merge"], ["export", "--format", "gmon"]:
        assert kprof(*verb, "-o", tmp_path / verb[0], path, elf).returncode == 0
        assert shares(tmp_path / verb[0], elf) == {"near": 800, "far": 200}


def test_a_shared_bin_gives_nothing_to_data_or_gaps(tmp_path):
    elf = link_apart(tmp_path, "thumbv7m-none-eabi", 0x1000, 0x1400, ".fill 8, 4, 7")
    assert shares(save(tmp_path, gmon(histogram(0xf00, 0x1500, [100], 1000))), elf) == {
        "near": 50, "far": 50}


def test_what_openocd_cannot_tell_is_said(tmp_path):
    program = assemble(tmp_path, "cortex-m", FUNCTIONS)
    samples = {program.labels["first"]: 5, program.labels["idle"]: 65534}

    def said(data):
        return notes(save(tmp_path, data), program.elf)
    assert "65535" not in said(openocd_0_12(samples)) and "Hz" not in said(openocd_0_12(samples))
    assert "states 100 Hz whatever the rate was" in said(openocd_0_12(samples, rate=100))
    samples[program.labels["idle"]] = 70000
    assert "1 of the gmon.out's bins stopped at 65535" in said(openocd_0_12(samples))
    path = save(tmp_path, openocd_0_12(samples, rate=2**31))
    assert "2147483648" not in kprof("report", path, program.elf).stdout


def test_a_sample_of_a_halted_core_spoils_no_other(tmp_path):
    program = assemble(tmp_path, "cortex-m", FUNCTIONS)
    path = save(tmp_path, openocd_after_0_12({program.labels["idle"]: 9, 0xffffffff: 0}))
    assert shares(path, program.elf) == {"idle": 9}


@pytest.mark.parametrize("arch, word", [("i386", "I"), ("amd64", "Q")])
def test_nuttx_leaves_junk_where_freebsd_states_its_counters_width(tmp_path, arch, word):
    elf = link_program(arch, tmp_path / "program", ["a", "b"])

    def bsd(spare, counts):
        header = f"<2{word}3I3i"
        return save(tmp_path, struct.pack(header, BASE, BASE + 2 * STEP, struct.calcsize(header)
                                          + len(counts), 0x51879, 100, *spare) + counts)
    counts = struct.pack("<16H", *[1] * 8, *[2] * 8)
    for spare in (32, 0, 0), (64, 0, 0), (-32, 0, 0), (-64, 0x20001000, 0), (7, 7, 7):
        assert shares(bsd(spare, counts), elf) == {"a": 8, "b": 16}
    assert shares(bsd((-64, 0, 0), struct.pack("<4q", 70000, 0, -1, 5)), elf) == {
        "a": 70000, "b": 5}


def test_glibcs_bins_follow_profils_scale_and_not_its_padded_buffer(tmp_path):
    names = [f"f{index}" for index in range(4100)]
    elf = link_program("amd64", tmp_path / "program", names)
    span = STEP * len(names) + 4
    count = (span // 2 + 7) // 8 * 4
    scale = 2 * count * 65536 // span
    samples = Counter({BASE + STEP * 4000 + 4: 50})
    bins = binned(samples, count, lambda pc: (pc - BASE) // 2 * scale // 65536)
    path = save(tmp_path, gmon(histogram(BASE, BASE + span, bins, 100, word="Q")))
    assert scale == 32770 and shares(path, elf) == {"f4000": 50}


def test_samples_that_functions_share_are_noted_and_others_are_not(tmp_path):
    elf = link_apart(tmp_path, "thumbv7m-none-eabi", 0x1000, 0x1400)
    wide = save(tmp_path, gmon(histogram(0x1000, 0x1800, [100], 1000)))
    assert "100 samples are in bins that hold several functions" in notes(wide, elf)
    narrow = save(tmp_path, gmon(histogram(0x1000, 0x1800, [60, 40], 1000)))
    assert "several functions" not in notes(narrow, elf)


@pytest.mark.parametrize("cpu", ["cortex-m", "amd64", "powerpc", "riscv64"])
def test_a_slot_of_a_small_kernel_is_noted_likewise(tmp_path, cpu):
    program = assemble(tmp_path, cpu, FUNCTIONS)
    dump = tmp_path / "dump"
    dump.write_bytes(make_dump((1, *program.system, 1, 0, 100, 0, 0, 64),
                               (3, 0, 0, program.labels["first"], 64, 0, b"kernel", b""),
                               (6, 0, 0, 0, 30)))
    assert "30 samples are in bins that hold several functions" in notes(dump, program.elf)
