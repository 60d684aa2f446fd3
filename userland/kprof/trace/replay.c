/*
 * Merges the CPUs of one run. They affect each other only through the threads that they hand over,
 * so each CPU plays until it gives up its thread, and then waits for its turn in order of time.
 *
 * A CPU is dark while its events are missing. A thread that was switched out meanwhile may have run
 * there unseen, so its stack cannot be trusted.
 */
#include <inttypes.h>
#include <string.h>

#include "../base/progress.h"
#include "timeline.h"

#define BATCH_EVENTS 128
#define UNNAMED_LABEL_BYTES 32
#define EVENTS_TO_HIDE_A_RUN 3 /* a switch to a thread, a call, and a switch away */

enum turn {
    TURN_SWITCH, /* take up the thread that it switched to */
    TURN_RESUME, /* begin again at its next event */
    TURN_DARKEN,
    TURN_NONE
};

struct cpu {
    uint32_t number;
    uint64_t now, thread_id;
    enum turn turn;
    uint64_t turn_time;
    bool is_dark, was_overwritten, filled_up;
    struct event_reader reader;
    struct event *next, *end;
    size_t last_count;
    struct event last[LAST_EVENTS];
    struct event events[BATCH_EVENTS];
};

struct replay {
    struct timeline *timeline;
    const struct recording *recording;
    uint32_t run;
    VECTOR(struct extent) extents;  /* by CPU */
    VECTOR(struct cpu *) cpus;      /* a heap, with the next turn first */
    VECTOR(struct thread *) listed; /* those that may have a stack */
    struct map labels;

    uint64_t latest, start_number;
    bool has_start;

    unsigned dark_cpus;
    uint64_t dark_since, dark_until;
    uint64_t batches, bytes_done, bytes;
};

static void keep_last_events(struct cpu *cpu)
{
    size_t fresh =
        cpu->end - cpu->next < LAST_EVENTS ? (size_t)(cpu->end - cpu->next) : LAST_EVENTS;
    size_t kept = cpu->last_count + fresh < LAST_EVENTS ? cpu->last_count : LAST_EVENTS - fresh;

    memmove(cpu->last, cpu->last + cpu->last_count - kept, kept * sizeof *cpu->last);
    memcpy(cpu->last + kept, cpu->end - fresh, fresh * sizeof *cpu->last);
    cpu->last_count = kept + fresh;
}

static void read_batch(struct replay *replay, struct cpu *cpu)
{
    struct timeline *timeline = replay->timeline;
    uint64_t offset = cpu->reader.cursor.offset;

    cpu->next = cpu->end = cpu->events;
    if (timeline->refusal || timeline->sites.has_refused)
        return;
    cpu->end += read_events(&cpu->reader, cpu->events, BATCH_EVENTS);
    if (timeline->listener.last_event)
        keep_last_events(cpu);
    replay->bytes_done += offset ? cpu->reader.cursor.offset - offset : 0;
    if (++replay->batches % 1024 == 0 && replay->bytes_done < replay->bytes)
        progress(timeline->is_surveyed ? "replaying the trace" : "surveying the trace",
                 replay->bytes_done / 1024 * 1024, replay->bytes);
}

/* Null at the end. */
static inline const struct event *peek(struct replay *replay, struct cpu *cpu)
{
    if (cpu->next == cpu->end)
        read_batch(replay, cpu);
    return cpu->next == cpu->end ? NULL : cpu->next;
}

/* Moves on to an event with a time. Returns whether a thread may have run unseen before it. */
static bool skip_breaks(struct replay *replay, struct cpu *cpu, bool is_first)
{
    uint64_t *repairs = replay->timeline->totals.repairs, lost = 0;
    bool lacks_record = false, is_other_thread = false;
    const struct event *event;

    for (; (event = peek(replay, cpu)) && event->kind > EVENT_START; cpu->next++) {
        if (event->kind == EVENT_RUNNING) {
            is_other_thread = !is_first && event->value != cpu->thread_id;
            cpu->thread_id = event->value;
        } else if (event->kind == EVENT_LOST) {
            lost = add_counts(lost, event->value);
        } else {
            repairs[event->kind == EVENT_MISSING ? REPAIR_MISSING_RECORD
                                                 : REPAIR_MALFORMED_RECORD]++;
            lacks_record = true;
        }
    }
    repairs[REPAIR_LOST_EVENTS] = add_counts(repairs[REPAIR_LOST_EVENTS], lost);
    repairs[REPAIR_MISSING_SWITCH] +=
        is_other_thread && !lacks_record && !lost && event && event->kind != EVENT_START;
    return lacks_record || lost >= EVENTS_TO_HIDE_A_RUN;
}

static void plan_resumption(struct replay *replay, struct cpu *cpu)
{
    const struct event *event = peek(replay, cpu);
    uint64_t time = event ? time_at(replay->timeline->clock, event->time) : 0;

    cpu->turn = event ? TURN_RESUME : TURN_NONE;
    cpu->turn_time = time > cpu->now ? time : cpu->now;
}

static void darken(struct replay *replay, struct cpu *cpu)
{
    if (replay->dark_cpus++ == 0)
        replay->dark_since = cpu->now;
    cpu->is_dark = true;
}

static void add_wait(struct timeline *timeline, struct thread *thread, uint64_t time)
{
    timeline->totals.times.blocked = add_counts(timeline->totals.times.blocked, time);
    if (timeline->filter && !filter_keeps(timeline->filter, top_call(thread)->stack_matches))
        return;
    thread->blocked += time;
    if (timeline->listener.waited)
        timeline->listener.waited(timeline->listener.self, thread, time);
}

/* Counts a thread as blocked up to `now`, or for as long as that is certain. Returns which. */
static bool wait_until(const struct replay *replay, struct thread *thread, uint64_t now)
{
    bool is_certain = !thread->id || (!replay->dark_cpus && replay->dark_until <= thread->now);

    if (!is_certain)
        now = replay->dark_until > thread->now ? thread->now : replay->dark_since;
    if (now > thread->now) {
        add_wait(replay->timeline, thread, now - thread->now);
        thread->now = now;
    }
    return is_certain;
}

static void end_all_stacks(struct replay *replay)
{
    EACH (thread, replay->listed) {
        if ((*thread)->calls.count)
            wait_until(replay, *thread, replay->latest);
        stack_end(replay->timeline, *thread);
        (*thread)->is_listed = false;
    }
    replay->listed.count = 0;
}

static void take_start(struct replay *replay, uint64_t number)
{
    if (replay->has_start && number == replay->start_number)
        return;
    replay->timeline->totals.repairs[REPAIR_PAUSE] += replay->listed.count != 0;
    end_all_stacks(replay);
    replay->has_start = true;
    replay->start_number = number;
}

static void switch_in(struct replay *replay, struct cpu *cpu, struct thread *thread)
{
    struct timeline *timeline = replay->timeline;

    /* The CPUs' clocks may differ a little, but a thread runs on one at a time. */
    if (thread->now > cpu->now) {
        timeline->totals.repairs[REPAIR_OUT_OF_ORDER]++;
        cpu->now = thread->now;
    }
    if (thread->calls.count && !wait_until(replay, thread, cpu->now)) {
        timeline->totals.repairs[REPAIR_UNSEEN_THREAD]++;
        stack_end(timeline, thread);
    }
    timeline->totals.migrations += thread->calls.count && thread->cpu != cpu->number;
    thread->switched_event = timeline->totals.events;
    thread->cpu = cpu->number;
    thread->now = cpu->now;
    if (!thread->is_listed)
        PUSH(replay->listed, thread);
    thread->is_listed = true;
    if (!thread->calls.count)
        stack_begin(timeline, thread);
}

static const char *label_text(const struct replay *replay, uint64_t label,
                              char unnamed[UNNAMED_LABEL_BYTES])
{
    uint32_t index = map_get(&replay->labels, label, 0);

    if (index != MAP_ABSENT)
        return replay->recording->labels.items[index].text;
    if (!label)
        return "[mark]";
    snprintf(unnamed, UNNAMED_LABEL_BYTES, "[mark %" PRIu64 "]", label);
    return unnamed;
}

static void play_mark(struct replay *replay, const struct thread *thread, const struct event *event)
{
    const struct listener *listener = &replay->timeline->listener;
    char unnamed[UNNAMED_LABEL_BYTES];

    if (listener->mark && thread->running_mask)
        listener->mark(listener->self, thread, label_text(replay, event->label, unnamed),
                       event->value);
}

static void tell_last_events(const struct replay *replay, struct cpu *cpu)
{
    const struct listener *listener = &replay->timeline->listener;
    char unnamed[UNNAMED_LABEL_BYTES];

    for (struct event *event = cpu->last; event < cpu->last + cpu->last_count; event++) {
        event->time = time_at(replay->timeline->clock, event->time);
        listener->last_event(listener->self, replay->run, cpu->number, event,
                             event->kind == EVENT_MARK ? label_text(replay, event->label, unnamed)
                                                       : NULL);
    }
}

/* Returns true at a switch, and false before a start, a break or the end. */
static bool play_thread(struct replay *replay, struct cpu *cpu, struct thread *thread)
{
    struct timeline *timeline = replay->timeline;
    const struct event *event;

    while ((event = peek(replay, cpu)) && event->kind < EVENT_START) {
        if (event->kind <= EVENT_LEAVE) {
            size_t played = stack_play(timeline, thread, event, cpu->end);

            cpu->next += played;
            timeline->totals.events += played;
            continue;
        }
        cpu->next++;
        timeline->totals.events++;
        thread_run_until(thread, time_in_order(timeline, thread, event));
        thread->has_ended |= event->kind == EVENT_THREAD_END;
        if (event->kind == EVENT_MARK)
            play_mark(replay, thread, event);
        if (event->kind == EVENT_SWITCH) {
            cpu->thread_id = event->value;
            return true;
        }
    }
    return false;
}

static void run_thread(struct replay *replay, struct cpu *cpu)
{
    struct timeline *timeline = replay->timeline;
    struct thread *thread = timeline_thread(timeline, replay->run, cpu->number, cpu->thread_id);
    uint64_t since;
    bool has_switched;

    cpu->turn = TURN_NONE;
    if (!thread)
        return;
    switch_in(replay, cpu, thread);
    since = cpu->now;
    has_switched = play_thread(replay, cpu, thread);
    cpu->turn_time = cpu->now = thread->now;
    replay->latest = cpu->now > replay->latest ? cpu->now : replay->latest;
    timeline->totals.times.running = add_counts(timeline->totals.times.running, cpu->now - since);
    if (timeline->listener.ran)
        timeline->listener.ran(timeline->listener.self, thread, since);
    if (!has_switched && timeline->listener.stopped)
        timeline->listener.stopped(timeline->listener.self, thread);
    if (!has_switched || thread->has_ended)
        stack_end(timeline, thread);
    if (has_switched)
        cpu->turn = TURN_SWITCH;
    else if (skip_breaks(replay, cpu, false) || (cpu->filled_up && !peek(replay, cpu)))
        cpu->turn = TURN_DARKEN;
    else
        plan_resumption(replay, cpu);
}

static void take_turn(struct replay *replay, struct cpu *cpu)
{
    cpu->now = cpu->turn_time;
    if (cpu->turn == TURN_DARKEN) {
        darken(replay, cpu);
        plan_resumption(replay, cpu);
        return;
    }
    if (cpu->is_dark) {
        cpu->is_dark = false;
        replay->dark_cpus--;
        replay->dark_until = cpu->now;
    }
    if (cpu->turn == TURN_RESUME && cpu->next->kind == EVENT_START) {
        replay->timeline->totals.events++;
        take_start(replay, cpu->next++->value);
    }
    run_thread(replay, cpu);
}

static int compare_turns(const void *a, const void *b)
{
    const struct cpu *left = *(struct cpu *const *)a, *right = *(struct cpu *const *)b;

    if ((left->turn == TURN_NONE) != (right->turn == TURN_NONE))
        return left->turn == TURN_NONE ? 1 : -1;
    return left->turn_time != right->turn_time ? COMPARE(left->turn_time, right->turn_time)
                                               : COMPARE(left->number, right->number);
}

static void sink_first_cpu(struct replay *replay)
{
    struct cpu **heap = replay->cpus.items, *sinking = heap[0];
    size_t at = 0;

    for (size_t child = 1; child < replay->cpus.count; at = child, child = 2 * child + 1) {
        child +=
            child + 1 < replay->cpus.count && compare_turns(&heap[child + 1], &heap[child]) < 0;
        if (compare_turns(&sinking, &heap[child]) < 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static int compare_extents(const void *a, const void *b)
{
    const struct extent *left = a, *right = b;

    return left->cpu != right->cpu ? COMPARE(left->cpu, right->cpu)
                                   : COMPARE(left->offset, right->offset);
}

static void add_cpu(struct replay *replay, const struct extent *extents, size_t count)
{
    struct cpu *cpu = allocate(1, sizeof *cpu);

    cpu->number = extents->cpu;
    EACH (counter, replay->recording->counters) {
        if (counter->value && (counter->cpu == cpu->number || counter->cpu == KPROF_ANY_CPU))
            *(counter->id == KPROF_EVENTS_DROPPED ? &cpu->filled_up : &cpu->was_overwritten) = true;
    }
    event_reader_init(&cpu->reader, replay->recording, extents, count);
    if (skip_breaks(replay, cpu, true) || cpu->was_overwritten)
        darken(replay, cpu);
    if (peek(replay, cpu) && cpu->next->time < replay->timeline->clock.first_cycle)
        replay->timeline->clock.first_cycle = cpu->next->time;
    PUSH(replay->cpus, cpu);
}

static void open_cpus(struct replay *replay)
{
    EACH (extent, replay->recording->extents) {
        PUSH(replay->extents, *extent);
        replay->bytes += extent->end - extent->offset;
    }
    SORT(replay->extents, compare_extents);
    for (size_t first = 0, end = 0; first < replay->extents.count; first = end) {
        while (end < replay->extents.count &&
               replay->extents.items[end].cpu == replay->extents.items[first].cpu)
            end++;
        add_cpu(replay, &replay->extents.items[first], end - first);
    }
    EACH (cpu, replay->cpus)
        plan_resumption(replay, *cpu);
    if (replay->cpus.count)
        qsort(replay->cpus.items, replay->cpus.count, sizeof(struct cpu *), compare_turns);
}

void replay_run(struct timeline *timeline, uint32_t run)
{
    const struct recording *recording = &timeline->profile->recordings.items[run];
    struct replay replay = {.timeline = timeline, .recording = recording, .run = run};

    for (uint32_t index = 0; index < recording->labels.count; index++)
        *map_at(&replay.labels, recording->labels.items[index].number, 0) = index;
    timeline->clock.first_cycle = UINT64_MAX;
    set_clock_rate(&timeline->clock, recording->cycle_hz);
    open_cpus(&replay);
    while (replay.cpus.count && replay.cpus.items[0]->turn != TURN_NONE) {
        take_turn(&replay, replay.cpus.items[0]);
        sink_first_cpu(&replay);
    }
    end_all_stacks(&replay);
    timeline->totals.span = add_counts(timeline->totals.span, replay.latest);
    EACH (cpu, replay.cpus) {
        if (!timeline->refusal && !timeline->sites.has_refused)
            tell_last_events(&replay, *cpu);
        event_reader_free(&(*cpu)->reader);
        free(*cpu);
    }
    free(replay.cpus.items);
    free(replay.extents.items);
    free(replay.listed.items);
    map_free(&replay.labels);
}
