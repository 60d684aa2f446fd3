"""`make pgo`: trains on kbench, builds the kernel from that profile, and counts the gain."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from .results import USER_END
from .settings import KPROF, RunError


def run_guest(arch: str, profile: str, commands: str, out: Path, *more: str) -> None:
    command = [os.environ.get("MAKE", "make"), "run", f"ARCH={arch}", f"PROFILE={profile}", "SMP=1",
               "ICOUNT=1", "BOOTARGS=", f"CMD={commands}", f"OUT={out}", *more]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, close_fds=False)
    if result.returncode != 0:
        raise RunError(f"the PROFILE={profile} run failed:\n{result.stdout}")


def kernel_instructions(arch: str, cross: str, plugin: str, profile: str, out: Path) -> int:
    """Between the two calls that start and stop a clock too slow to matter."""
    run_guest(arch, profile, "true", out)
    symbols = subprocess.check_output([f"{cross}nm", out / "kernel.elf"], text=True)
    [mark] = re.findall(r"(\w+) T profclock_set_rate$", symbols, re.M)
    run_guest(arch, profile, "kgmon -b -f 1; kbench; kgmon -h", out,
              f"QEMU_FLAGS=-plugin {plugin},out={out / 'counts'},mark={mark}")
    rows = (line.split() for line in (out / "counts").read_text().splitlines())
    return sum(int(count) for pc, count in rows if int(pc, 16) >= USER_END)


def print_evidence(guided: Path) -> None:
    """GCC ignores a profile that it dislikes without a word, so ask its own dumps."""
    profiles, estimates = ("".join(path.read_text() for path in sorted(guided.rglob(pattern)))
                           for pattern in ("*.o.profile", "*.o.estimate"))
    counted = len(re.findall(r"Profile feedback for function is available", profiles))
    promoted = re.findall(r"Indirect call -> speculative call (\w+)/\d+ => (\w+)/", estimates)
    if not counted or not promoted:
        raise RunError(f"GCC did not use the profile; its dumps are under {guided}")
    print(f"GCC read counts for {counted} functions; its dumps are under {guided}.")
    for caller, callee in promoted:
        print(f"It promoted the indirect call from {caller} to {callee}.")


def main(arch: str, guest: str, cross: str, plugin: str) -> None:
    guided, out = Path(guest, "guided"), Path(guest, "pgo")
    run_guest(arch, "values", "kgmon -r; kbench; kgmon -P", out / "training")
    shutil.rmtree(guided / "gcda", ignore_errors=True)
    subprocess.run([KPROF, "export", "--format", "gcda", "-o", guided / "gcda",
                    out / "training" / "kprof.out"], check=True)
    (guided / "gcda" / "trained").touch()
    before = kernel_instructions(arch, cross, plugin, "none", out / "before")
    after = kernel_instructions(arch, cross, plugin, "guided", out / "after")
    print_evidence(guided)
    print(f"Kernel instructions for kbench: {before} before, {after} after, "
          f"{after / before - 1:+.1%}.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"kprof: {error}")
