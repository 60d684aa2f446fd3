"""QEMU: always software emulation, no network, and a time limit."""

import os
import selectors
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

from .disk import MEMORY_BYTES
from .settings import KPROF, RunError, Settings, words

PC = ["-M", "pc", "-device", "isa-debug-exit,iobase=0xf4,iosize=4", "-rtc", "clock=vm"]
MACHINES = {"amd64": PC, "i386": PC, "powerpc": ["-M", "ppce500", "-cpu", "e500mc"]}
END_OF_INPUT = b"\x04"


def byte_order(arch: str) -> str:
    return ">" if arch == "powerpc" else "<"


def machine_options(arch: str, cpus: int, icount: bool, kernel: Path, memory: Path) -> list[str]:
    backend = str(memory).replace(",", ",,")
    timing = (["-accel", "tcg,thread=single", "-icount", "shift=0,sleep=off"] if icount
              else ["-accel", "tcg,thread=multi"])
    return [
        *MACHINES[arch], *timing, "-smp", str(cpus),
        "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot", "-serial", "stdio",
        "-m", f"{MEMORY_BYTES}B", "-machine", "memory-backend=ram", "-object",
        f"memory-backend-file,id=ram,size={MEMORY_BYTES},share=on,mem-path={backend}",
        "-kernel", str(kernel),
    ]


def forward_input(guest: int) -> None:
    """The terminal stays in line mode, so it does the editing."""
    try:
        while True:
            typed = os.read(sys.stdin.fileno(), 4096)
            os.write(guest, typed or END_OF_INPUT)
            if not typed:
                time.sleep(0.2)
    except OSError:
        return


def copy_console(console: int, log: IO[bytes], deadline: float) -> bool:
    """Returns false if time ran out."""
    with selectors.DefaultSelector() as selector:
        selector.register(console, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0 and selector.select(left):
            printed = os.read(console, 65536)
            if not printed:
                return True
            for stream in (log, sys.stdout.buffer):
                stream.write(printed)
                stream.flush()
    return False


def run_qemu(settings: Settings, kernel: Path, memory: Path, log_path: Path) -> bool:
    """Returns false if time ran out."""
    recorder = [KPROF, "record", "--quiet", "-o", str(kernel.with_name("kprof.out")),
                *words("RECORD_FLAGS"), "--"] if settings.records else []
    # timeout(1) ends QEMU even if this process is killed first.
    command = ["timeout", "--foreground", "--signal=KILL", str(settings.timeout + 5),
               *recorder, settings.qemu,
               *machine_options(settings.arch, settings.cpus, settings.icount, kernel, memory),
               *words("QEMU_FLAGS")]
    with log_path.open("wb") as log, subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
        assert qemu.stdin and qemu.stdout
        if settings.interactive:
            guest = os.dup(qemu.stdin.fileno())
            threading.Thread(target=forward_input, args=[guest], daemon=True).start()
        ended = False
        try:
            ended = copy_console(qemu.stdout.fileno(), log, time.monotonic() + settings.timeout)
        finally:
            if not ended:
                qemu.terminate()
    if ended and qemu.returncode and settings.records:
        raise RunError("nothing was recorded; the reason is above")
    if ended and qemu.returncode > 1:
        raise RunError(f"QEMU failed with status {qemu.returncode}")
    return ended
