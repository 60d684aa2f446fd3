/* The C half of trustzone_boot.S. */
#include "kprof.h"

#define SEMIHOST_PUT 3
#define SEMIHOST_EXIT 0x18
#define EXIT_SUCCEEDED 0x20026

extern char text_start[], text_end[];
void semihost(unsigned request, uintfptr_t argument);
void begin_profile(void);
void end_profile(void);

void begin_profile(void)
{
    static kprof_u64 arena[2048];
    static const struct kprof_config config = {.arena = arena,
                                               .arena_bytes = sizeof arena,
                                               .text_start = (uintfptr_t)text_start,
                                               .text_end = (uintfptr_t)text_end,
                                               .rate_hz = 1000};

    kprof_init(&config);
    kprof_start(KPROF_SAMPLES);
}

static void put(int character)
{
    semihost(SEMIHOST_PUT, (uintfptr_t)&character);
}

void end_profile(void)
{
    kprof_stop();
    kprof_print(put);
    semihost(SEMIHOST_EXIT, EXIT_SUCCEEDED);
}
