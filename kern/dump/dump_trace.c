/* The records of a trace. */
#include "dump.h"
#include "event_writer.h"

#if KPROF_WITH_TRACE

static KPROF_NOINLINE void dump_ring(struct kprof_stream *stream, struct kprof_arena *arena,
                                     unsigned cpu)
{
    struct kprof_event_writer writer;
    struct kprof_ring_reader *reader = &writer.reader;
    struct kprof_ring_event event;

    kprof_zero(&writer, sizeof writer);
    kprof_ring_open(reader, arena, cpu);
    writer.thread = reader->first_thread;
    while (!stream->error && kprof_ring_read(reader, &event))
        kprof_write_event(stream, &writer, &event);
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_DROPPED,
                    kprof_count_read(&reader->timeline->dropped));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_OVERWRITTEN,
                    kprof_ring_overwritten(arena, &reader->extent));
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_EVENTS_UNFINISHED,
                    reader->unfinished);
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, cpu, KPROF_CYCLES_WENT_BACK, reader->steps_back);
}

void kprof_dump_trace(struct kprof_stream *stream, struct kprof_arena *arena)
{
    if (kprof_ring_slots_used(arena) == 0)
        return;
    kprof_dump_names(stream, arena, &arena->labels, KPROF_RECORD_LABEL, 0);
    kprof_dump_names(stream, arena, &arena->threads, KPROF_RECORD_THREAD, 0);
    for (unsigned cpu = 0; cpu < arena->timelines.count; cpu++)
        dump_ring(stream, arena, cpu);
}

#endif
