/* The records of a GNU gmon.out file. Errors show in the stream's error flag. */
#ifndef GMON_ENCODE_H
#define GMON_ENCODE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define GMON_TAG_HISTOGRAM 0
#define GMON_TAG_ARC 1
#define GMON_TAG_BLOCKS 2
#define GMON_UNIT_BYTES 15

/* gprof takes the word size and byte order from the executable, so these must match it. */
struct gmon_stream {
    FILE *file;
    unsigned word_bytes;
    bool big_endian;
};

void gmon_put_header(const struct gmon_stream *stream);

/* Follow it with gmon_put_bin for each bin. The bins' width must be even. */
void gmon_put_histogram(const struct gmon_stream *stream, uint64_t low, uint64_t high,
                        uint32_t bins, uint32_t rate_hz);
/* Likewise, for another unit than seconds. Its first letter is its abbreviation. */
void gmon_put_histogram_in(const struct gmon_stream *stream, uint64_t low, uint64_t high,
                           uint32_t bins, uint32_t per_unit, const char *unit);
void gmon_put_bin(const struct gmon_stream *stream, uint16_t ticks);

/* A count beyond 32 bits becomes several records, which gprof sums. */
void gmon_put_arc(const struct gmon_stream *stream, uint64_t site, uint64_t callee, uint64_t calls);

/* Follow it with gmon_put_block that many times. */
void gmon_put_blocks(const struct gmon_stream *stream, uint32_t count);
void gmon_put_block(const struct gmon_stream *stream, uint64_t address, uint64_t runs);

#endif
