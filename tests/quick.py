"""Which tests `make check` runs: those of the host and amd64, less the slowest."""

import re

# These build for another CPU. What a release stored is only read, whatever its CPU.
OTHER_CPUS = (r"(?!.*(stored|release_answers|release_arenas))"
              r".*(i386|powerpc|riscv|cortex|aarch64|a32|thumb)")

# Each needs a build of its own, a browser, several CPUs or a long run.
SLOW_FILES = ["coverage", "examples", "flame", "fuzz", "instructions", "libgmon", "memory_images",
              "models", "patching", "races", "reference_kernel", "smp", "spin_models", "survival",
              "sweep", "syscall_nmi", "trustzone", "two_files"]
SLOW_TESTS = [
    "a_big_graph", "a_core_holds.*timing", "a_deadlock_yields_its_profile", "a_kernel_stopped_at",
    "coverage_travels", "endless_forking", "four_cpus", "gprof_shows_the_seconds", "portable_hooks",
    "reset_and_dump_may_race", "stacks_cross_trap_frames", "stacks_name_their_cpu",
    "the_clock_runs_at.*100000", "the_installed_tools", "threads_that_migrate", "v_shows",
    "too_many_stacks", "work_in_step",
]
SLOW = rf"/test_({'|'.join(SLOW_FILES)})\.py|::test_({'|'.join(SLOW_TESTS)})"


def is_quick(test_id):
    return not re.match(OTHER_CPUS, test_id) and not re.search(SLOW, test_id)
