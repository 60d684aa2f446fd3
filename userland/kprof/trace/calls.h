/* The steps of opening and closing a call, which call_stack.c and plain_calls.c share. */
#ifndef CALLS_H
#define CALLS_H

#include "timeline.h"

/* All that the survey needs. */
static inline void name_call(struct call *call, uint16_t depth, struct call_site site,
                             enum call_kind kind, bool has_entry)
{
    call->function = site.function;
    call->key = site.key;
    call->kind = (uint8_t)kind;
    call->has_entry = has_entry;
    call->trap = !has_entry ? 0 : kind >= CALL_TRAP ? depth : call[-1].trap;
}

static inline void start_call(struct thread *thread, struct call *call, uint16_t depth,
                              uint64_t now, uint64_t running)
{
    uint32_t function = call->function;
    uint16_t *bucket = &thread->buckets[function % CALL_BUCKETS], other = *bucket;

    call->context =
        call->kind == CALL_INTERRUPT || call->kind == CALL_TOPLEVEL ? depth : call[-1].context;
    call->began = now;
    call->running = running;
    call->blocked = thread->blocked;
    call->in_callees = 0;
    call->cpu = thread->cpu;
    call->next_in_bucket = other;
    call->is_kept = true;
    call->is_recursive = call->is_repeated = false;
    *bucket = depth;
    for (; __builtin_expect(other, 0); other = thread->calls.items[other].next_in_bucket) {
        if (thread->calls.items[other].function == function) {
            call->is_repeated = true;
            call->is_recursive = other >= call->context;
            break;
        }
    }
}

static inline void finish_call(struct thread *thread, struct call *call, enum call_kind kind)
{
    uint64_t running = thread->running - call->running;

    thread->buckets[call->function % CALL_BUCKETS] = call->next_in_bucket;
    if (kind == CALL_INTERRUPT) {
        thread->in_interrupts += running;
        thread->running = call->running;
    } else if (kind != CALL_TOPLEVEL) {
        call[-1].in_callees += running;
    }
}

/*
 * plain_calls.c. Plays what events it can, perhaps none, and returns the first that it cannot.
 * `number` is that of `event` in the replay.
 */
const struct event *play_plain_calls(struct timeline *timeline, struct thread *thread,
                                     const struct event *event, const struct event *end,
                                     uint64_t number);

#endif
