#include "endings.h"

#include <inttypes.h>

void endings_stopped(struct endings *endings, const struct thread *thread)
{
    uint32_t *index = map_at(&endings->indexes, thread->cpu, thread->run);
    struct ending *ending;

    if (*index == MAP_ABSENT) {
        *index = (uint32_t)endings->all.count;
        PUSH(endings->all, (struct ending){.run = thread->run, .cpu = thread->cpu});
    }
    ending = &endings->all.items[*index];
    ending->thread = thread->index;
    ending->open_calls.count = 0;
    EACH (call, thread->calls)
        if (call->kind != CALL_TOPLEVEL)
            PUSH(ending->open_calls,
                 (struct ending_row){"open", call->began, call->has_entry, call->function, NULL});
}

void endings_last_event(struct endings *endings, struct timeline *timeline, uint32_t run,
                        uint32_t cpu, const struct event *event, const char *label)
{
    static const char *const kinds[] = {
        [EVENT_ENTER] = "enter",     [EVENT_EXIT] = "exit",        [EVENT_SYSCALL] = "enter",
        [EVENT_TRAP] = "enter",      [EVENT_INTERRUPT] = "enter",  [EVENT_LEAVE] = "leave",
        [EVENT_SWITCH] = "switch",   [EVENT_THREAD_END] = "end",   [EVENT_MARK] = "mark",
        [EVENT_START] = "start",     [EVENT_RUNNING] = "running",  [EVENT_LOST] = "lost",
        [EVENT_MISSING] = "missing", [EVENT_MALFORMED] = "missing"};
    uint32_t index = map_get(&endings->indexes, cpu, run);
    struct ending_row row = {kinds[event->kind], event->time, event->kind <= EVENT_START,
                             NO_FUNCTION, NULL};

    if (index == MAP_ABSENT || event->kind == EVENT_RUNNING)
        return;
    if (event->kind < EVENT_LEAVE)
        row.function = call_site_of(&timeline->sites, event).function;
    if (event->kind == EVENT_EXIT && row.function == NO_FUNCTION)
        row.detail = format_text("0x%" PRIx64, event->value);
    else if (event->kind == EVENT_SWITCH)
        row.detail = format_text("to thread %" PRIu64, event->value);
    else if (event->kind == EVENT_MARK)
        row.detail = format_text("%s = %" PRIu64, label, event->value);
    else if (event->kind == EVENT_LOST)
        row.detail = format_text("%" PRIu64 " event%s", event->value, event->value > 1 ? "s" : "");
    PUSH(endings->all.items[index].last_events, row);
}

static int compare_endings(const void *a, const void *b)
{
    const struct ending *left = a, *right = b;

    return left->run != right->run ? COMPARE(left->run, right->run)
                                   : COMPARE(left->cpu, right->cpu);
}

void endings_finish(struct endings *endings)
{
    SORT(endings->all, compare_endings);
    map_free(&endings->indexes);
}

void endings_free(struct endings *endings)
{
    EACH (ending, endings->all) {
        EACH (row, ending->last_events)
            free(row->detail);
        free(ending->last_events.items);
        free(ending->open_calls.items);
    }
    free(endings->all.items);
}
