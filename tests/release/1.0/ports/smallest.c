/* The guide's first tier; with -pg, its arcs too. */
#include "board.h"

#ifdef __thumb__
#define TICK() __asm__ volatile("svc 0; nop" : : : "memory")
#else
#define TICK() tick()

static PLAIN void tick(void)
{
    profclock(1, 0, ADDRESS(__builtin_return_address(0)));
}
#endif

static kprof_u64 arena[ARENA_BYTES / 8];

static struct kprof_config config = {
    .arena = arena,
    .arena_bytes = sizeof arena,
    .text_start = (uintfptr_t)text_start,
    .text_end = (uintfptr_t)text_end,
    .rate_hz = 1000,
};

static KEPT void leaf(void)
{
    __asm__ volatile("");
}

static KEPT void seventy(void)
{
    for (int call = 0; call < 7; call++) {
        TICK();
        leaf();
    }
}

static KEPT void thirty(void)
{
    for (int call = 0; call < 3; call++) {
        TICK();
        leaf();
    }
}

KEPT void port_main(void)
{
    CHECK(kprof_init(&config) == 0);
    CHECK(kprof_start(KPROF_WITH_ARCS ? KPROF_SAMPLES | KPROF_ARCS : KPROF_SAMPLES) == 0);
    for (int round = 0; round < 100; round++) {
        seventy();
        thirty();
    }
    CHECK(kprof_stop() == 0);
    print_profile();
    say("end\n");
}
