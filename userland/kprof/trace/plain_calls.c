/*
 * Nearly every event is an entry, or the exit of the innermost call, and needs no repair. These
 * loops play runs of those with their state in registers, and leave the rest to call_stack.c.
 */
#include "calls.h"

/* The last call that fits without growing the stack or passing the limit on depth. */
static const struct call *last_call(const struct thread *thread)
{
    size_t room = thread->inferred + CALL_DEPTH_MAX;

    return &thread->calls.items[(room < thread->calls.room ? room : thread->calls.room) - 1];
}

static inline bool is_plain_entry(struct timeline *timeline, const struct call *top,
                                  const struct call *last, uint32_t function, bool has_tail_calls)
{
    return top < last && !(top->key & KEY_DEAD_END) &&
           !(has_tail_calls && top->has_entry &&
             is_tail_call(&timeline->sites, top->function, function));
}

/* The survey needs only the latest time, to order the CPUs' turns. */
static inline __attribute__((always_inline)) const struct event *
survey(struct timeline *timeline, struct thread *thread, const struct event *event,
       const struct event *end, uint64_t number, bool has_tail_calls)
{
    const struct call *last = last_call(thread);
    struct call *top = top_call(thread);
    uint64_t latest = 0;

    for (; event < end; event++, number++) {
        const struct call_site *site = recent_site(&timeline->sites, event);

        if (!site)
            break;
        if (event->kind == EVENT_EXIT && top->key == site->key) {
            top--;
        } else if (event->kind == EVENT_ENTER &&
                   is_plain_entry(timeline, top, last, site->function, has_tail_calls)) {
            name_call(++top, 0, *site, CALL_FUNCTION, true);
            top->entry_event = number;
        } else {
            break;
        }
        latest = event->time > latest ? event->time : latest;
    }
    thread->calls.count = (size_t)(top - thread->calls.items) + 1;
    latest = time_at(timeline->clock, latest);
    thread_run_until(thread, latest > thread->now ? latest : thread->now);
    return event;
}

static inline __attribute__((always_inline)) const struct event *
play(struct timeline *timeline, struct thread *thread, const struct event *event,
     const struct event *end, bool has_tail_calls)
{
    const struct listener *listener = &timeline->listener;
    const struct call *last = last_call(thread);
    struct call *top = top_call(thread);
    uint64_t lag = thread->now - thread->running;

    for (; event < end; event++) {
        const struct call_site *site = recent_site(&timeline->sites, event);
        uint64_t now = time_at(timeline->clock, event->time);

        if (!site || now < thread->now)
            break;
        if (event->kind == EVENT_EXIT && top->key == site->key) {
            thread->now = now;
            thread->running = now - lag;
            thread->calls.count--;
            finish_call(thread, top, CALL_FUNCTION);
            listener->leave(listener->self, thread, top--, true);
        } else if (event->kind == EVENT_ENTER &&
                   is_plain_entry(timeline, top, last, site->function, has_tail_calls)) {
            thread->now = now;
            thread->running = now - lag;
            name_call(++top, 0, *site, CALL_FUNCTION, true);
            start_call(thread, top, (uint16_t)thread->calls.count++, now, now - lag);
            if (listener->enter)
                listener->enter(listener->self, thread, top);
        } else {
            break;
        }
    }
    return event;
}

const struct event *play_plain_calls(struct timeline *timeline, struct thread *thread,
                                     const struct event *event, const struct event *end,
                                     uint64_t number)
{
    bool has_tail_calls = timeline->sites.cpu->only_jumps_to;

    if (thread->doomed)
        return event;
    if (!timeline->is_surveyed)
        return has_tail_calls ? survey(timeline, thread, event, end, number, true)
                              : survey(timeline, thread, event, end, number, false);
    if (timeline->filter || !timeline->listener.leave)
        return event;
    return has_tail_calls ? play(timeline, thread, event, end, true)
                          : play(timeline, thread, event, end, false);
}
