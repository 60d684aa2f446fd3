/* Coverage, or value profiles. Only branches.c has counters. */
#include "board.h"

extern char gcov_info[], gcov_info_end[], gcov_counters[], gcov_counters_end[];
int branches(int rounds);

static kprof_u64 arena[256 * 1024 / 8];

static const struct kprof_config config = {
    .arena = arena,
    .arena_bytes = sizeof arena,
    .text_start = (uintfptr_t)text_start,
    .text_end = (uintfptr_t)text_end,
    .gcov_info = {gcov_info, gcov_info_end},
    .gcov_counters = {gcov_counters, gcov_counters_end},
    .value_slots = 64,
};

void port_main(void)
{
    CHECK(kprof_init(&config) == 0);
    branches(55);
    CHECK(kprof_reset() == 0);
    CHECK(branches(100) == 70 * 7 + 30 * 3);
    print_profile();
    say("end\n");
}
