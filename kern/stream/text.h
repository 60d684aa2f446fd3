/* Turns a dump into lines of text. It knows nothing else of kprof, so kgmon links it too. */
#ifndef KPROF_TEXT_H
#define KPROF_TEXT_H

#include "../../include/kprof/kprof.h"

struct kprof_text {
    kprof_put_fn *put;
    unsigned lines, used, check;
    kprof_u8 bytes[KPROF_TEXT_LINE_BYTES];
};

/* Plain text, for people. put may be null. */
static inline __attribute__((__unused__)) void kprof_put_text(kprof_put_fn *put, const char *text)
{
    while (put && *text)
        put(*text++);
}

void kprof_text_open(struct kprof_text *text, kprof_put_fn *put);
kprof_write_fn kprof_text_write;
void kprof_text_close(struct kprof_text *text);

/* Prints the bytes that it holds as one line of a stream. */
void kprof_text_stream_line(struct kprof_text *text);

#endif
