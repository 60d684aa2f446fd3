/* The calls whose results are in no dump. */
#include "fullest.h"

#define REQUEST USER_START
#define BUFFER (USER_START + 64)
#define STATUS_BYTES 288

/* As a kgmon built for 1.0 does it: by numbers, not by the header's names. */
static PLAIN int control(kprof_u32 op, kprof_u32 value, kprof_u32 length, int privileged)
{
    volatile kprof_u32 *halves = user_memory(REQUEST);
    volatile kprof_u64 *words = user_memory(REQUEST);

    halves[0] = op;
    halves[1] = value;
    words[1] = length ? BUFFER : 0;
    words[2] = length;
    return kprof_control(REQUEST, privileged);
}

static PLAIN int count_bytes(void *total, const void *bytes, kprof_size length)
{
    (void)bytes;
    *(kprof_size *)total += length;
    return 0;
}

static PLAIN void serve_kgmon(void)
{
    static struct kprof_status status;
    static kprof_size dump_bytes;
    const kprof_u64 *length = user_memory(REQUEST + 16);
    kprof_u32 *halves = user_memory(BUFFER);
    kprof_u64 *words = user_memory(BUFFER);

    CHECK(control(2, 3, 0, 0) == -2);
    CHECK(control(5, 2000, 0, 1) == 0);
    CHECK(control(2, 3, 0, 1) == 0 && asked.clock_hz == 2000);
    work(2);
    words[STATUS_BYTES / 8] = 12345;
    CHECK(control(1, 0, STATUS_BYTES, 0) == 0 && words[STATUS_BYTES / 8] == 12345);
    CHECK(halves[0] == 3 && halves[1] == 2000 && halves[2] == 2 && halves[4] == 128);
    CHECK(words[6] == 20 && words[8] == 1 + 2 * 12 && words[33] == CYCLES_HZ);
    CHECK(control(3, 0, 0, 1) == 0 && asked.clock_hz == 0);

    CHECK(kprof_dump(count_bytes, &dump_bytes) == 0);
    CHECK(control(6, 0, 8, 1) == -18 && *length == dump_bytes);
    CHECK(control(6, 0, 8192, 1) == 0 && *length == dump_bytes);
    CHECK(((const char *)words)[1] == 'K' && ((const char *)words)[6] == 1);
    words[0] = 16;
    words[1] = 32;
    CHECK(control(7, 0, 16, 1) == 0 && control(7, 0, 0, 1) == 0);

    CHECK(kprof_get_status(&status) == 0 && status.exact_ticks == 20 && status.calls == 25);
    CHECK(kprof_set_rate(RATE_HZ) == KPROF_ERATE);
    CHECK(control(4, 0, 0, 1) == 0);
    CHECK(kprof_set_rate(RATE_HZ) == 0);
    CHECK(kprof_control(0, 1) == KPROF_EFAULT);
}

static PLAIN void serve_profil(void)
{
    static const struct kprof_image library = {
        .name = "library", .text_start = USER_START + 0x2000, .text_end = USER_START + 0x3000};
    static struct kprof_process process;
    static const struct kprof_tick in_a_system_call = {
        .state = KPROF_IN_KERNEL, .ticks = 2, .process = &process, .user_pc = USER_START + 6};
    const kprof_u16 *bins = user_memory(USER_START + 12288);
    const kprof_u32 *status = user_memory(BUFFER);

    CHECK(kprof_process_exec(&process, 3, 0) == 0);
    CHECK(kprof_process_map(&process, &library) == 0);
    CHECK(kprof_process_unmap(&process, library.text_start) == 0);
    CHECK(kprof_profil(&process, USER_START + 12288, 8, USER_START, KPROF_SCALE_MAX) == 0);
    CHECK(kprof_process_is_profiled(&process) && asked.clock_hz == RATE_HZ);
    addupc_intr(&process, USER_START + 2, 7);
    addupc_intr(&process, USER_START + 8, 5);
    kprof_sample(&in_a_system_call);
    addupc_task(&process, USER_START + 4, 3);
    CHECK(bins[0] == 0 && bins[1] == 7 && bins[2] == 3 && bins[3] == 2);
    CHECK(kprof_profil_query(&process, BUFFER) == 0);
    CHECK(status[0] == RATE_HZ && status[1] && !status[2] && !status[3] && status[4] == 5);
    CHECK(kprof_profil(&process, 0, 0, 0, 0) == 0 && !kprof_process_is_profiled(&process));

    CHECK(asked.clock_hz == 0 && startprofclock(&process) == 0 && asked.clock_hz == RATE_HZ);
    stopprofclock(&process);
    CHECK(asked.clock_hz == 0);
    kprof_process_exit(&process);
}

static PLAIN void use_clock_parts(void)
{
    static struct kprof_pacer pacer;
    static kprof_u32 device[64];
    unsigned periods = 0;

    kprof_pacer_start(&pacer, 1000000, 1000, 0);
    while (pacer.due < 100000)
        periods += kprof_pacer_advance(&pacer, pacer.due);
    CHECK(periods == 100 && kprof_pacer_advance(&pacer, pacer.due - 1) == 0);
#if defined(__x86_64__) || defined(__i386__)
    kprof_pit_arm(1000);
    kprof_pit_stop();
    CHECK(kprof_pit_start_nmi(device, 2, 1000) == KPROF_PIT_HZ / 1193);
    CHECK((device[4] & 0x10700) == 0x400); /* an unmasked NMI */
#elif defined(__powerpc__)
    kprof_mpic_timer_arm(device, 1000);
    CHECK(device[4] && !(device[4] >> 31)); /* counting */
    kprof_mpic_timer_stop(device);
    CHECK(device[4] >> 31); /* inhibited */
#else
    (void)device;
#endif
}

PLAIN void use_services(void)
{
    if (!OWN_COUNTER) {
        clock_is_free_running = 1;
        CHECK(kprof_check(board_put) == 0);
        clock_is_free_running = 0;
    }
    serve_kgmon();
    serve_profil();
    use_clock_parts();
    CHECK(*kprof_strerror(KPROF_EBUSY) && kprof_strerror(KPROF_EBUSY) != kprof_strerror(0));
}
