"""Profiles out of memory images, with no help from the guest."""

import bisect
import json
import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from dump_spec import events, parse_dump
from harness import (GUEST, KGMON, ROOT, Run, kprof, kprof_json, make_environment, output_of,
                     text_symbols)

DEADLOCK, LIVELOCK = 0, 1
SMALL_TABLES = "events=256 samples=64 arcs=64 stacks=64"
SAVE_ARENA = ("dump binary memory {} kprof_core.arena "
              "(char*)kprof_core.arena+kprof_core.arena->bytes")


def kgmon(folder, *arguments):
    folder.mkdir(exist_ok=True)
    return subprocess.run([KGMON, *map(str, arguments)], cwd=folder, capture_output=True, text=True,
                          timeout=60)


def recover(folder, core, *more):
    result = kgmon(folder, "-M", core, "-P", *more)
    assert result.returncode == 0, result.stderr
    return (folder / "kprof.out").read_bytes()


def contents(data):
    """All but the order of the items, and the ends of processes that outlived the guest's dump."""
    dump = parse_dump(data)
    dump.processes = {number: row[:2] + row[3:] for number, row in dump.processes.items()}
    return ({name: sorted(value) if isinstance(value, list) and name != "system" else value
             for name, value in vars(dump).items()}, list(events(data)))


class HungGuest:
    def __init__(self, out, sockets):
        self.sockets, self.elf = sockets, next(out.parent.glob("kprof-*/stage/kernel.elf"))
        self.monitor = socket.socket(socket.AF_UNIX)
        self.monitor.settimeout(100)
        self.monitor.connect(str(sockets / "qmp"))
        self.replies = self.monitor.makefile()
        self.command("qmp_capabilities")

    def command(self, name, **arguments):
        self.monitor.sendall(json.dumps({"execute": name, "arguments": arguments}).encode())
        reply = next(reply for reply in map(json.loads, self.replies)
                     if {"return", "error"} & {*reply})
        assert "error" not in reply

    def gdb(self, *commands):
        options = [word
                   for command in (f"target remote {self.sockets / 'gdb'}", *commands, "disconnect")
                   for word in ("-ex", command)]
        return output_of("gdb-multiarch", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                         *options, self.elf)


@contextmanager
def hung_guest(arch, out, commands, *variables):
    """Afterwards `out` holds the results, with the core of CORE=1."""
    # The name of a socket has to be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets, subprocess.Popen(
            ["make", "run", f"ARCH={arch}", f"OUT={out}", f"CMD={commands}", "CORE=1", *variables,
             f"KERNEL_SRC={GUEST / 'hang.c'}",
             f"QEMU_FLAGS=-qmp unix:{sockets}/qmp,server=on,wait=off"
             f" -gdb unix:{sockets}/gdb,server=on,wait=off"],
            cwd=ROOT, env={**make_environment(), "TMPDIR": str(out.parent)}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as make:
        assert "hanging\n" in make.stdout
        guest = HungGuest(out, Path(sockets))
        try:
            yield guest
        finally:
            guest.monitor.sendall(b'{"execute": "quit"}')
            make.stdout.read()
            guest.monitor.close()


@pytest.mark.parametrize("start, options", [
    ("-b -g", {"SMP": 2, "BOOTARGS": "samples=64 stacks=512"}),
    ("-B", {"PROFILE": "timing", "SMP": 2, "BOOTARGS": "percpu=0"}),
    ("-t -o", {"PROFILE": "timing", "BOOTARGS": "events=20000"}),
], ids=["samples", "timing", "trace"])
def test_a_core_holds_what_the_guest_itself_dumped(guest, tmp_path, start, options):
    run = guest(f"kgmon {start}; kbench -j 2 fork 30; modload primes.ko; kbench module 3000;"
                "modunload primes; kgmon -h -P", CORE=1, **options)
    own = contents((run.out / "kprof.out").read_bytes())
    assert len(own[0]["arcs"]) > 50 or len(own[1]) > 10000
    assert contents(recover(tmp_path, run.out / "core", "-N", run.out / "kernel.elf")) == own
    assert kgmon(tmp_path, "-M", run.out / "core").stdout in run.output


def test_a_deadlock_yields_its_profile_by_every_route(arch, tmp_path):
    out = tmp_path / "out"
    with hung_guest(arch, out, f"kgmon -b -g; kbench extra {DEADLOCK}") as guest:
        # Until most samples are of the deadlock, however slow this machine is.
        for _ in range(100):
            time.sleep(0.2)
            guest.gdb(SAVE_ARENA.format(tmp_path / "arena"))
            if kprof_json(tmp_path / "arena", guest.elf)["ticks"] > 300:
                break
            guest.command("cont")
        guest.command("dump-guest-memory", paging=False, protocol=f"file:{tmp_path / 'elf-core'}")
    dumps = [recover(tmp_path / "saved", core, "-p", "-N", out / "kernel.elf")
             for core in (out / "core", tmp_path / "elf-core", tmp_path / "arena")]
    assert dumps[0] == dumps[1] == dumps[2]
    assert Run(arch, out, 0, "").gprof(tmp_path / "saved/gmon.out").callers["leaf"] == {
        "twice": 2000, "thrice": 6000}
    report = kprof_json(tmp_path / "elf-core", out / "kernel.elf")
    assert report["named"]["take_it_again"]["total"] > 0.7 * report["ticks"]
    assert report["named"]["take_it_again"]["calls"] == 1


def calls_in(data, symbols):
    starts, names = zip(*symbols)
    return ["+-"[event.kind == "exit"] + names[bisect.bisect_right(starts, event.args[0]) - 1]
            for event in events(data) if event.kind in ("enter", "exit")]


def test_a_deadlock_yields_its_last_calls(arch, tmp_path):
    out = tmp_path / "out"
    with hung_guest(arch, out, f"kgmon -t -o; kbench extra {DEADLOCK}", "PROFILE=timing") as guest:
        # Until it is past the hooks and into its second lock. The run's time limit ends this.
        while not re.search(r"take_it_again.*= 2\n",
                            guest.gdb("backtrace 4", "print cpus[0].irq_depth"), re.S):
            guest.command("cont")
    calls = calls_in(recover(tmp_path, out / "core"), text_symbols(arch, out / "kernel.elf"))
    assert calls[-3:] == ["-printk", "+take_it_again", "+spin_lock"]
    assert calls.count("-leaf") == 8000
    assert "take_it_again" in kprof("report", out / "core").stdout


def test_a_kernel_stopped_at_any_instruction_of_a_hook_has_a_true_trace(arch, tmp_path):
    out, steps = tmp_path / "out", 130
    with hung_guest(arch, out, f"kgmon -t -o; kbench extra {LIVELOCK}", "PROFILE=timing",
                    f"BOOTARGS={SMALL_TABLES}") as guest:
        guest.gdb("break *twice", "ignore 1 100", "continue", "delete",
                  *(command for step in range(steps)
                    for command in ("stepi", SAVE_ARENA.format(tmp_path / f"arena{step}"))))
    one_round = "+twice +leaf -leaf +leaf -leaf -twice".split()
    symbols, places, unfinished = text_symbols(arch, out / "kernel.elf"), [], set()
    for step in range(steps):
        data = recover(tmp_path, tmp_path / f"arena{step}")
        calls = calls_in(data, symbols)
        place = calls[::-1].index("+twice") + 1
        assert calls[-place - 60:] == 10 * one_round + one_round[:place]
        places.append(place)
        unfinished |= {count for _, kind, count in parse_dump(data).counters if kind == 10}
    assert len(set(places)) >= 3 and unfinished == {1}


@pytest.mark.parametrize("arch", ["amd64"])
def test_core_is_saved_when_time_runs_out_and_bad_images_are_refused(guest, tmp_path):
    run = guest(f"kgmon -b; kbench extra {DEADLOCK}", kernel="hang.c", CORE=1, TIMEOUT=6,
                check=False)
    assert "time ran out" in run.output
    assert kprof_json(run.out / "core")["named"]["leaf"]["calls"] == 8000
    with (run.out / "core").open("rb") as core:
        start = core.read(8 << 20)
    arena = start.index(bytes.fromhex("6f72706ba1e7a466" "02000000"))
    (tmp_path / "cut").write_bytes(start[arena:arena + 5000])
    (tmp_path / "newer").write_bytes(start[arena:arena + 8] + bytes([200]) + start[arena + 9:])
    for arguments, cause in [
            (["-M", run.out / "core", "-N", run.out / "bin/sh"], "another build"),
            (["-M", run.out / "core", "-N", run.out / "console.log"], "not an ELF file"),
            (["-M", run.out / "core", "-p", "-c", "1"], "there is no CPU 1"),
            (["-M", run.out / "bin/sh"], "no kprof arena"), (["-M", tmp_path], "regular file"),
            (["-M", tmp_path / "cut"], "cut short"),
            (["-M", tmp_path / "newer"], "layout 200, from a newer release")]:
        result = kgmon(tmp_path / "refused", "-P", *arguments)
        assert result.returncode == 1 and cause in result.stderr
    assert not list((tmp_path / "refused").iterdir())
    for arguments in (["-p"], ["-M", "core", "-r"], ["-N", "kernel.elf"]):
        assert kgmon(tmp_path, *arguments).returncode == 2
