/* The states in which sweep.c interrupts the hooks. test_sweep.py knows what each must leave. */
#include "private_core.h"

#define SLOTS 16
#define TABLE_BYTES (SLOTS * KPROF_ARC_SLOT_BYTES)
#define LONG_WAIT 4000 /* cycles */
#define WIDE_THREAD 100000

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best */
struct scene {
    char name[32];
    unsigned mode;
    void (*prepare)(unsigned number);
    unsigned number;
    void (*action)(void), (*interrupt)(void);
    void (*lead_in)(void); /* just before each replay, for what depends on the time */
};

static void (*volatile midway)(void);
static kprof_u64 witnessed;

/* So aligned, the two have one home slot when they are called from one site. */
KEPT __attribute__((aligned(TABLE_BYTES))) void subject(void)
{
    if (midway)
        midway();
    __asm__ volatile(".rept 16; nop; .endr"); /* longer than any error of calibration */
}

KEPT __attribute__((aligned(TABLE_BYTES))) void other(void)
{
    if (midway)
        midway();
    __asm__ volatile(".rept 15; nop; .endr");
}

PLAIN void call(void (*function)(void))
{
    function();
}

PLAIN void call_subject(void)
{
    call(subject);
}

PLAIN void call_twice(void)
{
    call(subject);
    call(subject);
}

PLAIN void call_both(void)
{
    call(other);
    call(subject);
}

/* Reading the counts here shows whether they can be seen torn. */
PLAIN void call_both_and_look(void)
{
    struct kprof_status status;

    call_both();
    must(kprof_get_status(&status));
    witnessed = status.calls;
}

PLAIN void wait_long(void)
{
    kprof_u64 start = KPROF_ARCH_READ_CYCLES();

    for (kprof_u64 now = start; now - start < LONG_WAIT; now = KPROF_ARCH_READ_CYCLES())
        __asm__ volatile(".rept 64; nop; .endr");
}

/* An epoch is 2^32 cycles. QEMU skips the time that the CPU is halted for. */
PLAIN void approach_next_epoch(void)
{
    for (kprof_u32 left; (left = -(kprof_u32)KPROF_ARCH_READ_CYCLES()) > LONG_WAIT;)
        halt_for(MIN(left - LONG_WAIT * 3 / 4, INT32_MAX));
}

PLAIN void enter_next_epoch(void)
{
    approach_next_epoch();
    wait_long();
}

PLAIN struct kprof_arc *find_first_arc(uintfptr_t *site, uintfptr_t *callee)
{
    struct kprof_arc *arc = kprof_hook.table;

    while (!kprof_arc_decode(arc, (uintfptr_t)text_start, site, callee))
        arc++;
    return arc;
}

/* Gives the first slots of the subject's search to arcs from other sites. */
PLAIN void crowd_arcs(unsigned rivals)
{
    uintfptr_t site, callee;

    call_subject();
    find_first_arc(&site, &callee);
    kprof_arc_table_clear(kprof_hook.table);
    while (rivals)
        kprof_arc_table_count(kprof_hook.table, site - rivals-- * TABLE_BYTES, callee);
    must(kprof_reset());
}

PLAIN void place_arc(unsigned rivals)
{
    crowd_arcs(rivals);
    call_subject();
    must(kprof_reset());
}

PLAIN void raise_arc(unsigned calls)
{
    uintfptr_t site, callee;

    place_arc(0);
    kprof_count_add_wide(&find_first_arc(&site, &callee)->calls, calls);
}

PLAIN void tick_subject(void)
{
    profclock(1, 0, (uintfptr_t)subject);
}

PLAIN void tick_both(void)
{
    profclock(1, 0, (uintfptr_t)other);
    tick_subject();
}

PLAIN void crowd_samples(unsigned rivals)
{
    while (rivals)
        profclock(1, 0, (uintfptr_t)text_start + rivals--);
    must(kprof_reset());
}

PLAIN void raise_sample(unsigned ticks)
{
    kprof_sample(&(struct kprof_tick){.pc = (uintfptr_t)subject, .ticks = ticks});
}

PLAIN void tick_with_stack(uintfptr_t pc)
{
    static const struct kprof_registers no_frames;
    static const struct kprof_tick blank = {.registers = &no_frames};
    struct kprof_tick tick;

    copy_words(&tick, &blank, sizeof tick);
    tick.pc = pc;
    kprof_sample(&tick);
}

PLAIN void stack_subject(void)
{
    tick_with_stack((uintfptr_t)subject);
}

PLAIN void stack_both(void)
{
    tick_with_stack((uintfptr_t)other);
    stack_subject();
}

PLAIN void use_everything(void)
{
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, (uintfptr_t)subject);
    call_subject();
    tick_subject();
    stack_subject();
    kprof_mark("label", 1);
    kprof_thread_switch(1);
    kprof_thread_exit();
    kprof_trap_leave();
}

PLAIN void stop(unsigned unused)
{
    (void)unused;
    must(kprof_stop());
    must(kprof_reset());
}

PLAIN void forget_init(unsigned unused)
{
    (void)unused;
    load_core(&state_at_boot);
}

#if KPROF_HAS_EVENTS

#define TIMELINE kprof_timeline_at(kprof_core.arena, 0)

void kprof_count_stub(void);

PLAIN void enter_stub(void)
{
    kprof_count_stub();
}

PLAIN void trap_slowly(void)
{
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, (uintfptr_t)call);
    call_both();
    wait_long();
    kprof_trap_leave();
}

PLAIN void fill_both_tables(unsigned unused)
{
    (void)unused;
    crowd_arcs(SLOTS);
    for (unsigned rival = 1; rival <= SLOTS; rival++)
        kprof_count_cycles(kprof_core.arena, 0, (uintfptr_t)text_start + rival, 0, 0);
}

PLAIN void trap(void)
{
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, (uintfptr_t)call);
    call(other);
    kprof_trap_leave();
}

PLAIN void trap_often(void)
{
    for (int count = 0; count < 12; count++)
        trap();
}

/* Stands for another thread, which runs while the hook's own is preempted. */
PLAIN void reset_and_trap(void)
{
    must(kprof_reset());
    trap();
    trap();
}

PLAIN void leave_room(unsigned slots)
{
    while (TIMELINE->head < -(intptr_t)(slots * sizeof(struct kprof_event)))
        kprof_trap_leave();
}

/* An interval that is too long to be lost or doubled unseen. */
PLAIN void open_interval(void)
{
    TIMELINE->is_timing = 0;
    kprof_trap_leave();
    wait_long();
}

/* After one call, the subject's places and its arc are at home. Each count then holds this. */
PLAIN void raise_timed_counts(unsigned amount)
{
    struct kprof_sample_slot *slots = kprof_cpu_at(kprof_core.arena, 0)->samples;
    uintfptr_t site, callee;

    kprof_trap_leave();
    call_subject();
    must(kprof_reset());
    kprof_count_add_wide(&find_first_arc(&site, &callee)->calls, amount);
    for (unsigned index = 0; index < kprof_core.arena->sample_slots; index++)
        if (slots[index].key)
            kprof_count_add_wide(&slots[index].ticks, amount);
}

/* No interval pays this overhead. With a great debt already, what it leaves is forgiven. */
PLAIN void raise_overheads(unsigned debt)
{
    struct kprof_sample_slot *slots = kprof_cpu_at(kprof_core.arena, 0)->samples;

    raise_timed_counts(0);
    for (unsigned index = 0; index < kprof_core.arena->sample_slots; index++)
        slots[index].debt = debt;
    for (unsigned kind = KPROF_HOOK_ASM; kind <= KPROF_HOOK_C; kind++)
        kprof_events.overheads[kind][0] = kprof_events.overheads[kind][1] = 1 << 20;
}

PLAIN void leave_stamp_unset(void)
{
    TIMELINE->is_timing = 0;
}

PLAIN void unset_stamp_midway(unsigned unused)
{
    (void)unused;
    midway = leave_stamp_unset;
}

/* The interrupt's wait will carry it over. */
PLAIN void trace_late_in_epoch(void)
{
    enter_next_epoch();
    approach_next_epoch();
    kprof_trap_leave();
}

PLAIN void time_late_in_epoch(void)
{
    enter_next_epoch();
    approach_next_epoch();
    TIMELINE->is_timing = 0;
    kprof_trap_leave();
}

/* The dump can tell an event from an earlier epoch only by the one after it. */
PLAIN void call_and_leave(void)
{
    call_subject();
    kprof_trap_leave();
}

PLAIN void wait_and_trap(void)
{
    wait_long();
    trap();
}

PLAIN void spoil_key(void)
{
    KPROF_POKE(&TIMELINE->key, 0);
}

PLAIN void send_exits_to_c(unsigned slots)
{
    leave_room(slots);
    midway = spoil_key;
}

PLAIN void filter_subject(unsigned count)
{
    static struct kprof_range ranges[2] = {{0}, {1, 2}};

    ranges[0].start = (uintfptr_t)subject;
    ranges[0].end = ranges[0].start + TABLE_BYTES;
    must(kprof_set_filters(ranges, count));
    kprof_trap_leave();
}

PLAIN void mark(void)
{
    kprof_mark("label", 77);
}

PLAIN void switch_thread(void)
{
    kprof_thread_switch(WIDE_THREAD);
}

PLAIN void start_and_call(void)
{
    must(kprof_start(KPROF_TRACE));
    call_subject();
}

PLAIN void pause_trace(unsigned slots)
{
    leave_room(slots);
    must(kprof_stop());
}

#define TIMED (KPROF_TIMING | KPROF_ARCS)
#define FLIGHT (KPROF_TRACE | KPROF_OVERWRITE)
#endif

#define STACKS (KPROF_SAMPLES | KPROF_STACKS)

static const struct scene scenes[] = {
    {"off, before init", KPROF_ARCS, forget_init, 0, use_everything, use_everything},
    {"off, after arcs", STACKS | KPROF_ARCS, stop, 0, use_everything, use_everything},
    {"arcs, new", KPROF_ARCS, crowd_arcs, 0, call_subject, call_both},
    {"arcs, new and far", KPROF_ARCS, crowd_arcs, 9, call_subject, call_both},
    {"arcs, at home", KPROF_ARCS, place_arc, 0, call_subject, call_both},
    {"arcs, first neighbour", KPROF_ARCS, place_arc, 1, call_subject, call_both},
    {"arcs, last neighbour", KPROF_ARCS, place_arc, 3, call_subject, call_both},
    {"arcs, second group", KPROF_ARCS, place_arc, 5, call_subject, call_both},
    {"arcs, last slot", KPROF_ARCS, crowd_arcs, SLOTS - 1, call_subject, call_both},
    {"arcs, full", KPROF_ARCS, crowd_arcs, SLOTS, call_subject, call_both},
    {"arcs, carry 31", KPROF_ARCS, raise_arc, INT32_MAX, call_subject, call_both_and_look},
    {"arcs, carry 32", KPROF_ARCS, raise_arc, UINT32_MAX, call_subject, call_both_and_look},
#if KPROF_HAS_EVENTS
    {"off, after timing", TIMED, stop, 0, use_everything, use_everything},
    {"off, after a trace", KPROF_TRACE, stop, 0, use_everything, use_everything},
    {"stub, on", KPROF_ARCS, NULL, 0, enter_stub, enter_stub},
    {"off, a stub", KPROF_ARCS, stop, 0, enter_stub, enter_stub},
    {"samples, new", KPROF_SAMPLES, NULL, 0, tick_subject, tick_both},
    {"samples, last slot", KPROF_SAMPLES, crowd_samples, SLOTS - 1, tick_subject, tick_both},
    {"samples, full", KPROF_SAMPLES, crowd_samples, SLOTS, tick_subject, tick_both},
    {"samples, carry 32", KPROF_SAMPLES, raise_sample, UINT32_MAX, tick_subject, tick_both},
    {"stacks, new", STACKS, NULL, 0, stack_subject, stack_both},
    {"timing, start", TIMED, NULL, 0, call_subject, trap_slowly},
    {"timing, running", TIMED, NULL, 0, call_subject, trap_slowly, open_interval},
    {"timing, full", TIMED, fill_both_tables, 0, call_subject, trap_slowly, open_interval},
    {"timing, at home", TIMED, raise_timed_counts, 0, call_subject, trap_slowly, open_interval},
    {"timing, carry 31", TIMED, raise_timed_counts, INT32_MAX, call_subject, trap_slowly,
     open_interval},
    {"timing, carry 32", TIMED, raise_timed_counts, UINT32_MAX, call_subject, trap_slowly,
     open_interval},
    {"timing, no arcs", KPROF_TIMING, NULL, 0, call_twice, trap_slowly, open_interval},
    {"debt, kept", TIMED, raise_overheads, 0, call_subject, trap, open_interval},
    {"debt, forgiven", TIMED, raise_overheads, 1 << 27, call_subject, trap, open_interval},
    {"timing, exit first", TIMED, unset_stamp_midway, 0, call_subject, trap_slowly},
    {"timing, trap", TIMED, NULL, 0, trap, trap_slowly, open_interval},
    {"timing, epoch ends", TIMED, NULL, 0, call_subject, trap_slowly, time_late_in_epoch},
    {"trace, start", KPROF_TRACE, NULL, 0, call_subject, trap},
    {"trace, running", KPROF_TRACE, leave_room, 20, call_subject, trap},
    {"trace, exit through C", KPROF_TRACE, send_exits_to_c, 20, call_subject, trap},
    {"trace, new epoch", KPROF_TRACE, leave_room, 20, call_subject, trap, enter_next_epoch},
    {"trace, epoch ends", KPROF_TRACE, leave_room, 24, call_and_leave, wait_and_trap,
     trace_late_in_epoch},
    {"trace, one filter", KPROF_TRACE, filter_subject, 1, call_both, trap},
    {"trace, two filters", KPROF_TRACE, filter_subject, 2, call_both, trap},
    {"trace, mark", KPROF_TRACE, leave_room, 20, mark, trap},
    {"trace, switch", KPROF_TRACE, leave_room, 20, switch_thread, trap},
    {"full, room 0", KPROF_TRACE, leave_room, 0, call_subject, trap},
    {"full, room 1", KPROF_TRACE, leave_room, 1, call_subject, trap},
    {"turn, room 0", FLIGHT, leave_room, 0, call_subject, trap},
    {"turn, room 1", FLIGHT, leave_room, 1, call_subject, trap},
    {"turn, new epoch", FLIGHT, leave_room, 2, call_subject, trap, enter_next_epoch},
    {"lap, room 0", FLIGHT, leave_room, 0, call_subject, trap_often},
    {"reset, call", KPROF_TRACE, leave_room, 28, call_subject, reset_and_trap},
    {"reset, mark", KPROF_TRACE, leave_room, 28, mark, reset_and_trap},
    {"restart, filled meanwhile", KPROF_TRACE, pause_trace, 20, start_and_call, trap_often},
#endif
};
