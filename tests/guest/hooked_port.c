/* A port whose callbacks all have hooks. Each counts its own calls, for comparison with kprof's. */
#include "private_core.h"

#define CHECK(condition) must((condition) ? 0 : KPROF_EINVAL)
#define HOOK_REACH 48 /* bytes from a function's start to its entry hook */
#define CALLBACK KEPT __attribute__((aligned(64)))

enum callback {
    SET_CLOCK,
    CURRENT_CPU,
    QUIESCE,
    COPY_IN,
    COPY_OUT,
    PEEK_USER,
    READ_TRAP_FRAME,
    WRITE,
    PUT,
    CALLBACKS
};

extern char btrap[], eintr[];

static kprof_u64 arena[8192], made[CALLBACKS], recorded[CALLBACKS];
static unsigned ever_called;

PLAIN int note(enum callback callback)
{
    ever_called |= 1u << callback;
    made[callback] += (kprof_events.mode & (KPROF_ARCS | KPROF_TRACE)) != 0;
    return 0;
}

CALLBACK unsigned set_clock(unsigned hz)
{
    note(SET_CLOCK);
    return hz;
}

CALLBACK unsigned current_cpu(void)
{
    return (unsigned)note(CURRENT_CPU);
}

CALLBACK int quiesce(void)
{
    return !note(QUIESCE);
}

CALLBACK int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    copy_words(to, (void *)from, bytes);
    return note(COPY_IN);
}

CALLBACK int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    copy_words((void *)to, from, bytes);
    return note(COPY_OUT);
}

CALLBACK int peek_nothing(uintfptr_t address, uintfptr_t *word)
{
    (void)address;
    *word = 0;
    return note(PEEK_USER);
}

CALLBACK int read_no_frame(uintfptr_t stub_sp, struct kprof_registers *registers)
{
    (void)stub_sp;
    (void)registers;
    return !note(READ_TRAP_FRAME);
}

CALLBACK int write_nowhere(void *context, const void *bytes, kprof_size length)
{
    (void)context;
    (void)bytes;
    (void)length;
    return note(WRITE);
}

CALLBACK void put_nowhere(int character)
{
    (void)character;
    note(PUT);
}

CALLBACK kprof_u64 read_cycles(void)
{
    return KPROF_ARCH_READ_CYCLES();
}

KEPT uintfptr_t *cpu_slot(unsigned cpu)
{
    return &cpus[cpu].kprof_slot;
}

static const void *const callbacks[CALLBACKS] = {set_clock,     current_cpu,   quiesce,
                                                 copy_in,       copy_out,      peek_nothing,
                                                 read_no_frame, write_nowhere, put_nowhere};

PLAIN void init_port(kprof_u64 (*counter)(void))
{
    static struct kprof_config config = {
        .arena = arena,
        .arena_bytes = sizeof arena,
        .stack_slots = 64,
        .process_slots = 2,
        .program_slots = 2,
        .btrap = (uintfptr_t)btrap,
        .eintr = (uintfptr_t)eintr,
        .set_clock = set_clock,
        .current_cpu = current_cpu,
        .cpu_slot = cpu_slot,
        .quiesce = quiesce,
        .copy_in = copy_in,
        .copy_out = copy_out,
        .peek_user = peek_nothing,
        .read_trap_frame = read_no_frame,
    };

    config.read_cycles = counter;
    init_private_core(&config);
}

PLAIN void use_callbacks(void)
{
    static uintfptr_t stack[6];
    static const struct kprof_registers registers = {.sp = (uintfptr_t)stack,
                                                     .fp = (uintfptr_t)stack,
                                                     .stack_start = (uintfptr_t)stack,
                                                     .stack_end = (uintfptr_t)(stack + 6)};
    static const struct kprof_tick in_kernel = {.pc = (uintfptr_t)btrap, .registers = &registers},
                                   in_user = {.state = KPROF_IN_USER, .registers = &registers};
    static struct kprof_status status;
    static struct kprof_request request = {.op = KPROF_OP_STATUS, .length = sizeof status};
    static struct kprof_process process;

    stack[0] = (uintfptr_t)&stack[2];
    stack[1] = stack[3] = (uintfptr_t)btrap + 4;
    request.buffer = (uintfptr_t)&status;
    profclock(1, 0, (uintfptr_t)btrap);
    kprof_sample(&in_kernel);
    kprof_sample(&in_user);
    must(kprof_control((uintfptr_t)&request, 0));
    must(startprofclock(&process));
    stopprofclock(&process);
}

PLAIN void add_arc(void *context, struct kprof_entry *entry, const struct kprof_live *live)
{
    (void)context;
    for (unsigned index = 0; index < CALLBACKS; index++)
        if (live->pc - (uintfptr_t)callbacks[index] < HOOK_REACH)
            recorded[index] += entry->count;
}

PLAIN void begin(unsigned mode)
{
    init_port(NULL);
    must(kprof_start(mode));
    must(kprof_reset());
    kprof_zero(made, sizeof made);
    kprof_zero(recorded, sizeof recorded);
}

PLAIN void check_arcs(unsigned mode)
{
    begin(mode);
    use_callbacks();
    must(kprof_dump(write_nowhere, NULL));
    must(kprof_print(put_nowhere));
    must(kprof_stop());
    kprof_arcs_walk(kprof_core.arena, 0, add_arc, NULL);
    for (unsigned index = 0; index < CALLBACKS; index++)
        CHECK(recorded[index] == made[index]);
    CHECK(made[COPY_OUT] == 2 && made[WRITE] > 0 && made[PUT] > 0);
}

PLAIN void check_trace(void)
{
    kprof_u64 slots, calls = 0;

    begin(KPROF_SAMPLES | KPROF_STACKS | KPROF_TRACE);
    kprof_trap_leave(); /* takes the start's own slots with it */
    slots = kprof_ring_slots_used(kprof_core.arena);
    use_callbacks();
    must(kprof_dump(write_nowhere, NULL));
    for (unsigned index = 0; index < CALLBACKS; index++)
        calls += made[index];
    CHECK(calls >= 5 && kprof_ring_slots_used(kprof_core.arena) == slots + 2 * calls);
}

/* Returns a bit for each callback that ran. */
long kbench_extra(long unused)
{
    static struct core_state kernels_own;

    (void)unused;
    borrow_timer();
    save_core(&kernels_own);
    check_arcs(KPROF_SAMPLES | KPROF_STACKS | KPROF_ARCS);
    check_arcs(KPROF_TIMING | KPROF_ARCS);
    check_trace();
    init_port(read_cycles);
    CHECK(kprof_start(KPROF_TIMING) == KPROF_EHOOKED && kprof_start(KPROF_TRACE) == KPROF_EHOOKED);
    must(kprof_start(KPROF_SAMPLES | KPROF_ARCS));
    load_core(&kernels_own);
    return_timer();
    return ever_called;
}
