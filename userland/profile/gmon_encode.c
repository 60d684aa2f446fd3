#include "gmon_encode.h"

static void put_number(const struct gmon_stream *stream, uint64_t number, unsigned bytes)
{
    for (unsigned index = 0; index < bytes; index++)
        putc((uint8_t)(number >> 8 * (stream->big_endian ? bytes - 1 - index : index)),
             stream->file);
}

void gmon_put_header(const struct gmon_stream *stream)
{
    fputs("gmon", stream->file);
    put_number(stream, 1, 4);
    for (int spare = 0; spare < 3; spare++)
        put_number(stream, 0, 4);
}

void gmon_put_histogram(const struct gmon_stream *stream, uint64_t low, uint64_t high,
                        uint32_t bins, uint32_t rate_hz)
{
    gmon_put_histogram_in(stream, low, high, bins, rate_hz, "seconds");
}

void gmon_put_histogram_in(const struct gmon_stream *stream, uint64_t low, uint64_t high,
                           uint32_t bins, uint32_t per_unit, const char *unit)
{
    const char *letter = unit;

    put_number(stream, GMON_TAG_HISTOGRAM, 1);
    put_number(stream, low, stream->word_bytes);
    put_number(stream, high, stream->word_bytes);
    put_number(stream, bins, 4);
    put_number(stream, per_unit, 4);
    for (int at = 0; at < GMON_UNIT_BYTES; at++)
        putc(*letter ? *letter++ : 0, stream->file);
    putc(unit[0], stream->file);
}

void gmon_put_bin(const struct gmon_stream *stream, uint16_t ticks)
{
    put_number(stream, ticks, 2);
}

void gmon_put_arc(const struct gmon_stream *stream, uint64_t site, uint64_t callee, uint64_t calls)
{
    while (calls) {
        uint64_t part = calls < UINT32_MAX ? calls : UINT32_MAX;

        put_number(stream, GMON_TAG_ARC, 1);
        put_number(stream, site, stream->word_bytes);
        put_number(stream, callee, stream->word_bytes);
        put_number(stream, part, 4);
        calls -= part;
    }
}

void gmon_put_blocks(const struct gmon_stream *stream, uint32_t count)
{
    put_number(stream, GMON_TAG_BLOCKS, 1);
    put_number(stream, count, 4);
}

void gmon_put_block(const struct gmon_stream *stream, uint64_t address, uint64_t runs)
{
    put_number(stream, address, stream->word_bytes);
    put_number(stream, runs, stream->word_bytes);
}
