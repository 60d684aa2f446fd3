/*
 * Matches one thread's exits with its entries.
 *
 * An exit with no entry belongs to a call that was open before the thread's first event. The survey
 * notes it, and later replays open it at the start, as "inferred". Matching never looks at inferred
 * calls, so every replay decides alike.
 */
#include "calls.h"
#include "jumps.h"
#include "unannounced.h"

static void mask_clock(const struct timeline *timeline, struct thread *thread)
{
    thread->running_mask =
        filter_keeps(timeline->filter, top_call(thread)->context_matches) ? UINT64_MAX : 0;
}

static void filter_entry(const struct timeline *timeline, struct thread *thread, struct call *call)
{
    const struct analysis *analysis = timeline->sites.resolver->analysis;
    const struct call *caller = caller_of_call(call);

    call->context_matches = call->stack_matches = analysis->functions.items[call->function].matches;
    call->context_matches |= caller ? caller->context_matches : 0;
    call->stack_matches |= call->kind == CALL_TOPLEVEL ? 0 : call[-1].stack_matches;
    call->is_kept =
        filter_keeps(timeline->filter,
                     timeline->keeps_by_whole_stack ? call->stack_matches : call->context_matches);
    mask_clock(timeline, thread);
}

static void filter_exit(const struct timeline *timeline, struct thread *thread, struct call *call)
{
    if (call->kind == CALL_TOPLEVEL)
        return;
    if (call->kind != CALL_INTERRUPT || timeline->keeps_by_whole_stack)
        call[-1].is_kept |= call->is_kept;
    mask_clock(timeline, thread);
}

static void push(struct timeline *timeline, struct thread *thread, struct call_site site,
                 enum call_kind kind, bool has_entry)
{
    uint16_t depth = (uint16_t)thread->calls.count;
    struct call *call;

    if (depth == thread->calls.room)
        thread->calls.items = vector_grow(thread->calls.items, &thread->calls.room, sizeof *call);
    call = &thread->calls.items[thread->calls.count++];
    name_call(call, depth, site, kind, has_entry);
    if (!timeline->is_surveyed)
        return;
    start_call(thread, call, depth, thread->now, thread->running);
    if (timeline->filter)
        filter_entry(timeline, thread, call);
    if (timeline->listener.enter)
        timeline->listener.enter(timeline->listener.self, thread, call);
}

static void pop(struct timeline *timeline, struct thread *thread, bool has_exit)
{
    struct call *call = top_call(thread);

    thread->calls.count--;
    if (call->key == KEY_DOOMED)
        thread->doomed = 0;
    if (call->key & KEY_WATCHED && !has_exit && !timeline->are_doubts_settled)
        note_unreturned(timeline, thread, call);
    if (!timeline->is_surveyed)
        return;
    if (timeline->listener.leave)
        timeline->listener.leave(timeline->listener.self, thread, call, has_exit);
    if (timeline->filter)
        filter_exit(timeline, thread, call);
    finish_call(thread, call, call->kind);
}

static uint32_t toplevel_function(struct call_sites *sites, const struct thread *thread)
{
    uint32_t *function = thread->id ? &sites->toplevel : &sites->no_thread;

    if (*function == NO_FUNCTION)
        *function = resolve_marker(sites->resolver, thread->id ? "[toplevel]" : "[no thread]");
    return *function;
}

void stack_begin(struct timeline *timeline, struct thread *thread)
{
    thread->life = timeline->totals.lives++;
    thread->inferred = thread->orphans = 0;
    thread->has_ended = false;
    thread->running_mask = UINT64_MAX;
    push(timeline, thread,
         (struct call_site){toplevel_function(&timeline->sites, thread), KEY_NONE}, CALL_TOPLEVEL,
         false);
    while (timeline->is_surveyed && timeline->next_orphan < timeline->orphans.count &&
           timeline->orphans.items[timeline->next_orphan].life == thread->life) {
        uint32_t function = timeline->orphans.items[timeline->next_orphan++].function;

        push(timeline, thread, (struct call_site){function, KEY_NONE}, CALL_FUNCTION, false);
        thread->inferred++;
    }
}

void stack_end(struct timeline *timeline, struct thread *thread)
{
    note_open_calls(timeline, thread);
    while (thread->calls.count) {
        timeline->totals.repairs[REPAIR_NO_EXIT] +=
            top_call(thread)->has_entry && !thread->has_ended;
        pop(timeline, thread, false);
    }
    free(thread->calls.items);
    thread->calls.items = NULL;
    thread->calls.room = 0;
}

static void enter(struct timeline *timeline, struct thread *thread, struct call_site site,
                  enum call_kind kind, uint64_t now)
{
    const struct call *top = top_call(thread);

    thread_run_until(thread, now);
    if (timeline->sites.cpu->only_jumps_to && top->has_entry &&
        is_tail_call(&timeline->sites, top->function, site.function)) {
        timeline->totals.repairs[REPAIR_TAIL_CALL]++;
        pop(timeline, thread, true);
    } else if (thread->calls.count - thread->inferred > CALL_DEPTH_MAX) {
        /* If these calls do return, their exits will open them again as inferred. */
        timeline->totals.repairs[REPAIR_TOO_DEEP]++;
        stack_end(timeline, thread);
        stack_begin(timeline, thread);
    }
    push(timeline, thread, site, kind, true);
}

/* Calls that were skipped end at their thread's last event: the time since is the survivor's. */
static void abandon_above(struct timeline *timeline, struct thread *thread, size_t depth)
{
    while (thread->calls.count > depth + 1) {
        timeline->totals.repairs[REPAIR_ABANDONED]++;
        note_skipped_call(timeline, top_call(thread));
        pop(timeline, thread, false);
    }
}

static void return_from(struct timeline *timeline, struct thread *thread, size_t depth,
                        uint64_t now)
{
    abandon_above(timeline, thread, depth);
    thread_run_until(thread, now);
    pop(timeline, thread, true);
    if (is_implied_trap(top_call(thread)))
        pop(timeline, thread, true);
}

static void enter_implied_trap(struct timeline *timeline, struct thread *thread,
                               const struct preamble *preamble, uint64_t now)
{
    struct call *trap;

    timeline->totals.repairs[REPAIR_IMPLIED_TRAP]++;
    enter(timeline, thread, preamble->trap, preamble->trap_kind, now);
    trap = top_call(thread);
    trap->trap = trap[-1].trap; /* no trap event ends it, and older calls may return across it */
    if (trap->key == KEY_DOOMED)
        thread->doomed = (uint16_t)(thread->calls.count - 1);
}

/* The time since the last event stays with the calls that were left: they ran up to the jump. */
static void follow_jump(struct timeline *timeline, struct thread *thread, uint32_t function,
                        uint64_t now)
{
    const struct call *catcher = running_call(timeline, thread, function);

    while (top_call(thread) != catcher) {
        timeline->totals.repairs[REPAIR_JUMP]++;
        thread_run_until(thread, now);
        pop(timeline, thread, false);
    }
}

static void number_call(struct timeline *timeline, struct call *call, uint64_t number)
{
    if (!timeline->are_doubts_settled) {
        call->entry_event = number;
    } else if (number == next_dead_end(timeline)) {
        call->key |= KEY_DEAD_END;
        timeline->dead_ends_met++;
    }
}

static void enter_function(struct timeline *timeline, struct thread *thread, struct call_site site,
                           uint64_t number, uint64_t now)
{
    struct preamble preamble;
    struct call *call;

    follow_jump(timeline, thread, site.function, now);
    preamble = explain_entry(timeline, thread, site.function, number);
    if (preamble.begins_thread) {
        timeline->totals.repairs[REPAIR_NEW_THREAD]++;
        thread->has_ended = true;
        stack_end(timeline, thread);
        stack_begin(timeline, thread);
    }
    timeline->totals.repairs[REPAIR_DOOMED_TRAP] += preamble.ends_doomed_trap;
    while (preamble.ends_doomed_trap && thread->doomed)
        pop(timeline, thread, false);
    if (preamble.trap.key != KEY_NONE)
        enter_implied_trap(timeline, thread, &preamble, now);
    enter(timeline, thread, site, CALL_FUNCTION, now);
    call = top_call(thread);
    if (preamble.is_watched || is_implied_trap(&call[-1])) {
        call->key |= KEY_WATCHED;
        if (!timeline->are_doubts_settled)
            call->watched_event = number;
    }
}

static void close_orphan(struct timeline *timeline, struct thread *thread,
                         const struct event *event, uint64_t now)
{
    /* Nothing older than a trap can return inside it. */
    if (top_call(thread)->trap || thread->orphans == CALL_DEPTH_MAX) {
        timeline->totals.repairs[REPAIR_STRAY_EXIT]++;
        thread_run_until(thread, now);
        return;
    }
    timeline->totals.repairs[REPAIR_NO_ENTRY]++;
    thread->orphans++;
    abandon_above(timeline, thread, thread->inferred);
    thread_run_until(thread, now);
    if (!timeline->is_surveyed) {
        struct event entry = *event;

        entry.kind = event->kind == EVENT_EXIT ? EVENT_ENTER : event->kind;
        PUSH(timeline->orphans,
             (struct orphan){thread->life, call_site_of(&timeline->sites, &entry).function,
                             thread->orphans});
    } else if (thread->inferred) {
        thread->inferred--;
        pop(timeline, thread, true);
    }
}

static void exit_function(struct timeline *timeline, struct thread *thread,
                          const struct event *event, uint32_t key, uint64_t now)
{
    size_t depth = thread->calls.count - 1;

    while (depth > thread->inferred && (thread->calls.items[depth].key & ~KEY_FLAGS) != key)
        depth--;
    if (depth > thread->inferred)
        return_from(timeline, thread, depth, now);
    else
        close_orphan(timeline, thread, event, now);
}

static void leave_trap(struct timeline *timeline, struct thread *thread, uint64_t now)
{
    if (top_call(thread)->trap)
        return_from(timeline, thread, top_call(thread)->trap, now);
    else
        close_orphan(timeline, thread, &(struct event){.kind = EVENT_LEAVE}, now);
}

static void play_event(struct timeline *timeline, struct thread *thread, const struct event *event,
                       uint64_t number)
{
    uint64_t now = time_in_order(timeline, thread, event);

    timeline->totals.announced_traps += event->kind > EVENT_EXIT;
    if (event->kind == EVENT_EXIT) {
        exit_function(timeline, thread, event, call_site_of(&timeline->sites, event).key, now);
    } else if (event->kind == EVENT_LEAVE) {
        leave_trap(timeline, thread, now);
    } else {
        struct call_site site = call_site_of(&timeline->sites, event);

        if (event->kind == EVENT_ENTER)
            enter_function(timeline, thread, site, number, now);
        else
            enter(timeline, thread, site,
                  event->kind == EVENT_INTERRUPT ? CALL_INTERRUPT : CALL_TRAP, now);
        number_call(timeline, top_call(thread), number);
    }
}

size_t stack_play(struct timeline *timeline, struct thread *thread, const struct event *events,
                  const struct event *end)
{
    uint64_t first = timeline->totals.events;

    for (const struct event *event = events;; event++) {
        uint64_t plain = next_dead_end(timeline) - first;

        event = play_plain_calls(timeline, thread, event,
                                 plain < (size_t)(end - events) ? events + plain : end,
                                 first + (size_t)(event - events));
        if (event == end || event->kind > EVENT_LEAVE)
            return (size_t)(event - events);
        play_event(timeline, thread, event, first + (size_t)(event - events));
    }
}
