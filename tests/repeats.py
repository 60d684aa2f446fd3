"""What only `make test-all` runs: slow tests again, on further CPUs or with another compiler."""

import re

# The start of a test's name, and a pattern for the cases that `make test` keeps. A test that steps
# through a hook does not belong here, since each CPU has hooks of its own.
KEPT = {
    "a_core_holds_what_the_guest": "amd64-timing|(?!.*timing)",
    "a_deadlock_yields_its_profile": "i386|powerpc",
    "a_guided_build_uses": "i386",
    "a_later_release_reads": "powerpc",
    "a_sample_takes_256_bytes": "cortex-m0-gcc|cortex-m4f-clang|cortex-m33",
    "an_rtos_shows_which_task": "cortex-m(0|4f|33)-gcc",
    "arcs_equal_the_hooks": "amd64|i386-one|powerpc-one",
    "bad_usage_fails_and_names": "amd64",
    "control_racing_with_recording": "amd64-0|powerpc-1",
    "counts_are_exact_when_threads_migrate": "amd64-0|i386-1-0|powerpc-1-1",
    "each_cpu_is_sampled": "amd64-0|i386-1|powerpc-1",
    "endless_forking_fits": "amd64",
    "every_kind_of_value_profile": "powerpc",
    "every_shape_of_frame": ".*-O2|powerpc-gcc--Os|cortex-m3-clang--O0|amd64-clang--Os",
    "four_cpus_count_exactly": "amd64--0|i386-percpu=0-0|powerpc--1",
    "four_cpus_start_stop_reset": "i386",
    "it_compiles_cleanly": "amd64-clang|i386-gcc|powerpc-gcc|riscv64-clang|cortex-m3-gcc",
    "kgmon_and_the_report_list": "i386",
    "newer_cpus_need_no_libgcc": "aarch64-gcc|riscv32-clang|riscv32-imc-gcc",
    "programs_and_the_kernel_are_profiled": "amd64-1|i386-0|powerpc-1",
    "random_requests_of_an_unprivileged": "powerpc",
    "reset_and_dump_may_race": "amd64",
    "shares_agree_with_the_instruction": "powerpc",
    "stacks_name_their_cpu": ".*-1",
    "the_standard_benchmark_runs_on_four": "powerpc",
    "threads_that_migrate_among_four": "amd64-percpu|powerpc-]",
}


def is_repeat(test_id):
    name, _, case = test_id.partition("::test_")[2].partition("[")
    return any(case and name.startswith(start) and not re.match(kept, case)
               for start, kept in KEPT.items())
