"""The five CPUs, their compilers, and the bare-metal examples."""

from harness import kprof_json, make

TARGETS = {
    "amd64": ("x86_64-linux-gnu", "-mgeneral-regs-only -mno-red-zone -mcmodel=kernel"),
    "i386": ("i686-linux-gnu", "-mgeneral-regs-only"),
    "powerpc": ("powerpc-linux-gnu", "-msoft-float"),
    "riscv64": ("riscv64-linux-gnu", "-march=rv64imac -mabi=lp64 -mcmodel=medany"),
    "cortex-m3": ("arm-none-eabi", "-mcpu=cortex-m3 -mthumb"),
}
CPU_SLOTS = {"amd64": "%gs:8", "i386": "%fs:4", "powerpc": "4(13)", "riscv64": "8(tp)"}
SMALL_ARENA = ["-DARENA_BYTES=2048", "-DKPROF_SAMPLE_BYTES=64"]
# Each with a symbol that it brings.
FEATURES = {"CHECK": "kprof_check_with", "STACKS": "kprof_process_fork",
            "CLOCK": "kprof_pacer_start", "MODULES": "kmupetext", "CONTROL": "kprof_control",
            "PROFIL": "addupc_intr", "INSTRUMENT": "__cyg_profile_func_enter",
            "TIMING": "kprof_trap_enter", "TRACE": "kprof_mark", "PATCHING": "kprof_patch_for"}


def features_of(cpu):
    lacking = {"STACKS"} if cpu == "cortex-m3" else set()
    lacking |= set() if cpu in ("amd64", "i386") else {"PATCHING"}
    return [feature for feature in FEATURES if feature not in lacking]


def every_feature(cpu):
    """As flags. Beyond features_of, these need libgcov or a per-CPU register."""
    flags = [f"-DKPROF_WITH_{feature}=1" for feature in (*features_of(cpu), "CPUS", "VALUES")]
    return flags + ([f"-DKPROF_CPU_SLOT={CPU_SLOTS[cpu]}"] if cpu in CPU_SLOTS else [])


def compiler(cpu, name):
    target, flags = TARGETS[cpu]
    return [*([f"{target}-gcc"] if name == "gcc" else ["clang", f"--target={target}"]),
            *flags.split()]


def run_example(cpu, out, **variables):
    """Returns what it printed. The dump is in out/console.log."""
    result = make("example", f"ARCH={cpu}", f"OUT={out}",
                  *(f"{name}={value}" for name, value in variables.items()))
    assert result.returncode == 0, result.stdout
    return result.stdout


def newlib_shares(out, *flags):
    """Each function's share of a Cortex-M3 run that only takes samples, over 30,000 of them."""
    run_example("cortex-m3", out, WORKLOAD="tests/examples/library.c",
                samples_FLAGS="-DKPROF_WITH_ARCS=0 -DTIMER_HZ=100000",
                EXAMPLE_FLAGS=" ".join(flags))
    report = kprof_json(out / "console.log")
    return {name: function["self"] / report["ticks"] for name, function in report["named"].items()}
