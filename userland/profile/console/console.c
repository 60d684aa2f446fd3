/* A lost line just leaves its bytes out. The reader of the dump finds the next whole record. */
#include "console.h"

#include <string.h>

#include "../dump/dump.h"

/* A number that goes back begins another dump, unless it wrapped within this many lost lines. */
#define WRAPPING_GAP_MAX 4096

static struct found_dump *last_dump(const struct console *console)
{
    return &console->dumps.items[console->dumps.count - 1];
}

static void put_bytes(struct console *console, const uint8_t *bytes, size_t length)
{
    fwrite(bytes, 1, length, console->to);
    console->written += length;
    last_dump(console)->length += length;
}

static void begin_dump(struct console *console)
{
    PUSH(console->dumps, (struct found_dump){.offset = console->written});
    memset(console->recent, 0, sizeof console->recent);
    console->is_open = true;
    console->next_number = 0;
}

/* Stands in for a first line that is lost, or that only a newer kprof can read. */
static void put_header(struct console *console, unsigned version)
{
    uint8_t header[DUMP_HEADER_BYTES] = KPROF_DUMP_MAGIC;

    header[KPROF_DUMP_MAGIC_BYTES] = (uint8_t)version;
    put_bytes(console, header, sizeof header);
}

static void add_newer_dump(struct console *console)
{
    begin_dump(console);
    put_header(console, console->newer_version);
    console->is_open = false;
}

static bool is_first(const struct text_line *line)
{
    return line->number == 0 && is_dump(line->bytes, sizeof line->bytes);
}

/* All dumps of one kernel begin alike, so a first line is a repeat only straight after itself. */
static bool is_repeat(const struct console *console, const struct text_line *line)
{
    const struct text_line *recent = &console->recent[line->number % RECENT_LINES];

    return recent->version && recent->number == line->number &&
           memcmp(recent->bytes, line->bytes, sizeof line->bytes) == 0 &&
           (!is_first(line) || console->next_number == 1);
}

static bool continues_dump(const struct console *console, const struct text_line *line)
{
    uint16_t expected = (uint16_t)console->next_number;

    return console->is_open && !is_first(line) &&
           (line->number >= expected || (uint16_t)(line->number - expected) <= WRAPPING_GAP_MAX);
}

static void add_line(struct console *console, const struct text_line *line)
{
    uint16_t gap;

    if (is_repeat(console, line))
        return;
    if (!continues_dump(console, line)) {
        begin_dump(console);
        if (!is_first(line))
            put_header(console, KPROF_DUMP_VERSION);
    }
    gap = (uint16_t)(line->number - console->next_number);
    last_dump(console)->lost_lines += gap;
    console->next_number += gap + 1u;
    console->is_open = !line->is_last;
    console->recent[line->number % RECENT_LINES] = *line;
    put_bytes(console, line->bytes, sizeof line->bytes);
}

static void add_stream_line(struct console *console, const struct text_line *line)
{
    const struct text_line *last = &console->last_streamed;

    if (last->version && last->number == line->number &&
        memcmp(last->bytes, line->bytes, sizeof line->bytes) == 0)
        return;
    /* What has come of a packet is in vain if a line of it is lost, and would hide the next. */
    if (line->number != (uint16_t)(last->number + 1))
        find_last_packets(&console->in_text, &console->streams);
    find_packets(&console->in_text, &console->streams, line->bytes, sizeof line->bytes);
    console->last_streamed = *line;
}

void console_read(struct console *console, const uint8_t *bytes, size_t length)
{
    const uint8_t *end = bytes + length;
    struct text_line line;

    find_packets(&console->in_binary, &console->streams, bytes, length);
    while (console->dumps.count <= DUMPS_MAX &&
           find_text_line(&console->finder, &bytes, end, &line)) {
        if (line.version == KPROF_DUMP_VERSION) {
            console->newer_lines = 0;
            (line.is_streamed ? add_stream_line : add_line)(console, &line);
            continue;
        }
        /* One such line alone is one of ours with a flipped bit. */
        console->newer_version = line.version;
        if (++console->newer_lines == 2)
            add_newer_dump(console);
    }
}

void console_finish(struct console *console)
{
    console_read(console, (const uint8_t *)"\n", 1); /* the last row may lack its end */
    find_last_packets(&console->in_text, &console->streams);
    find_last_packets(&console->in_binary, &console->streams);
    if (console->newer_lines && !console->dumps.count && !console->streams.sessions.count)
        add_newer_dump(console);
}

/* A session that cannot be read is a damaged dump, or an error if there is nothing else. */
char *console_add_streams(struct console *console, struct time_range range)
{
    bool has_any = console->dumps.count && !range.is_given;
    char *problem = NULL;

    if (console->streams.is_too_large)
        return format_text(
            "its stream is larger than %d MiB, the limit; cut out the part that you want",
            STREAM_MIB_MAX);
    EACH (dump, console->dumps)
        dump->is_out_of_range = range.is_given && console->streams.sessions.count;
    EACH (session, console->streams.sessions) {
        struct found_dump dump = {.offset = console->written};

        free(problem);
        problem = write_excerpt(console->to, &console->streams, session, range, &dump.length);
        dump.is_out_of_range = problem && range.is_given;
        has_any |= !problem;
        PUSH(console->dumps, dump);
        console->written += dump.length;
        if (problem)
            put_header(console, KPROF_DUMP_VERSION);
    }
    if (!has_any)
        return problem;
    free(problem);
    return NULL;
}

void console_free(struct console *console)
{
    free(console->dumps.items);
    stream_log_free(&console->streams);
}
