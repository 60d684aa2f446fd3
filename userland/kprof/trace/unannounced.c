#include "unannounced.h"

#define EVENTS_AFTER_SWITCH 8 /* within which a new thread's function is entered */
#define PILE 3                /* so many open calls of one handler are no honest nesting */

static const struct function *function_at(const struct timeline *timeline, uint32_t index)
{
    return &timeline->sites.resolver->analysis->functions.items[index];
}

/* Inferred calls are not looked at: the survey does not have them. */
static unsigned reach_from_top(struct timeline *timeline, const struct thread *thread,
                               uint32_t function)
{
    const struct call *top = top_call(thread);

    return top->has_entry && top->kind == CALL_FUNCTION
               ? reach_of(timeline->sites.entrances, function_at(timeline, top->function),
                          function_at(timeline, function))
               : REACH_UNKNOWN;
}

static bool cannot_call(unsigned reach)
{
    return !(reach & (REACH_NAMED | REACH_UNKNOWN));
}

static bool never_returns(const struct timeline *timeline, uint64_t number)
{
    return timeline->are_doubts_settled && map_get(&timeline->unreturned, number, 0) != MAP_ABSENT;
}

static struct preamble explain_handler(struct timeline *timeline, const struct thread *thread,
                                       struct watch *watch, unsigned reach, uint64_t number)
{
    bool is_doomed = watch->piles_up && never_returns(timeline, number);

    return (struct preamble){
        .ends_doomed_trap = thread->doomed && (is_doomed || reach & REACH_TRAP_RETURN),
        .trap = {trap_of_handler(&timeline->sites, watch), is_doomed ? KEY_DOOMED : KEY_IMPLIED},
        .trap_kind = watch->entrance.kind <= HANDLER_TRAP ? CALL_TRAP : CALL_INTERRUPT,
        .is_watched = true};
}

/*
 * It is a new thread if the call below it never returns. Where it might instead be a handler that
 * no trap event announced, it must never return itself.
 */
static struct preamble explain_after_switch(struct timeline *timeline, struct thread *thread,
                                            uint64_t number)
{
    struct call *top = top_call(thread);

    if (timeline->are_doubts_settled)
        return (struct preamble){.begins_thread = never_returns(timeline, number)};
    if (!timeline->sites.entrances->has_trap_calls)
        return (struct preamble){.is_watched = true};
    if (!(top->key & KEY_WATCHED)) {
        top->key |= KEY_WATCHED;
        top->watched_event = number;
    }
    return (struct preamble){0};
}

struct preamble explain_entry(struct timeline *timeline, struct thread *thread, uint32_t function,
                              uint64_t number)
{
    struct watch *watch = watch_of(&timeline->sites, function);
    struct preamble preamble = {0};
    unsigned reach;

    if (!watch || (!watch->checks_left && !thread->doomed) || top_call(thread)->kind >= CALL_TRAP)
        return preamble;
    reach = reach_from_top(timeline, thread, function);
    if (watch->entrance.kind && !(reach & REACH_NAMED) &&
        (!watch->entrance.has_other_callers || cannot_call(reach)))
        return explain_handler(timeline, thread, watch, reach, number);
    if (!cannot_call(reach)) {
        watch->checks_left -= watch->checks_left && watch->checks_left != CHECKS_FOR_EVER;
        return preamble;
    }
    if (thread->doomed)
        return (struct preamble){.ends_doomed_trap = true};
    if (!watch->entrance.is_hidden)
        return preamble;
    watch->checks_left = CHECKS_FOR_EVER;
    if (thread->id && number - thread->switched_event < EVENTS_AFTER_SWITCH)
        preamble = explain_after_switch(timeline, thread, number);
    if (!preamble.begins_thread && timeline->totals.unexplained.count++ == 0) {
        timeline->totals.unexplained.caller = top_call(thread)->function;
        timeline->totals.unexplained.callee = function;
    }
    return preamble;
}

void note_unreturned(struct timeline *timeline, const struct thread *thread,
                     const struct call *call)
{
    unsigned open = 0;

    *map_at(&timeline->unreturned, call->watched_event, 0) = true;
    if (!is_implied_trap(&call[-1])) {
        timeline->needs_second_survey = true;
        return;
    }
    for (const struct call *other = call; other > thread->calls.items && open < PILE; other--)
        open += other->function == call->function && is_implied_trap(&other[-1]);
    if (open == PILE && watch_of(&timeline->sites, call->function))
        timeline->needs_second_survey = watch_of(&timeline->sites, call->function)->piles_up = true;
}
