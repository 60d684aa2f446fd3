/* Threads that have no process. Each becomes one of the profile's processes, with a flag. */
#include "dump.h"

void read_thread_ticks(struct dump_reader *reader, struct fields *fields)
{
    take_cpu(reader, fields);
    while (has_more(fields)) {
        struct thread_ticks item = {.thread = take_number(fields)};

        item.ticks = take_number(fields);
        if (!fields->bad)
            PUSH(reader->thread_ticks, item);
    }
}

static int compare_threads(const void *a, const void *b)
{
    return COMPARE(((const struct thread_ticks *)a)->thread,
                   ((const struct thread_ticks *)b)->thread);
}

static int compare_to_process(const void *thread, const void *process)
{
    return COMPARE(*(const uint64_t *)thread, ((const struct process *)process)->id);
}

static bool has_lone_thread(const struct sample *sample)
{
    return sample->frame && sample->process == NO_PROCESS && sample->thread;
}

/* Null if the dump has no such thread. Those from `first` on are sorted. */
static struct process *find_thread(struct profile *profile, size_t first, uint64_t thread)
{
    return bsearch(&thread, profile->processes.items + first, profile->processes.count - first,
                   sizeof *profile->processes.items, compare_to_process);
}

void gather_lone_threads(struct dump_reader *reader)
{
    struct profile *profile = reader->profile;
    size_t first = profile->processes.count;

    EACH (sample, profile->samples)
        if (has_lone_thread(sample))
            PUSH(reader->thread_ticks, (struct thread_ticks){sample->thread, 0});
    if (!reader->thread_ticks.count)
        return;
    SORT(reader->thread_ticks, compare_threads);
    EACH (item, reader->thread_ticks) {
        struct process *last;

        if (item == reader->thread_ticks.items || item->thread != item[-1].thread)
            PUSH(profile->processes, (struct process){.name = copy_text("", 0),
                                                      .id = item->thread,
                                                      .flags = KPROF_PROCESS_IS_THREAD});
        last = &profile->processes.items[profile->processes.count - 1];
        last->unstacked = add_counts(last->unstacked, item->ticks);
    }
    EACH (sample, profile->samples)
        if (has_lone_thread(sample))
            sample->process =
                (uint32_t)(find_thread(profile, first, sample->thread) - profile->processes.items);
    EACH (name, reader->recording.threads) {
        struct process *thread = find_thread(profile, first, name->number);

        if (thread) {
            free(thread->name);
            thread->name = format_text("%s", name->text);
        }
    }
    free(reader->thread_ticks.items);
}
