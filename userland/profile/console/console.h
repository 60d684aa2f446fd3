/* Puts the dumps and the streams in a console log back together. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "../stream/stream.h"
#include "text_lines.h"

#define RECENT_LINES 8

/* One of several dumps that lie end to end in a file. */
struct found_dump {
    uint64_t offset, length;
    uint64_t lost_lines;
    bool is_out_of_range; /* of times; it only holds its number */
};
typedef VECTOR(struct found_dump) found_dumps;

/* Zero it, then set `to`, which receives the dumps. In the end, free it. */
struct console {
    FILE *to;
    found_dumps dumps; /* it stops growing one beyond DUMPS_MAX */
    struct stream_log streams;

    struct line_finder finder;
    struct packet_finder in_text, in_binary;
    struct text_line last_streamed;
    uint64_t written;
    bool is_open;         /* the last dump may go on */
    uint64_t next_number; /* in that dump, without wrapping */
    struct text_line recent[RECENT_LINES];
    unsigned newer_version, newer_lines; /* since the last line of our own version */
};

/* The log may come in pieces of any size. */
void console_read(struct console *console, const uint8_t *bytes, size_t length);
void console_finish(struct console *console);

/* After that: each session of a stream becomes one more dump. Returns null, or a message to free.
 */
char *console_add_streams(struct console *console, struct time_range range);

void console_free(struct console *console);

#endif
