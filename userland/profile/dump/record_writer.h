/* Frames the records of a dump that the host writes. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "dump.h"

#define PAYLOAD_BYTES RESYNC_PAYLOAD_MAX
#define ITEM_BYTES_MAX 100

struct record_writer {
    FILE *file;
    unsigned kind;
    uint64_t subject, records, written; /* bytes */
    size_t used;
    uint8_t record[KPROF_RECORD_HEAD_BYTES + PAYLOAD_BYTES + KPROF_RECORD_CHECK_BYTES];
};

void begin_dump(struct record_writer *writer, FILE *file);
void end_dump(struct record_writer *writer);

/* Ends the open record. Kind 0 opens no other. */
void begin_record(struct record_writer *writer, unsigned kind);

/* Returns whether it had to begin a record. As in the kernel, records grow with the dump. */
bool begin_item(struct record_writer *writer, unsigned kind, uint64_t subject);

#define PUT(writer, ...)                                 \
    put_numbers(writer, (const uint64_t[]){__VA_ARGS__}, \
                sizeof((const uint64_t[]){__VA_ARGS__}) / 8)
void put_numbers(struct record_writer *writer, const uint64_t *numbers, size_t count);
void put_raw(struct record_writer *writer, const void *bytes, size_t length);
void put_string(struct record_writer *writer, const void *bytes, size_t length);
void store32(uint8_t *to, uint32_t value);

/* Whole records. */
void put_damage(struct record_writer *writer, const struct damage *damage);
void put_run(struct record_writer *writer, const struct run *run);
void put_run_items(struct record_writer *writer, const uint64_t items[KPROF_RUN_ITEMS]);

#endif
