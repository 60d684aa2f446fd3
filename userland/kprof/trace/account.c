/* Sums a trace by function, by pair of functions and by thread. */
#include "account.h"

#include <string.h>

#include "call_tree.h"

#define NO_EDGE UINT32_MAX
#define EDGES_MAX (1u << 22)

struct accountant {
    struct analysis *analysis;
    struct account *account;
    struct map edges, marks;
    struct call_tree *tree; /* null unless stacks are wanted */
    bool lacks_edges;
};

static uint32_t find_edge(struct accountant *accountant, uint32_t caller, uint32_t callee)
{
    struct analysis *analysis = accountant->analysis;
    uint32_t edge = map_get(&accountant->edges, caller, callee);

    if (edge != MAP_ABSENT)
        return edge;
    if (analysis->edges.count == EDGES_MAX) {
        accountant->lacks_edges = true;
        return NO_EDGE;
    }
    PUSH(analysis->edges, (struct edge){.caller = caller, .callee = callee});
    return *map_at(&accountant->edges, caller, callee) = (uint32_t)analysis->edges.count - 1;
}

static void on_enter(void *self, const struct thread *thread, struct call *call)
{
    struct accountant *accountant = self;
    struct function_account *sums = &accountant->account->functions[call->function];
    const struct call *caller = caller_of_call(call);

    if (caller && sums->last_caller != caller->function + 1) {
        sums->last_caller = caller->function + 1;
        sums->last_edge = find_edge(accountant, caller->function, call->function);
    }
    call->edge = caller ? sums->last_edge : NO_EDGE;
    if (accountant->tree)
        call->node = call_tree_enter(accountant->tree, thread, call);
}

static void rank_interrupt(struct account *account, const struct thread *thread,
                           const struct call *call)
{
    struct interrupt interrupt = {.running = thread->running - call->running,
                                  .blocked = thread->blocked - call->blocked,
                                  .began = call->began,
                                  .function = call->function,
                                  .interrupted = call[-1].function,
                                  .thread = thread->index,
                                  .cpu = call->cpu};
    unsigned at = account->longest_count;

    account->longest_count += at < LONGEST_INTERRUPTS;
    for (; at && account->longest[at - 1].running < interrupt.running; at--)
        if (at < LONGEST_INTERRUPTS)
            account->longest[at] = account->longest[at - 1];
    if (at < LONGEST_INTERRUPTS)
        account->longest[at] = interrupt;
}

static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct accountant *accountant = self;
    struct function *function = &accountant->analysis->functions.items[call->function];
    struct function_account *sums = &accountant->account->functions[call->function];
    uint64_t running = thread->running - call->running, own = running - call->in_callees;
    uint64_t total = call->is_recursive ? 0 : running;
    uint64_t blocked = call->is_repeated ? 0 : thread->blocked - call->blocked;

    function->self += own;
    *(call->is_recursive ? &function->recursive_calls : &function->calls) += call->has_entry;
    sums->total += total;
    sums->blocked += blocked;
    if (call->has_entry && has_exit)
        histogram_add(&sums->durations, running);
    else if (call->kind == CALL_TOPLEVEL)
        accountant->account->threads[thread->index].blocked += blocked;
    else
        sums->partial_calls++;
    if (call->edge != NO_EDGE) {
        struct edge *edge = &accountant->analysis->edges.items[call->edge];

        edge->calls += call->has_entry;
        edge->ticks += (double)(int64_t)total;
        edge->blocked += blocked;
    }
    if (call->kind == CALL_INTERRUPT)
        rank_interrupt(accountant->account, thread, call);
    if (accountant->tree)
        accountant->tree->nodes.items[call->node].self += own;
}

static void on_ran(void *self, const struct thread *thread, uint64_t since)
{
    struct account *account = ((struct accountant *)self)->account;

    account->threads[thread->index].running += thread->now - since;
    account->threads[thread->index].turns++;
    account->cpus[thread->cpu] += thread->now - since;
}

static void on_mark(void *self, const struct thread *thread, const char *label, uint64_t value)
{
    struct accountant *accountant = self;
    struct account *account = accountant->account;
    uint32_t index = map_get_text(&accountant->marks, label, 0);
    struct mark_account *mark;

    if (index == MAP_ABSENT && account->marks.count >= MARK_LABELS_MAX) {
        label = "[other labels]";
        index = map_get_text(&accountant->marks, label, 0);
    }
    if (index == MAP_ABSENT) {
        index = (uint32_t)account->marks.count;
        PUSH(account->marks, (struct mark_account){.label = format_text("%s", label),
                                                   .first = UINT64_MAX,
                                                   .min_value = UINT64_MAX});
        *map_at_text(&accountant->marks, account->marks.items[index].label, 0) = index;
    }
    mark = &account->marks.items[index];
    mark->count++;
    mark->first = thread->now < mark->first ? thread->now : mark->first;
    mark->last = thread->now > mark->last ? thread->now : mark->last;
    mark->min_value = value < mark->min_value ? value : mark->min_value;
    mark->max_value = value > mark->max_value ? value : mark->max_value;
}

static void on_stopped(void *self, const struct thread *thread)
{
    endings_stopped(&((struct accountant *)self)->account->endings, thread);
}

static void on_last_event(void *self, uint32_t run, uint32_t cpu, const struct event *event,
                          const char *label)
{
    struct account *account = ((struct accountant *)self)->account;

    endings_last_event(&account->endings, account->timeline, run, cpu, event, label);
}

static int compare_marks(const void *a, const void *b)
{
    const struct mark_account *left = a, *right = b;

    return left->first != right->first ? COMPARE(left->first, right->first)
                                       : strcmp(left->label, right->label);
}

const char *account_trace(struct analysis *analysis, struct analysis_options options)
{
    struct account *account = analysis->account = allocate(1, sizeof *account);
    struct timeline *timeline = account->timeline = timeline_open(analysis, options);
    struct call_tree tree = {0};
    struct accountant accountant = {
        .analysis = analysis, .account = account, .tree = options.stacks ? &tree : NULL};

    account->functions = allocate(analysis->functions.count, sizeof *account->functions);
    account->threads = allocate(timeline->threads.count, sizeof *account->threads);
    account->cpus = allocate(analysis->profile->cpus, sizeof *account->cpus);
    timeline_replay(timeline, (struct listener){on_enter, on_leave, on_ran, on_mark, &accountant,
                                                on_stopped, on_last_event});
    endings_finish(&account->endings);
    for (uint32_t index = 0; index < analysis->functions.count; index++) {
        analysis->functions.items[index].total = (double)account->functions[index].total;
        analysis->ticks = add_counts(analysis->ticks, analysis->functions.items[index].self);
    }
    SORT(account->marks, compare_marks);
    analysis->has_stacks = true;
    analysis->is_damaged = timeline->totals.repairs[REPAIR_MISSING_RECORD] ||
                           timeline->totals.repairs[REPAIR_MALFORMED_RECORD];
    if (accountant.lacks_edges)
        PUSH(analysis->notes,
             format_text("Lost: the call graph holds only the first %u pairs of functions.",
                         EDGES_MAX));
    if (!timeline->refusal)
        add_stacks(&timeline->sites.resolver, accountant.tree);
    call_tree_free(&tree);
    map_free(&accountant.edges);
    map_free(&accountant.marks);
    return timeline->refusal;
}

void account_free(struct analysis *analysis)
{
    struct account *account = analysis->account;

    if (!account)
        return;
    for (size_t index = 0; index < analysis->functions.count; index++)
        histogram_free(&account->functions[index].durations);
    EACH (mark, account->marks)
        free(mark->label);
    endings_free(&account->endings);
    timeline_close(account->timeline);
    free(account->marks.items);
    free(account->functions);
    free(account->threads);
    free(account->cpus);
    free(account);
}

static int compare_threads(const void *a, const void *b, void *context)
{
    const struct thread_account *threads = context;
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

    return threads[left].running != threads[right].running
               ? COMPARE(threads[right].running, threads[left].running)
               : COMPARE(left, right);
}

uint32_t *rank_threads(const struct account *account)
{
    size_t count = account->timeline->threads.count;
    uint32_t *order = allocate(count, sizeof *order);

    for (uint32_t index = 0; index < count; index++)
        order[index] = index;
    qsort_r(order, count, sizeof *order, compare_threads, account->threads);
    return order;
}
