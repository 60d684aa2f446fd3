"""Which tests `make check` runs: those of the host and amd64, less the slowest."""

import re

# These build for another CPU. What a release stored is only read, whatever its CPU.
OTHER_CPUS = (r"(?!.*(stored|release_answers|release_arenas))"
              r".*(i386|powerpc|riscv|cortex|aarch64|a32|thumb)")

# Each needs a build of its own, a browser, several CPUs or a long run.
SLOW_FILES = [
    "coverage", "examples", "flame", "fuzz", "instructions", "libgmon", "make_paths",
    "memory_images", "models", "page_.*", "patching", "races", "reference_kernel", "smp",
    "spin_models", "program_files", "streams", "top", "survival", "sweep", "supervisor",
    "cmake", "languages", "other_systems", "tutorial",
    "syscall_nmi", "systick", "true_stacks", "trustzone", "two_files",
]
SLOW_TESTS = [
    "a_big_graph", "a_core_holds.*timing", "a_crash_fails_the_run", "a_deadlock_yields_its_profile",
    "a_failed_write_loses", "a_full_sample_table_keeps", "a_kernel_stopped_at",
    "a_later_release_reads", "an_endless_pipe", "an_unprivileged_user_is",
    "arguments_and_results", "bad_usage_fails_and_names", "core_is_saved_when",
    "coverage_travels", "endless_forking", "every_instruction_shows", "four_cpus",
    "gprof_shows_the_seconds", "kgmon_and_the_report_list", "portable_hooks",
    "reset_and_dump_may_race", "self_time_is_that", "shares_agree_with", "stacks_cross_trap_frames",
    "stacks_name_their_cpu", "the_clock_runs_at",
    "the_hooks_of_pg_serve", "the_installed_tools", "threads_that_migrate", "too_many_stacks",
    "v_shows", "work_in_step",
]
SLOW = rf"/test_({'|'.join(SLOW_FILES)})\.py|::test_({'|'.join(SLOW_TESTS)})"


def is_quick(test_id):
    return not re.match(OTHER_CPUS, test_id) and not re.search(SLOW, test_id)
