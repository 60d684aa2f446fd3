#include "record_writer.h"

#include <string.h>

void put_numbers(struct record_writer *writer, const uint64_t *numbers, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        uint64_t number = numbers[index];

        for (; number >= 0x80; number >>= 7)
            writer->record[writer->used++] = (uint8_t)(number | 0x80);
        writer->record[writer->used++] = (uint8_t)number;
    }
}

void put_raw(struct record_writer *writer, const void *bytes, size_t length)
{
    memcpy(writer->record + writer->used, bytes, length);
    writer->used += length;
}

void put_string(struct record_writer *writer, const void *bytes, size_t length)
{
    PUT(writer, length);
    put_raw(writer, bytes, length);
}

void store32(uint8_t *to, uint32_t value)
{
    for (int byte = 0; byte < 4; byte++)
        to[byte] = (uint8_t)(value >> 8 * byte);
}

void begin_record(struct record_writer *writer, unsigned kind)
{
    if (writer->kind) {
        store32(writer->record, writer->kind | (uint32_t)(writer->used - KPROF_RECORD_HEAD_BYTES)
                                                   << 16);
        store32(writer->record + writer->used, dump_checksum(writer->record, writer->used));
        fwrite(writer->record, 1, writer->used + KPROF_RECORD_CHECK_BYTES, writer->file);
        writer->written += writer->used + KPROF_RECORD_CHECK_BYTES;
        writer->records++;
    }
    writer->kind = kind;
    writer->used = KPROF_RECORD_HEAD_BYTES;
}

bool begin_item(struct record_writer *writer, unsigned kind, uint64_t subject)
{
    if (writer->kind == kind && writer->subject == subject &&
        writer->used - KPROF_RECORD_HEAD_BYTES <= writer->records &&
        writer->used + ITEM_BYTES_MAX < PAYLOAD_BYTES)
        return false;
    begin_record(writer, kind);
    writer->subject = subject;
    PUT(writer, subject);
    return true;
}

void begin_dump(struct record_writer *writer, FILE *file)
{
    writer->file = file;
    writer->records = writer->kind = 0;
    writer->written = DUMP_HEADER_BYTES;
    fprintf(file, "%s%c%c", KPROF_DUMP_MAGIC, KPROF_DUMP_VERSION, 0);
}

void end_dump(struct record_writer *writer)
{
    begin_record(writer, KPROF_RECORD_END);
    PUT(writer, writer->records);
    begin_record(writer, 0);
}

void put_damage(struct record_writer *writer, const struct damage *damage)
{
    if (!damage->inputs)
        return;
    begin_record(writer, KPROF_RECORD_DAMAGE);
    PUT(writer, damage->inputs, damage->cut_inputs, damage->lost_records, damage->kept_records,
        damage->lost_lines, damage->unreadable_bytes);
}

void put_run_items(struct record_writer *writer, const uint64_t items[KPROF_RUN_ITEMS])
{
    for (unsigned id = 0; id < KPROF_RUN_ITEMS; id++) {
        if (items[id]) {
            begin_item(writer, KPROF_RECORD_RUN, 0);
            PUT(writer, id, items[id]);
        }
    }
}

void put_run(struct record_writer *writer, const struct run *run)
{
    uint64_t items[KPROF_RUN_ITEMS] = {
        [KPROF_RUN_FLAGS] = run->flags,
        [KPROF_RUN_CYCLES] = run->nanoseconds,
        [KPROF_RUN_CYCLES_HZ] = run->nanoseconds || run->lap_ns ? NANOSECOND_HZ : 0,
        [KPROF_RUN_CYCLES_MAX] = run->lap_ns ? run->lap_ns - 1 : 0,
        [KPROF_RUN_TICKS_DUE] = run->ticks_due,
        [KPROF_RUN_TICKS_SHORT] = run->ticks_short,
        [KPROF_RUN_TICKS_OVER] = run->ticks_over,
        [KPROF_RUN_RETURNS] = run->returns,
        [KPROF_RUN_UNMATCHED_RETURNS] = run->unmatched_returns,
        [KPROF_RUN_GUESSED_THREADS] = run->guessed_threads,
        [KPROF_RUN_LOST_PACKETS] = run->lost_packets,
        [KPROF_RUN_UNDESCRIBED] = run->undescribed,
        [KPROF_RUN_FROM_MS] = run->from_ms,
        [KPROF_RUN_UNTIL_MS] = run->until_ms,
    };

    memcpy(&items[KPROF_RUN_MISSED], run->missed, sizeof run->missed);
    put_run_items(writer, items);
}
