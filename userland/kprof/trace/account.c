/* Sums a trace by function, by pair of functions and by thread. */
#include "account.h"

#include <string.h>

#define RECENT_EDGE_BITS 12
#define EDGES_MAX (1u << 22)

struct accountant {
    struct account *account;
    struct map edges, marks;
    struct edge_account unlisted;           /* takes the sums of the pairs beyond the limit */
    uint32_t recent[1 << RECENT_EDGE_BITS]; /* indexes of edges, by a hash of the pair */
};

static size_t recent_edge_slot(const struct call *call)
{
    return (call[-1].function * 0x85ebca6bu + call->function * 0x9e3779b1u) >>
           (32 - RECENT_EDGE_BITS);
}

/* Null unless find_edge has lately seen that pair. */
static struct edge_account *recent_edge(const struct accountant *accountant,
                                        const struct call *call)
{
    const struct account *account = accountant->account;
    struct edge_account *edge;

    if (!account->edges.count)
        return NULL;
    edge = &account->edges.items[accountant->recent[recent_edge_slot(call)]];
    return edge->caller == call[-1].function && edge->callee == call->function ? edge : NULL;
}

static struct edge_account *find_edge(struct accountant *accountant, const struct call *call)
{
    struct account *account = accountant->account;
    uint32_t caller = call[-1].function, edge = map_get(&accountant->edges, caller, call->function);

    if (edge == MAP_ABSENT && account->edges.count == EDGES_MAX)
        return &accountant->unlisted;
    if (edge == MAP_ABSENT) {
        edge = *map_at(&accountant->edges, caller, call->function) = (uint32_t)account->edges.count;
        PUSH(account->edges,
             (struct edge_account){.caller = caller,
                                   .callee = call->function,
                                   .is_interruption = call->kind == CALL_INTERRUPT});
    }
    accountant->recent[recent_edge_slot(call)] = edge;
    return &account->edges.items[edge];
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

static __attribute__((noinline)) void add_any_call(struct accountant *accountant,
                                                   const struct thread *thread,
                                                   const struct call *call, bool has_exit)
{
    struct function_account *sums = &accountant->account->functions.items[call->function];
    uint64_t running = thread->running - call->running;
    struct times total = {call->is_recursive ? 0 : running,
                          call->is_repeated ? 0 : thread->blocked - call->blocked};
    struct edge_account *edge;

    sums->self.running += running - call->in_callees;
    sums->total.running += total.running;
    sums->total.blocked += total.blocked;
    sums->is_kept |= call->is_kept;
    if (!call->is_kept || call->kind == CALL_TOPLEVEL)
        return;
    *(call->is_recursive ? &sums->recursive_calls : &sums->calls) += call->has_entry;
    if (call->has_entry && has_exit)
        histogram_add(&sums->durations, running);
    else
        sums->partial_calls++;
    edge = find_edge(accountant, call);
    edge->calls += call->has_entry;
    edge->total.running += total.running;
    edge->total.blocked += total.blocked;
    if (call->kind == CALL_INTERRUPT)
        rank_interrupt(accountant->account, thread, call);
}

/* Most calls are whole, never waited, and follow a recent one like them. That saves most steps. */
static void on_leave(void *self, const struct thread *thread, const struct call *call,
                     bool has_exit)
{
    struct accountant *accountant = self;
    uint64_t running = thread->running - call->running;
    bool is_plain = has_exit && call->kind == CALL_FUNCTION && call->has_entry &&
                    !call->is_repeated && call->is_kept && thread->blocked == call->blocked;
    struct edge_account *edge = is_plain ? recent_edge(accountant, call) : NULL;
    struct function_account *sums;

    if (!edge) {
        add_any_call(accountant, thread, call, has_exit);
        return;
    }
    edge->calls++;
    edge->total.running += running;
    sums = &accountant->account->functions.items[call->function];
    sums->calls++;
    sums->self.running += running - call->in_callees;
    sums->total.running += running;
    histogram_add(&sums->durations, running);
}

static void on_ran(void *self, const struct thread *thread, uint64_t since)
{
    struct account *account = ((struct accountant *)self)->account;
    struct thread_account *sums = &account->threads[thread->index];
    uint64_t running = thread->running + thread->in_interrupts;

    (void)since;
    account->cpus[thread->cpu] += running - sums->total.running;
    sums->total.running = running;
    sums->turns++;
}

static void on_waited(void *self, struct thread *thread, uint64_t time)
{
    struct account *account = ((struct accountant *)self)->account;

    account->functions.items[top_call(thread)->function].self.blocked += time;
    account->threads[thread->index].total.blocked += time;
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

const char *account_trace(struct analysis *analysis)
{
    struct account *account = analysis->account = allocate(1, sizeof *account);
    struct timeline *timeline = account->timeline = timeline_open(analysis);
    struct accountant accountant = {.account = account};

    account->functions.count = analysis->functions.count;
    account->functions.items = allocate(account->functions.count, sizeof(struct function_account));
    account->threads = allocate(timeline->threads.count, sizeof *account->threads);
    account->cpus = allocate(analysis->profile->cpus, sizeof *account->cpus);
    timeline_replay(timeline, (struct listener){NULL, on_leave, on_ran, on_waited, on_mark,
                                                &accountant, on_stopped, on_last_event});
    endings_finish(&account->endings);
    SORT(account->marks, compare_marks);
    analysis->is_damaged = timeline->totals.repairs[REPAIR_MISSING_RECORD] ||
                           timeline->totals.repairs[REPAIR_MALFORMED_RECORD];
    if (accountant.unlisted.calls || accountant.unlisted.total.running)
        NOTE(analysis, "Lost: the call graph holds only the first %u pairs of functions.",
             EDGES_MAX);
    map_free(&accountant.edges);
    map_free(&accountant.marks);
    if (!timeline->refusal)
        weigh_trace(analysis);
    return timeline->refusal;
}

void account_free(struct account *account)
{
    if (!account)
        return;
    EACH (sums, account->functions)
        histogram_free(&sums->durations);
    EACH (mark, account->marks)
        free(mark->label);
    endings_free(&account->endings);
    timeline_close(account->timeline);
    free(account->marks.items);
    free(account->functions.items);
    free(account->edges.items);
    free(account->threads);
    free(account->cpus);
    free(account);
}

static int compare_threads(const void *a, const void *b, void *context)
{
    const struct thread_account *threads = context;
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

    return threads[left].total.running != threads[right].total.running
               ? COMPARE(threads[right].total.running, threads[left].total.running)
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
