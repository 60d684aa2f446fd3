"""Links, boots, collects and reports."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from . import coverage, disk, emulator, link, results
from .scratch import scratch_folder
from .settings import KPROF, RunError, Settings, read_settings, words


def check_ending(settings: Settings, in_time: bool, aftermath: disk.Aftermath) -> None:
    log = f"the console log is {settings.out / 'console.log'}"
    if settings.saves_core:
        log += f", and `{KPROF} report {settings.out / results.CORE}` reads the memory"
    if aftermath.state == disk.PANICKED:
        raise RunError(f"the kernel panicked; {log}")
    if aftermath.state != disk.HALTED and not in_time:
        raise RunError(f"time ran out after {settings.timeout} s; raise TIMEOUT if need be; {log}")
    if aftermath.state != disk.HALTED and settings.records and any(
            word.startswith(("--until", "--seconds")) for word in words("RECORD_FLAGS")):
        return
    if aftermath.state != disk.HALTED:
        raise RunError(f"QEMU ended before the kernel halted; {log}")
    if aftermath.wait_status != 0:
        raise RunError(f"a guest command failed; {log}")


def run(settings: Settings, scratch: Path) -> None:
    stage, memory = scratch / "stage", scratch / "memory"
    order = emulator.byte_order(settings.arch)
    results.clear_results(settings.out)
    link.link_all(settings, scratch, stage)
    results.spare_elf_files(stage, settings.out)
    files = {f"/bin/{path.name}": path.read_bytes() for path in sorted((stage / "bin").iterdir())}
    files["/etc/rc"] = os.fsencode(settings.commands) + b"\n"
    disk.create_memory(memory, order, settings.bootargs, files)
    if settings.interactive:
        print("Type `ls /bin` for the commands, and `exit` to end.")
        print("To watch it after `kgmon -b -g`, run this in another terminal:\n   ",
              shlex.join(map(str, [Path(KPROF).resolve(), "top", memory.resolve(),
                                   "-I", stage.resolve()])), flush=True)
    try:
        in_time = emulator.run_qemu(settings, stage / "kernel.elf", memory, stage / "console.log")
    finally:
        aftermath = disk.read_aftermath(memory, order)
        if settings.saves_core:
            memory.rename(stage / results.CORE)
        results.add_guest_files(stage, aftermath.files)
        try:
            if not words("GCOV_FLAGS"):
                results.add_flame_graph(stage)
            elif settings.wants_coverage and "kprof.out" in aftermath.files:
                coverage.add_report(settings, stage)
        finally:
            results.publish(stage, settings.out)
    check_ending(settings, in_time, aftermath)
    if settings.wants_coverage:
        coverage.print_summary(settings)
    else:
        results.print_profile(settings, sorted(aftermath.files))


def main() -> int:
    try:
        settings = read_settings(interactive="--shell" in sys.argv[1:],
                                 wants_coverage="--coverage" in sys.argv[1:],
                                 records="--record" in sys.argv[1:])
        with scratch_folder() as scratch:
            run(settings, scratch)
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        print(f"kprof: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
