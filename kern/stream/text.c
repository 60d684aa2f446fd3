#include "text.h"

#define CHECK_POLYNOMIAL 0x180fu

static KPROF_UNTRACED void put_checked(struct kprof_text *text, char character)
{
    text->check ^= (unsigned)character << 4;
    for (unsigned bit = 0; bit < 8; bit++)
        text->check = text->check << 1 ^ (text->check & 0x800 ? CHECK_POLYNOMIAL : 0);
    text->put(character);
}

static KPROF_UNTRACED __attribute__((__noinline__)) void
put_digits(struct kprof_text *text, kprof_u32 value, unsigned digits)
{
    while (digits--)
        put_checked(text, KPROF_TEXT_DIGITS[value >> 6 * digits & 63]);
}

static KPROF_UNTRACED void put_line(struct kprof_text *text, const char *prefix)
{
    if (text->lines == 0)
        text->put('\n');
    text->check = 0;
    while (*prefix)
        put_checked(text, *prefix++);
    for (unsigned shift = 16; shift;) {
        unsigned digit = text->lines >> (shift -= 4) & 15;

        put_checked(text, (char)(digit + (digit < 10 ? '0' : 'a' - 10)));
    }
    for (kprof_u32 index = 0, group = 0; index < KPROF_TEXT_LINE_BYTES; index++) {
        group = group << 8 | (index < text->used ? text->bytes[index] : 0);
        if (index % 3 == 2)
            put_digits(text, group, 4);
    }
    put_digits(text, text->check, 2);
    text->put('\n');
    text->lines++;
    text->used = 0;
}

void kprof_text_open(struct kprof_text *text, kprof_put_fn *put)
{
    text->put = put;
    text->lines = text->used = 0;
}

/* A full line waits for the next byte, because the last one is marked. */
int kprof_text_write(void *context, const void *bytes, kprof_size length)
{
    struct kprof_text *text = context;

    for (const kprof_u8 *byte = bytes; length--;) {
        if (text->used == KPROF_TEXT_LINE_BYTES)
            put_line(text, KPROF_TEXT_PREFIX ":");
        text->bytes[text->used++] = *byte++;
    }
    return 0;
}

void kprof_text_close(struct kprof_text *text)
{
    put_line(text, KPROF_TEXT_PREFIX ".");
}

#if KPROF_WITH_STREAM
KPROF_UNTRACED void kprof_text_stream_line(struct kprof_text *text)
{
    static const char prefix[] = {'@', 'k', '0' + KPROF_DUMP_VERSION, KPROF_TEXT_STREAM_MARK, 0};

    put_line(text, prefix);
}
#endif
