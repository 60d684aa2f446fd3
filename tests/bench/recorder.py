"""What `kprof record` costs on kbench, beside plain QEMU, and how well it follows the calls."""

import os
import sys

from harness import KPROF, ROOT, kprof_json
from recorded import arcs_beside_hooks, record

sys.path.append(str(ROOT / "qemu"))
from launcher import disk, emulator  # noqa: E402

SYSTEM_QEMU = {"amd64": "qemu-system-x86_64", "i386": "qemu-system-i386",
               "powerpc": "qemu-system-ppc"}
RUNS, KBENCHES = 5, 3
STACKS_TARGET, FLAT_TARGET = 2.0, 1.4


def cpu_seconds(arch, out, recorder):
    """Of QEMU and of kprof together, on the kernel and programs that a run has left."""
    files = {f"/bin/{path.name}": path.read_bytes() for path in (out / "bin").iterdir()}
    files["/etc/rc"] = b"kbench;" * KBENCHES + b"\n"
    memory = out / "memory"
    memory.unlink(missing_ok=True)
    disk.create_memory(memory, emulator.byte_order(arch), "cpus=1 icount=1", files)
    command = ["timeout", "120", *recorder, SYSTEM_QEMU[arch],
               *emulator.machine_options(arch, 1, True, out / "kernel.elf", memory)]
    quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 1)]
    usage = os.wait4(os.posix_spawnp("timeout", command, os.environ, file_actions=quiet), 0)[2]
    assert disk.read_aftermath(memory, emulator.byte_order(arch)).state == disk.HALTED
    return usage.ru_utime + usage.ru_stime


def report_recorder_speed(arch, folder, row):
    record(arch, folder / "out", CMD="true")
    recorder = [KPROF, "record", "--quiet", "-o", folder / "recorded"]
    rounds = [[cpu_seconds(arch, folder / "out", words)
               for words in ([], [*recorder, "--"], [*recorder, "--flat", "--"])]
              for _ in range(RUNS)]
    plain, stacks, flat = map(min, zip(*rounds))
    print(f"{arch}: CPU time of kprof record over plain QEMU's {plain:.2f} s")
    row("with stacks", stacks / plain, STACKS_TARGET)
    row("with --flat", flat / plain, FLAT_TARGET)


def report_recorder_truth(arch, folder, row):
    report = kprof_json(record(arch, folder / "out"))
    ours, hooks = arcs_beside_hooks(arch, folder / "out", "kbench")
    print(f"{arch}: kprof record on kbench")
    row(f"% of {report['returns']:,} returns unmatched",
        100 * report["unmatched_returns"] / report["returns"], 0.1)
    row(f"of the hook's {len(hooks)} arcs, how many differ",
        sum(ours[pair] != calls for pair, calls in hooks.items()), 0)
