"""`kprof record` as a command: its options, how a run may end, and what it refuses."""

import os
import pty
import re
import shutil
import signal
import subprocess
import time

import pytest

from guests import ICOUNT, build, spun
from harness import KPROF, kprof, kprof_json, output_of
from readers import export
from recorded import confuses_cpus_under_icount


@pytest.fixture
def guest(tmp_path):
    """It halts for ever after its work."""
    return build(tmp_path, "riscv64", "calls")


WHOLE = {"calls;small;work": spun(10, 21), "calls;large;work": spun(100, 10),
         "calls;recurse;recurse;recurse;recurse": spun(7)}


@pytest.mark.parametrize("flat", ["", "--flat"])
@pytest.mark.parametrize("cpu", ["amd64", "powerpc", "cortex-m"])
def test_from_and_until_bound_it_to_the_instruction(tmp_path, cpu, flat):
    guest = build(tmp_path, cpu, "calls")
    rows = kprof_json(*guest.record(f"--from begin --until recurse {flat}").files)["named"]
    assert rows["spin"]["self"] == spun(10, 20) + spun(100, 10) and "recurse" not in rows
    assert rows["begin"]["calls"] == (0 if flat else 1)
    rows = kprof_json(*guest.record(f"--from work --until work {flat}").files)["named"]
    assert rows["spin"]["self"] == spun(10)


@pytest.mark.parametrize("flat", ["", "--flat"])
def test_a_bound_may_be_a_label_within_straight_code(tmp_path, flat):
    guest = build(tmp_path, "riscv64", "traps")
    [start] = re.findall(r"(\w+) T fault", output_of("llvm-nm", guest.elf))
    output_of("llvm-objcopy", *(
        f"--add-symbol={name}=.text:{int(start, 16) - (1 << 31) + offset},local"
        for name, offset in (("second", 4), ("third", 8))), guest.elf)
    assert kprof_json(*guest.record(f"--from second --until third {flat}").files)["ticks"] == 1


def start(guest, *options, qemu=ICOUNT, **more):
    """Returns once the guest has had time for its work, which QEMU's log shows."""
    log = guest.elf.with_name("log")
    process = subprocess.Popen(
        [KPROF, "record", "-o", guest.dump, "--seconds", "100", *options, "--",
         *guest.qemu(f"{qemu} -d in_asm -D {log}")], start_new_session=True, **more)
    while not log.exists() or "IN: halt" not in log.read_text():
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_the_profile_survives_a_signal(guest, send, number):
    with start(guest, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        send(process.pid, number)
    assert process.returncode == 0 and guest.spins() == WHOLE


def test_the_profile_survives_even_the_killing_of_qemu(guest, tmp_path):
    with start(guest, qemu=f"-pidfile {tmp_path / 'pid'}") as process:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert process.returncode == 0 and guest.spins() == WHOLE


def test_the_console_is_the_users_and_ctrl_a_x_ends_the_run(guest):
    user, terminal = pty.openpty()
    with start(guest, qemu="-serial mon:stdio", stdin=terminal, stdout=terminal) as process:
        os.write(user, b"\x01x")
        assert b"QEMU: Terminated" in os.read(user, 1000)
    assert process.returncode == 0 and guest.spins() == WHOLE


def test_seconds_end_a_guest_that_hangs(guest):
    result = guest.run("--seconds 2")
    assert result.returncode == 0 and guest.spins() == WHOLE


@pytest.mark.parametrize("cpu, flags", [("i386", "-no-reboot"), ("cortex-m", "")])
@pytest.mark.parametrize("flat", ["", "--flat"])
def test_the_profile_survives_a_triple_fault_and_a_lockup(tmp_path, cpu, flags, flat):
    guest = build(tmp_path, cpu, "crash").record(flat, f"{ICOUNT} {flags}")
    assert kprof_json(*guest.files)["named"]["spin"]["self"] == spun(10)


def test_a_guest_that_reboots_begins_its_stack_anew(tmp_path):
    guest = build(tmp_path, "i386", "crash").record("--from small --until small")
    assert guest.spins() == {"crash;small;work": spun(10)}
    assert not [stack for stack in guest.stacks() if "btrap" in stack or "bintr" in stack]


@pytest.mark.parametrize("timing", [ICOUNT, "-accel tcg,thread=multi"])
@pytest.mark.parametrize("flat", ["", "--flat"])
@pytest.mark.parametrize("cpu", ["riscv32", "riscv64", "aarch64", "thumb"])
def test_each_cpu_has_its_own_exact_counts(tmp_path, cpu, timing, flat):
    guest, options = build(tmp_path, cpu, None), (f"--until done {flat}", f"-smp 3 {timing}")
    if timing == ICOUNT and confuses_cpus_under_icount():
        assert "which CPU runs" in guest.run(*options).stderr and not guest.dump.exists()
        return
    guest.record(*options)
    rows = kprof_json("--by", "cpu", "--focus", "^spin$", *guest.files)["named"]
    assert {name: row["self"] for name, row in rows.items()} == {
        str(number): spun(10, 20000 * (number + 1)) for number in range(3)}


@pytest.mark.parametrize("flat", ["", "--flat"])
@pytest.mark.parametrize("cpu", ["i386", "amd64", "riscv64", "cortex-m"])
def test_an_instruction_that_crosses_a_page_counts_once_and_is_no_trap(tmp_path, cpu, flat):
    stacks = build(tmp_path, cpu, "pages").record(f"--until done {flat}").stacks()
    assert {stack: amount for stack, amount in stacks.items() if "straddle" in stack} == {
        "straddle" if flat else "pages;straddle": 5 * 40}


def test_a_kernel_that_copies_frames_is_followed_and_its_ties_are_told(tmp_path):
    guest = build(tmp_path, "amd64", "preemption", "-DCOPIES_FRAMES").record()
    spins = guest.spins()
    assert set(spins) == {"alpha;work", "beta;work"} and sum(spins.values()) == spun(3000, 800)
    assert "several threads were waiting" in " ".join(kprof_json(*guest.files)["notes"])


def test_too_many_stacks_are_cut_and_no_instruction_or_call_is_lost(tmp_path):
    guest = build(tmp_path, "riscv64", "too_many")
    flat = kprof_json("--top", 9, *guest.record("--until done --flat").files)
    report = kprof_json(*guest.record().files)
    assert report["ticks"] == flat["ticks"] and "cut short" in report["notes"][0]
    assert "more stacks than" in " ".join(report["notes"])
    assert report["named"]["branch"]["recursive_calls"] == 2**20 - 2
    assert report["named"]["spin"]["self"] == spun(10, 2)


def test_every_verb_and_export_takes_the_dump(guest, tmp_path):
    files = guest.record().files
    assert re.search("not time.*halted", kprof("report", *files).stdout)
    assert "instructions" in kprof("info", *files).stdout
    assert re.search(rf" {10 * 21 + 100 * 10 + 7} .*: +nop",
                     kprof("annotate", "spin", *files).stdout)
    assert kprof("diff", "--fail-above", 0, files[0], *files).returncode == 0
    assert kprof("merge", "-o", tmp_path / "sum", files[0], files[0]).returncode == 0
    once, twice = kprof_json(*files), kprof_json(tmp_path / "sum", guest.elf)
    assert (twice["ticks"], twice["returns"]) == (2 * once["ticks"], 2 * once["returns"])
    assert "spin" in kprof("flame", "-o", "-", *files).stdout
    for form in "folded", "callgrind", "pprof", "dot", "gmon":
        assert export(form, tmp_path / form, *files).stat().st_size


def test_the_dump_is_bound_to_its_elf_file(guest, tmp_path):
    other = build(tmp_path / "other", "riscv64", "traps")
    result = kprof("report", guest.record().dump, other.elf)
    assert result.returncode == 1 and "code differs" in result.stderr
    result = kprof("record", "-o", tmp_path / "new", "--seconds", 1,
                   build(tmp_path / "arm", "a32", "calls").elf, "--", *guest.qemu())
    assert result.returncode == 1 and "another CPU" in result.stderr


@pytest.mark.parametrize("options, qemu, status, cause", [
    ("", "-enable-kvm", 1, "under KVM"), ("", "--accel kvm", 1, "under KVM"),
    ("", "-machine accel=kvm:tcg", 1, "under KVM"), ("", "-daemonize", 1, "must wait"),
    ("--from nowhere", "", 1, "no function named nowhere"),
    ("--from on_fault --seconds 1", "", 1, "on_fault never ran"),
    ("", "-no-such-option", 1, "-no-such-option"), ("-o -", "", 2, "console"),
    ("-o /no/such/folder", "", 1, "cannot write"), ("--seconds 0", "", 2, "above 0"),
    ("--focus spin", "", 2, "takes no --focus")])
def test_a_run_that_cannot_work_is_refused_and_spares_the_last_profile(guest, options, qemu, status,
                                                                       cause):
    before = guest.record().dump.read_bytes()
    result = guest.run(options, qemu)
    assert result.returncode == status and cause in result.stderr, result.stderr
    assert guest.dump.read_bytes() == before


def test_a_qemu_without_plugins_or_without_a_kernel_is_refused(guest, tmp_path):
    script = tmp_path / "qemu"
    script.write_text("#!/bin/sh\necho 'qemu: -plugin: invalid option' >&2; exit 1\n")
    script.chmod(0o755)
    for words, status, cause in [
            ([guest.elf, "--", script], 1, "built without plugins"),
            ([guest.elf, "--", tmp_path / "absent"], 1, "No such file"),
            (["--", script], 2, "name the kernel's ELF file"), ([guest.elf], 2, "after --"),
            (["--", script, "-kernel", script], 1, "not an ELF file"),
            (["-o", guest.elf, "--", *guest.qemu()], 1, "will not replace")]:
        result = kprof("record", *words, cwd=tmp_path)
        assert result.returncode == status and cause in result.stderr, result.stderr
    assert not (tmp_path / "kprof.out").exists()


def test_it_finds_its_plugin_wherever_the_two_are_moved(guest, tmp_path):
    home = tmp_path / "a, b"
    shutil.copytree(KPROF.parents[1] / "bin", home / "bin")
    command = [home / "bin/kprof", "record", "--until", "done", "--seconds", "30", "--",
               *guest.qemu()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "cannot read the plugin" in result.stderr
    shutil.copytree(KPROF.parents[1] / "lib", home / "lib")
    subprocess.run(command, cwd=tmp_path, check=True)
    assert guest.spins() == WHOLE
