#include "link.h"

byte_vector wire;
size_t link_room, sessions;
static bool is_text;

static kprof_size send_bytes(const void *bytes, kprof_size length)
{
    length = length < link_room ? length : link_room;
    link_room -= length;
    append_bytes(&wire, bytes, length);
    return length;
}

int poll_stream(void)
{
    return is_text ? kprof_stream_text(send_bytes) : kprof_stream_binary(send_bytes);
}

void flush_stream(void)
{
    int state;

    link_room = SIZE_MAX;
    while ((state = poll_stream()) > 0)
        continue;
    assert_int_equal(state, KPROF_STREAM_IDLE);
}

void next_round(void)
{
    now += ROUND;
    flush_stream();
}

void configure_stream(bool as_text)
{
    is_text = as_text;
    configure_events();
    config.sample_slots = config.arc_slots = config.stack_slots = 64;
    config.retired_slots = 1024;
    config.quiesce = always_quiet;
}

/* The sender outlives the fixture. It must finish the last case's packet, and see a reset. */
void init_stream(void)
{
    static kprof_u32 resets;

    assert_ok(kprof_init(&config));
    kprof_core.resets = resets += 1000;
    flush_stream();
    assert_ok(kprof_reset());
    wire.count = 0;
}

enum read_result read_session(const uint8_t *bytes, size_t length, size_t session,
                              struct time_range range)
{
    static char *dumps;
    struct console console = {0};
    char *problem;
    size_t dump_bytes;
    enum read_result result = READ_FAILED;

    profile_free(&profile);
    free(dumps);
    console.to = open_memstream(&dumps, &dump_bytes);
    console_read(&console, bytes, length);
    console_finish(&console);
    problem = console_add_streams(&console, range);
    fclose(console.to);
    sessions = console.dumps.count;
    if (!problem && sessions) {
        const struct found_dump *dump =
            &console.dumps.items[session < sessions ? session : sessions - 1];

        result =
            profile_read_dump(&profile, (uint8_t *)dumps + dump->offset, dump->length, &problem);
    }
    free(problem);
    console_free(&console);
    return result;
}

void read_stream(void)
{
    assert_ok(kprof_stop());
    flush_stream();
    assert_int_equal(read_session(wire.items, wire.count, SIZE_MAX, (struct time_range){0}),
                     READ_COMPLETE);
    assert_false(profile.run.flags & KPROF_RUN_UNENDED);
}
