/*
 * offcpu and runq. A thread has a record while it is off its CPU, or about to be:
 *
 *     block, or preemption    takes the stack, and makes it BLOCKED or READY
 *     switch away             starts the clock
 *     wake                    bills offcpu, and makes it READY
 *     switch back             bills runq, and frees the record
 *
 * `state` is the gate that was open, times four, plus one of those. Whoever swaps it for HELD has
 * the record to itself. One that was left under another gate is as good as free.
 */
#include "../arena/names.h"
#include "measures.h"

#if KPROF_WITH_MEASURES

/* Each is also the index of the account that its time goes to. */
#define BLOCKED 0u
#define READY 1u
#define ON_CPU 2u      /* with either: it has not been switched away yet */
#define MAYBE_READY 3u /* it may have blocked just before the gate opened */
#define HELD 1u        /* a whole state, which no gate gives */

KPROF_INLINE struct kprof_wait *wait_at(struct kprof_arena *arena, kprof_u32 thread, unsigned step)
{
    return kprof_item(arena, &arena->waits,
                      kprof_cpu_count(arena) +
                          ((kprof_thread_home(thread) + step) & (arena->wait_slots - 1)));
}

/* Holds the thread's record and stores its state, or returns null. */
static KPROF_UNTRACED struct kprof_wait *hold_wait(struct kprof_arena *arena, kprof_u32 gate,
                                                   kprof_u32 thread, kprof_u32 *state)
{
    for (unsigned step = 0; step < KPROF_THREAD_PROBES && step < arena->wait_slots; step++) {
        struct kprof_wait *wait = wait_at(arena, thread, step);

        *state = KPROF_ACQUIRE(&wait->state);
        if (*state / 4 != gate || KPROF_PEEK(&wait->thread) != thread ||
            !KPROF_SWAP_IF(&wait->state, state, HELD))
            continue;
        if (KPROF_PEEK(&wait->thread) == thread)
            return wait;
        KPROF_PUBLISH(&wait->state, *state);
    }
    return 0;
}

static KPROF_UNTRACED struct kprof_wait *hold_new_wait(struct kprof_arena *arena, kprof_u32 gate,
                                                       unsigned cpu, kprof_u32 thread)
{
    for (unsigned step = 0; step < KPROF_THREAD_PROBES && step < arena->wait_slots; step++) {
        struct kprof_wait *wait = wait_at(arena, thread, step);
        kprof_u32 state = KPROF_PEEK(&wait->state);

        if (state != HELD && state / 4 != gate && KPROF_SWAP_IF(&wait->state, &state, HELD)) {
            KPROF_POKE(&wait->thread, thread);
            return wait;
        }
    }
    kprof_count_bill_loss(arena, cpu, KPROF_WAITS_DROPPED);
    return 0;
}

/* A kernel may name the next thread as the running one before it switches. */
static KPROF_UNTRACED void open_accounts(struct kprof_wait *wait, struct kprof_call *call,
                                         unsigned cpu, unsigned first, uintfptr_t key)
{
    struct kprof_place place;

    place.cpu = cpu;
    call->tick.thread = KPROF_PEEK(&wait->thread);
    call->tick.process =
        KPROF_WITH_STACKS && kprof_core.current_process &&
                (!kprof_core.current_thread || kprof_core.current_thread() == call->tick.thread)
            ? kprof_core.current_process()
            : 0;
    kprof_place_call(kprof_core.arena, &place, call);
    if (first == BLOCKED)
        kprof_open_account(&wait->accounts[BLOCKED], &place, KPROF_READY(OFFCPU)->slot, key);
    kprof_open_account(&wait->accounts[READY], &place, KPROF_READY(RUNQ)->slot, key);
}

/*
 * Notes that the CPU now runs `next`, and returns the thread that it ran before. The CPU's own
 * record remembers that; if it has not been written since the gate opened, the port is asked.
 */
KPROF_INLINE kprof_u32 replace_running(struct kprof_arena *arena, kprof_u32 gate, unsigned cpu,
                                       kprof_u32 next)
{
    struct kprof_wait *own = kprof_item(arena, &arena->waits, cpu);
    kprof_u32 last =
        KPROF_PEEK(&own->thread_gate) == gate ? KPROF_PEEK(&own->thread) : kprof_running_thread();

    KPROF_POKE(&own->thread, next);
    KPROF_POKE(&own->thread_gate, gate);
    return last;
}

KPROF_ENTRY_POINT void kprof_do_thread_block(unsigned thread, uintfptr_t key)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(OFFCPU)->gate), state;
    struct kprof_arena *arena = gate ? kprof_core.arena : 0;
    unsigned cpu = gate && thread ? kprof_waiting_cpu(arena) : KPROF_NO_CPU;
    struct kprof_wait *wait;
    struct kprof_call call;

    KPROF_NOTE_CALL(&call);
    if (cpu == KPROF_NO_CPU)
        return;
    if (!(wait = hold_wait(arena, gate, thread, &state)))
        wait = hold_new_wait(arena, gate, cpu, thread);
    /* Without a record, the coming switch must not pass for a preemption. */
    replace_running(arena, gate, cpu, wait ? thread : 0);
    if (!wait)
        return;
    open_accounts(wait, &call, cpu, BLOCKED, key);
    wait->since = kprof_cycles();
    KPROF_PUBLISH(&wait->state, gate * 4 + BLOCKED + ON_CPU);
}

KPROF_UNTRACED void kprof_do_thread_wake(unsigned thread)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(OFFCPU)->gate), state;
    struct kprof_wait *wait = gate ? hold_wait(kprof_core.arena, gate, thread, &state) : 0;

    if (!wait)
        return;
    if (state % 4 == MAYBE_READY) {
        wait->since = kprof_cycles();
        state = gate * 4 + READY;
    } else if (!(state & READY)) {
        kprof_u64 now = kprof_cycles();

        kprof_add_bill(&wait->accounts[BLOCKED], kprof_cycles_between(wait->since, now));
        wait->since = now;
    }
    /* A thread that is woken before it has left its CPU has nothing to wait for. */
    KPROF_PUBLISH(&wait->state, state & ON_CPU ? 0 : state | READY);
}

KPROF_UNTRACED void kprof_do_thread_forget(unsigned thread)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(OFFCPU)->gate), state;
    struct kprof_wait *wait = gate ? hold_wait(kprof_core.arena, gate, thread, &state) : 0;

    if (wait)
        KPROF_PUBLISH(&wait->state, 0);
}

/* `unblocked` is the thread's new state if it has not said that it blocks. */
KPROF_INLINE void leave_cpu(struct kprof_arena *arena, kprof_u32 gate, unsigned cpu,
                            kprof_u32 thread, kprof_u32 unblocked, struct kprof_call *call)
{
    kprof_u32 state;
    struct kprof_wait *wait = hold_wait(arena, gate, thread, &state);

    if (wait && state % 4 == BLOCKED + ON_CPU) {
        state -= ON_CPU;
    } else {
        if (!wait && !(wait = hold_new_wait(arena, gate, cpu, thread)))
            return;
        open_accounts(wait, call, cpu, READY, 0);
        state = gate * 4 + unblocked;
    }
    wait->since = kprof_cycles();
    KPROF_PUBLISH(&wait->state, state);
}

/* If the kernel reports no wake, all of the wait is offcpu. */
KPROF_INLINE void take_cpu(struct kprof_arena *arena, kprof_u32 gate, kprof_u32 thread)
{
    kprof_u32 state;
    struct kprof_wait *wait = hold_wait(arena, gate, thread, &state);

    if (!wait)
        return;
    kprof_add_bill(&wait->accounts[state & READY],
                   kprof_cycles_between(wait->since, kprof_cycles()));
    KPROF_PUBLISH(&wait->state, 0);
}

KPROF_UNTRACED void kprof_waits_switch(struct kprof_call *call, unsigned next)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(OFFCPU)->gate), last;
    struct kprof_arena *arena = gate ? kprof_core.arena : 0;
    unsigned cpu = gate ? kprof_waiting_cpu(arena) : KPROF_NO_CPU;
    const struct kprof_wait *own;
    int is_first;

    if (cpu == KPROF_NO_CPU)
        return;
    own = kprof_item(arena, &arena->waits, cpu);
    is_first = KPROF_PEEK(&own->thread_gate) != gate;
    last = replace_running(arena, gate, cpu, next);
    if (last && last != next)
        leave_cpu(arena, gate, cpu, last, is_first ? MAYBE_READY : READY, call);
    if (next)
        take_cpu(arena, gate, next);
}

KPROF_UNTRACED void kprof_waits_exit(void)
{
    kprof_u32 gate = KPROF_ACQUIRE(&KPROF_READY(OFFCPU)->gate);
    unsigned cpu = gate ? kprof_waiting_cpu(kprof_core.arena) : KPROF_NO_CPU;

    if (cpu != KPROF_NO_CPU)
        replace_running(kprof_core.arena, gate, cpu, 0);
}

#endif
