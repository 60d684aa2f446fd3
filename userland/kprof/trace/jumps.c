#include "jumps.h"

static unsigned reach_from(struct timeline *timeline, const struct call *call, uint32_t function)
{
    const struct function *functions = timeline->sites.resolver->analysis->functions.items;

    return call->kind == CALL_FUNCTION ? reach_of(timeline->sites.entrances,
                                                  &functions[call->function], &functions[function])
                                       : 0;
}

/*
 * Where a jump from `top` has led, if `function` is entered next. Calls that return cannot have
 * been left; with `is_ending`, none does. Inferred calls are not looked at: the survey lacks them.
 */
static const struct call *find_catcher(struct timeline *timeline, const struct call *top,
                                       uint32_t function, bool is_ending)
{
    unsigned thrower = reach_from(timeline, top, function);
    const struct call *call = top, *nearest = NULL;

    if (top->kind != CALL_FUNCTION || thrower & (REACH_NAMED | REACH_POINTER))
        return top;
    while (is_ending || call->key & KEY_DEAD_END) {
        unsigned reach;

        if (!(--call)->has_entry)
            return thrower & REACH_LONGJMP ? call : nearest ? nearest : top;
        reach = reach_from(timeline, call, function);
        if (reach & REACH_SETJMP && reach & (REACH_NAMED | REACH_POINTER))
            return call;
        if (!nearest &&
            reach & (thrower & REACH_LONGJMP ? REACH_NAMED | REACH_POINTER : REACH_NAMED))
            nearest = call;
    }
    return nearest ? nearest : top;
}

const struct call *running_call(struct timeline *timeline, const struct thread *thread,
                                uint32_t function)
{
    const struct call *top = top_call(thread);
    const struct watch *watch = watch_of(&timeline->sites, function);

    if (!(top->key & KEY_DEAD_END) || thread->doomed || (watch && watch->entrance.kind))
        return top;
    return find_catcher(timeline, top, function, false);
}

static bool is_looking(const struct timeline *timeline)
{
    return !timeline->are_doubts_settled && timeline->sites.entrances->has_hooks;
}

void note_skipped_call(struct timeline *timeline, const struct call *call)
{
    if (is_looking(timeline) && !is_implied_trap(call))
        PUSH(timeline->dead_ends, call->entry_event);
}

static bool shows_jump(struct timeline *timeline, const struct call *call)
{
    if (call->kind != CALL_FUNCTION)
        return false;
    return reach_from(timeline, call, call->function) & REACH_LONGJMP ||
           (call[-1].has_entry &&
            find_catcher(timeline, call - 1, call->function, true) != call - 1);
}

/* Every trace ends with open calls. Only a sign of a jump is worth a second survey. */
void note_open_calls(struct timeline *timeline, const struct thread *thread)
{
    bool has_jumped = false;

    if (!is_looking(timeline))
        return;
    EACH (call, thread->calls)
        has_jumped = has_jumped || shows_jump(timeline, call);
    EACH (call, thread->calls)
        if (has_jumped && call->has_entry)
            note_skipped_call(timeline, call);
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool settle_jumps(struct timeline *timeline)
{
    SORT(timeline->dead_ends, compare_numbers);
    return timeline->dead_ends.count;
}
