/* Puts the dumps in a console log back together. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include "../profile.h"
#include "text_lines.h"

#define RECENT_LINES 8

/* One of several dumps that lie end to end in a file. */
struct found_dump {
    uint64_t offset, length;
    uint64_t lost_lines;
};
typedef VECTOR(struct found_dump) found_dumps;

/* Zero it, then set `to`, which receives the dumps. The caller frees `dumps`. */
struct console {
    FILE *to;
    found_dumps dumps; /* it stops growing one beyond DUMPS_MAX */

    struct line_finder finder;
    uint64_t written;
    bool is_open;         /* the last dump may go on */
    uint64_t next_number; /* in that dump, without wrapping */
    struct text_line recent[RECENT_LINES];
    unsigned newer_version, newer_lines; /* since the last line of our own version */
};

/* The log may come in pieces of any size. */
void console_read(struct console *console, const uint8_t *bytes, size_t length);
void console_finish(struct console *console);

#endif
