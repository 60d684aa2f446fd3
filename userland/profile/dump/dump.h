/* The framing of a dump. */
#ifndef DUMP_H
#define DUMP_H

#include "../profile.h"
#include "fields.h"

#define DUMP_HEADER_BYTES (KPROF_DUMP_MAGIC_BYTES + 2)

/* After damage, only a record this short is looked for. Nothing here writes a longer one. */
#define RESYNC_PAYLOAD_MAX 4096

bool is_dump(const uint8_t *bytes, size_t length);
uint32_t dump_checksum(const uint8_t *bytes, size_t length);

/* Walks the records from `offset` to `end`, which may be set anew between calls. */
struct dump_cursor {
    const struct dump_source *source;
    uint64_t offset, end;
    bool skips_checksums; /* for records that an earlier walk has checked */
    uint8_t *window;      /* onto a source that is not in memory */
    uint64_t window_offset;
    size_t window_bytes, window_room;
    uint64_t checked_in_vain; /* bytes, by dump_next_intact */
};

struct record {
    unsigned kind;
    uint64_t offset, end;
    struct fields fields; /* valid, with the checksum behind, until the cursor's next use */
};

enum record_result {
    RECORD_READ,
    RECORD_CUT,
    RECORD_DAMAGED,
    RECORD_UNREADABLE /* errno says why */
};

/* The cursor moves on only if the record was read. */
enum record_result dump_next_record(struct dump_cursor *cursor, struct record *record);

/* Likewise, but passes over damage, so its only failures are the end and an unreadable source. */
enum record_result dump_next_intact(struct dump_cursor *cursor, struct record *record);

/* The bytes at the cursor, which must lie before its end. Null, with errno set, on failure. */
const uint8_t *dump_peek(struct dump_cursor *cursor, size_t bytes);
void dump_cursor_free(struct dump_cursor *cursor);

/* An item of a STACKS record. Its images and processes may come later in the dump. */
struct raw_node {
    uint32_t cpu, number, kind;
    uint32_t parent;          /* for a thread, its process */
    uint32_t context;         /* an image plus one; for a count, the number of its thread */
    uint32_t resolved, depth; /* its number in the profile, once it has one */
    uint64_t value;
};

/* A count in a STACKS record, or an item of AMOUNTS or BILLS that has a stack. */
struct raw_weight {
    uint32_t cpu, frame, thread; /* the last two are numbers of nodes */
    uint32_t measure;
    uint64_t key, amount;
    struct bills bills;
    uint16_t slice;
};

struct raw_process {
    uint32_t number;
    struct process process;
};

struct raw_stacks {
    VECTOR(struct raw_node) nodes;
    VECTOR(struct raw_weight) weights; /* from AMOUNTS and BILLS */
    VECTOR(struct raw_process) processes;
};

/* gcda.c */
void read_gcda_path(struct profile *profile, struct fields *fields);
void read_gcda_words(struct profile *profile, struct fields *fields);

/* stacks.c. These read what follows the cpu in a STACKS or a STACK_TICKS record. */
void read_stacks(struct raw_stacks *raw, uint32_t cpu, struct fields *fields);
void read_stack_ticks(struct raw_stacks *raw, uint32_t cpu, uint16_t slice, struct fields *fields);

/* Moves them into the profile. READ_DAMAGED if a stack is not whole; READ_REFUSED past a limit. */
enum read_result resolve_stacks(struct profile *profile, struct raw_stacks *raw,
                                const struct image_slot *slots);

/* Where the dump's numbers for measures lead. */
struct measure_slot {
    uint32_t index;    /* TIME_MEASURE until it is known */
    uint64_t cycle_hz; /* if its amounts are cycles at a known rate */
};

struct thread_ticks {
    uint64_t thread, ticks;
};

/* What has been read of one dump. */
struct dump_reader {
    struct profile *profile;
    struct image_slot *slots;
    struct measure_slot measures[KPROF_MEASURES_MAX];
    struct raw_stacks stacks;
    struct recording recording;
    struct damage inherited; /* from the inputs of `kprof merge` */
    uint64_t run_items[KPROF_RUN_ITEMS];
    VECTOR(struct thread_ticks) thread_ticks;
    uint32_t sample_span;
    uint16_t slice; /* that the amounts belong to */
    bool has_system, has_end;
    bool has_gap; /* so an image may be named whose own record is lost */
    uint64_t records_written;
};

/* records.c. Returns false if it is malformed; the items before the fault are kept. */
bool read_record(struct dump_reader *reader, struct record *record);

/* subjects.c. These read a field that refers to something else in the dump, and check it. */
uint32_t take_cpu(struct dump_reader *reader, struct fields *fields);
const struct image_slot *take_image(struct dump_reader *reader, struct fields *fields);
uint64_t take_address(struct dump_reader *reader, struct fields *fields, uint32_t *image);

/* After a gap, makes up an image for a number that has none, so that its counts are kept. */
void replace_lost_image(struct dump_reader *reader, uint32_t number, bool is_user);

/* measures.c */
void read_measure(struct dump_reader *reader, struct fields *fields);
void read_amounts(struct dump_reader *reader, struct fields *fields);
void read_bills(struct dump_reader *reader, struct fields *fields);
void read_histogram(struct dump_reader *reader, struct fields *fields);

/* After the last record: gives each named object the key of its name. */
void name_keys(struct dump_reader *reader);

/* run_record.c and threads.c. The second of each is for after the last record. */
void read_run(struct dump_reader *reader, struct fields *fields);
void finish_run(struct dump_reader *reader, bool is_whole);
void read_thread_ticks(struct dump_reader *reader, struct fields *fields);
void gather_lone_threads(struct dump_reader *reader);

/* After the last record: turns cycles at a known rate into nanoseconds. */
void convert_cycles(struct dump_reader *reader);

#endif
