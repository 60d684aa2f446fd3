/* Writes a small arena with something in every table. Its one argument scales the samples. */
#include <kprof/kprof.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT 0x100000
#define MODULE 0x200000

void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

static void check(int error)
{
    if (error) {
        fprintf(stderr, "make-arena: kprof's error %d\n", error);
        exit(EXIT_FAILURE);
    }
}

static kprof_u64 read_cycles(void)
{
    static kprof_u64 cycles;

    return cycles += 10;
}

static void call(uintfptr_t function)
{
    __cyg_profile_func_enter((void *)function, NULL);
    __cyg_profile_func_exit((void *)function, NULL);
}

static void empty_function(void)
{
    call(TEXT);
}

/* Ten times `scale` samples. */
static void count(unsigned scale)
{
    static struct kprof_process process;
    struct kprof_registers registers = {0};
    struct kprof_image module = {.name = "module", .text_start = MODULE, .text_end = MODULE + 256};
    struct kprof_image program = {.name = "program", .text_start = 0x1000, .text_end = 0x2000};

    check(kprof_choose_measures("alloc"));
    check(kprof_start(KPROF_SAMPLES | KPROF_ARCS | KPROF_STACKS | KPROF_MEASURES));
    check(kprof_image_add(&module));
    check(kprof_process_exec(&process, 7, &program));
    profclock((int)scale, 0, MODULE + 8);
    call(MODULE + 16);
    check(kprof_image_remove(MODULE));
    for (uintfptr_t pc = TEXT; pc < TEXT + 7 * 64; pc += 64)
        profclock((int)scale, 0, pc);
    call(TEXT + 64);
    kprof_sample(&(struct kprof_tick){.pc = TEXT, .ticks = scale, .registers = &registers});
    kprof_sample(&(struct kprof_tick){.pc = 0x1100,
                                      .state = KPROF_IN_USER,
                                      .ticks = scale,
                                      .process = &process,
                                      .registers = &registers});
    for (unsigned bytes = 1; bytes <= 3; bytes++)
        kprof_alloc(bytes);
    check(kprof_stop());
}

static void trace(void)
{
    check(kprof_start(KPROF_TRACE | KPROF_OVERWRITE));
    kprof_thread_name(1, "first");
    for (unsigned round = 0; round < 4; round++) {
        kprof_thread_switch(round % 2);
        kprof_trap_enter(KPROF_SYSCALL, round, 1, 0);
        call(TEXT + 64 * round);
        kprof_mark("round", round);
        kprof_trap_leave();
    }
    __cyg_profile_func_enter((void *)TEXT, NULL);
}

int main(int argc, char **argv)
{
    static kprof_u64 arena[1024];

    check(kprof_init(&(struct kprof_config){.arena = arena,
                                            .arena_bytes = sizeof arena,
                                            .text_start = TEXT,
                                            .text_end = TEXT + 4096,
                                            .sample_slots = 4,
                                            .arc_slots = 4,
                                            .coarse_bins = 16,
                                            .image_slots = 2,
                                            .retired_slots = 4,
                                            .stack_slots = 16,
                                            .process_slots = 2,
                                            .program_slots = 2,
                                            .event_slots = 32,
                                            .label_slots = 2,
                                            .thread_slots = 2,
                                            .measure_slots = 1,
                                            .bill_slots = 2,
                                            .wait_slots = 1,
                                            .key_slots = 1,
                                            .rate_hz = 100,
                                            .cycles_hz = 1000000000,
                                            .empty_function = empty_function,
                                            .read_cycles = read_cycles}));
    count(argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 1);
    trace();
    return fwrite(arena, sizeof arena, 1, stdout) != 1;
}
