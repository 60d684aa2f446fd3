#include "spans.h"

#include <math.h>

#include "../base/progress.h"
#include "../trace/account.h"

/* Beyond these a browser would crawl. Later amounts are still summed, but without their times. */
#define SPANS_MAX 3000000
#define NODES_MAX (1u << 21)
#define NONE UINT32_MAX

struct timed_mark {
    uint64_t time, value;
    uint32_t owner, label;
};

struct thread_state {
    uint64_t billed;     /* of its time on a CPU */
    uint32_t open_entry; /* plus one; the entry that its latest call began, if that has no amount */
    uint32_t owner, owner_cpu; /* the second plus one */
};

/* A call's `node` is its own. Its `edge` is the entry that it began, if it did. */
struct tracer {
    struct ledger *ledger;
    const struct timeline *timeline;
    bool is_blocked;
    struct thread_state *threads;
    uint32_t *sites; /* of each function, plus one */
    VECTOR(uint32_t) interrupts;
    VECTOR(struct timed_mark) marks;
    VECTOR(char *) labels;
    struct map label_indexes;
    bool is_full, is_pruned;
    uint64_t full_from; /* the earliest time that is left out */
};

/* Runs are laid end to end. */
static uint64_t page_time(const struct tracer *tracer, uint64_t time)
{
    return add_counts(tracer->timeline->totals.span, time);
}

static bool has_room_at(struct tracer *tracer, uint64_t time)
{
    if (!tracer->ledger->is_compared &&
        tracer->ledger->entries.count + tracer->marks.count < SPANS_MAX)
        return true;
    tracer->full_from = tracer->is_full && tracer->full_from < time ? tracer->full_from : time;
    tracer->is_full = true;
    return false;
}

static struct stack stack_of(const struct tracer *tracer, const struct thread *thread)
{
    return (struct stack){.cpu = tracer->is_blocked ? KPROF_ANY_CPU : thread->cpu,
                          .task = tracer->ledger->analysis->account->first_task + thread->index};
}

static uint32_t owner_now(struct tracer *tracer, const struct thread *thread)
{
    struct thread_state *state = &tracer->threads[thread->index];
    struct stack stack = stack_of(tracer, thread);

    if (state->owner_cpu != thread->cpu + 1)
        state->owner = owner_of_stack(tracer->ledger, &stack);
    state->owner_cpu = thread->cpu + 1;
    return state->owner;
}

/* Returns the index of a new entry, or NONE. */
static uint32_t add_span(struct tracer *tracer, const struct thread *thread, struct entry entry,
                         uint64_t began)
{
    entry.owner = owner_now(tracer, thread);
    if (!has_room_at(tracer, page_time(tracer, began))) {
        sum_entry(tracer->ledger, entry);
        return NONE;
    }
    entry.when = add_counts(page_time(tracer, began), 1);
    PUSH(tracer->ledger->entries, entry);
    return (uint32_t)tracer->ledger->entries.count - 1;
}

/* Gives the time since the thread's last event to the call that was innermost. */
static void bill(struct tracer *tracer, const struct thread *thread, const struct call *call)
{
    struct thread_state *state = &tracer->threads[thread->index];
    uint64_t amount = thread->running + thread->in_interrupts - state->billed;

    state->billed += amount;
    if (state->open_entry)
        tracer->ledger->entries.items[state->open_entry - 1].amount = amount;
    else if (amount)
        add_span(tracer, thread, (struct entry){call->node, .amount = amount},
                 thread->now - amount);
    state->open_entry = 0;
}

/* In a full tree, a new stack is its caller's. */
static uint32_t node_for(struct tracer *tracer, const struct thread *thread,
                         const struct call *caller, const struct call *call)
{
    struct ledger *ledger = tracer->ledger;
    struct stack stack = stack_of(tracer, thread);
    uint32_t parent = caller ? caller->node : node_of_task(ledger, &stack), node;
    uint32_t *site = &tracer->sites[call->function];
    size_t nodes = ledger->nodes.count;

    if (!*site)
        *site = 1 + site_of(ledger, call->function, NO_IMAGE, 0);
    if (caller && nodes >= NODES_MAX &&
        map_get(&ledger->children, parent, *site - 1) == MAP_ABSENT) {
        tracer->is_pruned = true;
        return parent;
    }
    node = child_node(ledger, parent, *site - 1);
    if (node > nodes && call->kind == CALL_INTERRUPT)
        PUSH(tracer->interrupts, node);
    return node;
}

static bool is_counted(const struct call *call)
{
    const struct call *caller = caller_of_call(call);

    return call->has_entry && call->kind != CALL_TOPLEVEL &&
           (!caller || caller->node != call->node);
}

static void on_enter(void *self, const struct thread *thread, struct call *call)
{
    struct tracer *tracer = self;

    if (call->kind != CALL_TOPLEVEL)
        bill(tracer, thread, call - 1);
    call->node = node_for(tracer, thread, caller_of_call(call), call);
    call->edge = is_counted(call)
                     ? add_span(tracer, thread, (struct entry){.node = call->node}, thread->now)
                     : NONE;
    tracer->threads[thread->index].open_entry = call->edge + 1;
}

/* Only now is it known whether the filter keeps the call. */
static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct tracer *tracer = self;

    (void)has_exit;
    bill(tracer, thread, call);
    if (call->is_kept && call->edge != NONE)
        tracer->ledger->entries.items[call->edge].bills.count = 1;
    else if (call->is_kept && is_counted(call))
        sum_entry(tracer->ledger,
                  (struct entry){call->node, owner_now(tracer, thread), .bills.count = 1});
}

static void on_ran(void *self, const struct thread *thread, uint64_t since)
{
    (void)since;
    bill(self, thread, top_call(thread));
}

static void on_mark(void *self, const struct thread *thread, const char *label, uint64_t value)
{
    struct tracer *tracer = self;
    uint32_t index = map_get_text(&tracer->label_indexes, label, 0);
    uint64_t time = page_time(tracer, thread->now);

    if (!has_room_at(tracer, time))
        return;
    if (index == MAP_ABSENT) {
        char *copy = format_text("%s", label);

        index = *map_at_text(&tracer->label_indexes, copy, 0) = (uint32_t)tracer->labels.count;
        PUSH(tracer->labels, copy);
    }
    PUSH(tracer->marks, (struct timed_mark){time, value, owner_now(tracer, thread), index});
}

static void forget_node(void *self, const struct thread *thread, struct call *call)
{
    (void)self;
    (void)thread;
    call->node = NONE;
}

/* Few calls ever wait, so only those get a node. A stack goes through interrupts here. */
static void on_waited(void *self, struct thread *thread, uint64_t time)
{
    struct call *calls = thread->calls.items;
    size_t depth = thread->calls.count;

    while (depth && calls[depth - 1].node == NONE)
        depth--;
    for (; depth < thread->calls.count; depth++)
        calls[depth].node = node_for(self, thread, depth ? &calls[depth - 1] : NULL, &calls[depth]);
    add_span(self, thread, (struct entry){top_call(thread)->node, .amount = time}, thread->now);
}

/* A streamed trace has the times of its stream, as --from and the other measures do. */
static double first_time(const struct tracer *tracer)
{
    const struct slicing *slicing = &tracer->timeline->profile->slicing;
    uint64_t first = tracer->timeline->clock.first_cycle;

    if (!slicing->bounds.count || first == UINT64_MAX)
        return 0;
    return round((double)(int64_t)(first - slicing->origin) * NANOSECOND_HZ /
                 (double)slicing->cycles_hz);
}

static void put_trace(struct json *json, struct bulk *bulk, const struct tracer *tracer)
{
    json_object(json, "trace");
    json_real(json, "firstTime", first_time(tracer), 17);
    json_count(json, "runs", tracer->timeline->profile->recordings.count);
    json_count_or_null(json, "fullFrom", tracer->full_from, tracer->is_full);
    json_bool(json, "isBlocked", tracer->is_blocked);
    json_bool(json, "isPruned", tracer->is_pruned);
    json_array(json, "labels");
    EACH (label, tracer->labels)
        json_string(json, NULL, *label);
    json_end(json);
    PUT_COLUMN(bulk, json, "interrupts", node, tracer->interrupts, *node);
    PUT_COLUMN(bulk, json, "markTime", mark, tracer->marks,
               folded(mark->time - (mark > tracer->marks.items ? mark[-1].time : 0)));
    PUT_COLUMN(bulk, json, "markOwner", mark, tracer->marks, mark->owner);
    PUT_COLUMN(bulk, json, "markLabel", mark, tracer->marks, mark->label);
    PUT_COLUMN(bulk, json, "markLow", mark, tracer->marks, (uint32_t)mark->value);
    PUT_COLUMN(bulk, json, "markHigh", mark, tracer->marks, mark->value >> 32);
    json_end(json);
}

const char *enter_trace(struct ledger *ledger, struct json *json, struct bulk *bulk)
{
    const struct analysis *analysis = ledger->analysis;
    struct timeline *timeline = analysis->account->timeline;
    struct tracer tracer = {ledger, timeline, analysis->shown->measure->source == MEASURE_BLOCKED,
                            allocate(timeline->threads.count, sizeof *tracer.threads),
                            .sites = allocate(analysis->functions.count, sizeof *tracer.sites)};

    timeline_replay(timeline,
                    tracer.is_blocked
                        ? (struct listener){forget_node, .waited = on_waited, .self = &tracer}
                        : (struct listener){on_enter, on_leave, on_ran, .mark = on_mark, &tracer});
    progress_end();
    put_trace(json, bulk, &tracer);
    EACH (label, tracer.labels)
        free(*label);
    free(tracer.labels.items);
    free(tracer.marks.items);
    free(tracer.interrupts.items);
    free(tracer.sites);
    free(tracer.threads);
    map_free(&tracer.label_indexes);
    return timeline->refusal;
}
