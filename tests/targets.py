"""The CPUs, their compilers, and the bare-metal examples."""

import os

from harness import ROOT, assignments, kprof_json, make_built

TOOLCHAINS = ROOT / "build/toolchains"
# Many examples compile the same kprof.c with the same flags.
CCACHE = {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}", "CCACHE_DIR": str(ROOT / "build/ccache")}
TARGETS = {
    "amd64": ("x86_64-linux-gnu", "-mgeneral-regs-only -mno-red-zone -mcmodel=kernel"),
    "i386": ("i686-linux-gnu", "-mgeneral-regs-only"),
    "powerpc": ("powerpc-linux-gnu", "-msoft-float"),
    "riscv64": ("riscv64-linux-gnu", "-march=rv64imac -mabi=lp64 -mcmodel=medany"),
    "cortex-m3": ("arm-none-eabi", "-mcpu=cortex-m3 -mthumb"),
}
# Tests of the host's tools on compiled programs leave these out.
MORE_TARGETS = {
    "aarch64": ("aarch64-linux-gnu", ""),
    "riscv32": ("riscv64-linux-gnu", "-march=rv32imac -mabi=ilp32"),
    "riscv32-imc": ("riscv64-linux-gnu", "-march=rv32imc -mabi=ilp32"),
    "cortex-m0": ("arm-none-eabi", "-mcpu=cortex-m0 -mthumb"),
    "cortex-m4f": ("arm-none-eabi", "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
    "cortex-m33": ("arm-none-eabi", "-mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16"),
}
ALL_TARGETS = TARGETS | MORE_TARGETS
CORTEX_M = [cpu for cpu in ALL_TARGETS if cpu.startswith("cortex-m")]
CPU_SLOTS = {"amd64": "%gs:8", "i386": "%fs:4", "powerpc": "4(13)", "riscv64": "8(tp)",
             "riscv32": "8(tp)", "aarch64": "tpidr_el1,8"}
PATCHABLE = {"aarch64": "-fpatchable-function-entry=2 -DKPROF_WITH_PATCHING=1",
             "riscv64": "-fpatchable-function-entry=4 -DKPROF_WITH_PATCHING=1"}
SMALL_ARENA = ["-DARENA_BYTES=2048", "-DKPROF_SAMPLE_BYTES=64"]
# Each with a symbol that it brings.
FEATURES = {"CHECK": "kprof_check_with", "STACKS": "kprof_process_fork",
            "CLOCK": "kprof_pacer_start", "MODULES": "kmupetext", "CONTROL": "kprof_control",
            "PROFIL": "addupc_intr", "INSTRUMENT": "__cyg_profile_func_enter",
            "TIMING": "kprof_trap_enter", "TRACE": "kprof_mark", "PATCHING": "kprof_patch_for",
            "MEASURES": "kprof_do_bill", "STREAM": "kprof_stream_text",
            "KGMON": "kprof_kgmon", "SCALARS": "kprof_configure"}


def features_of(cpu):
    lacking = set() if cpu in ("amd64", "i386", "powerpc", "aarch64", "riscv64") else {"PATCHING"}
    return [feature for feature in FEATURES if feature not in lacking]


def every_feature(cpu):
    """As flags. Beyond features_of, these need libgcov or a per-CPU register."""
    flags = [f"-DKPROF_WITH_{feature}=1" for feature in (*features_of(cpu), "CPUS", "VALUES")]
    flags += ["-DKPROF_MACHINE_HARTS=2"] * (cpu == "riscv64")
    flags += ["-DKPROF_WITH_PMU=1"] * (cpu == "aarch64" or cpu.startswith("riscv"))
    flags += ["-DKPROF_UNWIND_BYTES=64"] * (cpu != "powerpc")
    return flags + ([f"-DKPROF_CPU_SLOT={CPU_SLOTS[cpu]}"] if cpu in CPU_SLOTS else [])


def prefix(cpu, name):
    """Of Debian's GCC, or of one that `make test-toolchains` fetches, such as gcc-16."""
    if name == "gcc":
        return ALL_TARGETS[cpu][0] + "-"
    if cpu == "aarch64":
        return f"{TOOLCHAINS}/{name}-aarch64/bin/aarch64-conda-linux-gnu-"
    return f"{TOOLCHAINS}/{name}/bin/x86_64-conda-linux-gnu-"


def clang(name):
    return name if name == "clang" else f"{TOOLCHAINS}/{name}/bin/clang"


def compiler(cpu, name):
    target, flags = ALL_TARGETS[cpu]
    if name.startswith("gcc"):
        return [prefix(cpu, name) + "gcc", *["-m32"] * (cpu == "i386"), *flags.split()]
    target = target.replace("64", "32") if cpu.startswith("riscv32") else target
    return [clang(name), f"--target={target}", *flags.split()]


def run_example(cpu, out, **variables):
    """Returns what it printed. The dump is in out/console.log."""
    kind, _, version = variables.get("COMPILER", "").partition("-")
    if version and kind == "gcc":
        variables |= {"COMPILER": kind, "CROSS": prefix(cpu, variables["COMPILER"])}
    elif version:
        variables |= {"COMPILER": kind, "CLANG": clang(variables["COMPILER"])}
    needs = [cpu, variables.get("COMPILER"), variables.get("WRITTEN_IN")]
    result = make_built("example", needs, f"ARCH={cpu}", f"OUT={out}", *assignments(variables),
                        env=CCACHE)
    assert result.returncode == 0, result.stdout
    return result.stdout


def newlib_shares(out, *flags):
    """Each function's share of a Cortex-M3 run that only takes samples, over 30,000 of them."""
    run_example("cortex-m3", out, WORKLOAD="tests/examples/library.c",
                samples_FLAGS="-DKPROF_WITH_ARCS=0 -DTIMER_HZ=100000",
                EXAMPLE_FLAGS=" ".join(flags))
    report = kprof_json(out / "console.log")
    return {name: function["self"] / report["ticks"] for name, function in report["named"].items()}
