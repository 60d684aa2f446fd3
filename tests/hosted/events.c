#include "events.h"

uint64_t now, cycles_per_reading;
unsigned this_cpu;
event_list traced;

static unsigned readings_left;
static void (*pending_interrupt)(void);

void interrupt_after_readings(unsigned readings, void (*interrupt)(void))
{
    readings_left = readings;
    pending_interrupt = interrupt;
}

static kprof_u64 read_scripted_counter(void)
{
    uint64_t reading = now;

    now += cycles_per_reading;
    if (readings_left && --readings_left == 0)
        pending_interrupt();
    return reading;
}

static unsigned read_this_cpu(void)
{
    return this_cpu;
}

void enter(uintfptr_t site, uintfptr_t function)
{
    kprof_record_call(site, function, KPROF_HOOK_C);
}

void leave(uintfptr_t function)
{
    kprof_record_call(0, function, KPROF_HOOK_C);
}

static void hooked_nothing(void)
{
    enter(IN(F), G);
    leave(G);
}

void configure_events(void)
{
    now = 1000;
    cycles_per_reading = readings_left = this_cpu = 0;
    config.empty_function = hooked_nothing;
    config.read_cycles = read_scripted_counter;
    config.current_cpu = read_this_cpu;
    config.cycles_hz = 1000000000;
    config.event_slots = 64;
}

void list_events(unsigned cpu)
{
    VECTOR(struct extent) extents = {0};
    struct event_reader reader;
    struct event batch[64];

    traced.count = 0;
    EACH (recording, profile.recordings) {
        EACH (extent, recording->extents)
            if (extent->cpu == cpu)
                PUSH(extents, *extent);
        event_reader_init(&reader, recording, extents.items, extents.count);
        for (size_t count; (count = read_events(&reader, batch, 64));) {
            for (struct event *event = batch; event < batch + count; event++) {
                event->value += event->kind <= EVENT_EXIT;
                PUSH(traced, *event);
            }
        }
        event_reader_free(&reader);
    }
    free(extents.items);
}

void read_trace(unsigned cpu)
{
    char *problem = NULL;

    dumped.count = 0;
    profile_free(&profile);
    assert_ok(kprof_dump(append_bytes, &dumped));
    assert_int_equal(profile_read_dump(&profile, dumped.items, dumped.count, &problem),
                     READ_COMPLETE);
    list_events(cpu);
}

size_t count_events(enum event_kind kind)
{
    size_t count = 0;

    EACH (event, traced)
        count += event->kind == kind;
    return count;
}
