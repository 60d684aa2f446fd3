/* Walks a dump from its header to its end, and keeps account of what is missing. */
#include <errno.h>
#include <string.h>

#include "dump.h"

struct walk {
    struct dump_reader reader;
    struct dump_cursor cursor;
    struct damage damage;
    uint64_t held_records, coverage_bytes;
    bool has_looked_ahead, is_refused;
    char *problem; /* the first */
};

static void note_problem(struct walk *walk, char *problem)
{
    if (walk->problem)
        free(problem);
    else
        walk->problem = problem;
}

static void refuse(struct walk *walk, char *problem)
{
    free(walk->problem);
    walk->problem = problem;
    walk->is_refused = true;
}

static void refuse_excess(struct walk *walk, long limit, const char *what)
{
    refuse(walk, format_text("the dump holds more than %ld %s, the limit", limit, what));
}

static void check_limits(struct walk *walk, const struct record *record)
{
    const struct dump_reader *reader = &walk->reader;
    size_t items = profile_items(reader->profile) + reader->stacks.nodes.count +
                   reader->stacks.weights.count + reader->stacks.processes.count +
                   reader->recording.extents.count + reader->recording.labels.count +
                   reader->recording.threads.count;

    walk->held_records += record->kind != KPROF_RECORD_EVENTS;
    if (record->kind == KPROF_RECORD_GCDA_PATH || record->kind == KPROF_RECORD_GCDA_WORDS)
        walk->coverage_bytes += record->end - record->offset;
    if (walk->held_records > RECORDS_MAX)
        refuse_excess(walk, RECORDS_MAX, "records besides its trace");
    else if (items > ITEMS_MAX)
        refuse_excess(walk, ITEMS_MAX, "counts, frames and names");
    else if (walk->coverage_bytes > (uint64_t)COVERAGE_MIB_MAX << 20)
        refuse_excess(walk, COVERAGE_MIB_MAX, "MiB of coverage");
}

/* Nothing can be read without SYSTEM and the kernel's IMAGE, so they are repeated at the end. */
static void look_ahead_for_start(struct walk *walk, uint64_t offset)
{
    struct dump_reader *reader = &walk->reader;
    struct dump_cursor cursor = {
        .source = walk->cursor.source, .offset = offset, .end = walk->cursor.end};
    struct record record;

    walk->has_looked_ahead = true;
    while (!reader->slots[0].known && dump_next_intact(&cursor, &record) == RECORD_READ) {
        struct fields fields = record.fields;

        if (record.kind == KPROF_RECORD_SYSTEM ||
            (record.kind == KPROF_RECORD_IMAGE && take_number(&fields) == 0))
            read_record(reader, &record);
    }
    dump_cursor_free(&cursor);
}

static void take_record(struct walk *walk, struct record *record)
{
    struct dump_reader *reader = &walk->reader;
    unsigned long long offset = record->offset;

    if (!reader->has_system && record->kind != KPROF_RECORD_SYSTEM) {
        note_problem(walk, format_text("the start of the dump is missing"));
        reader->has_gap = true;
    }
    if (reader->has_gap && !reader->slots[0].known && !walk->has_looked_ahead)
        look_ahead_for_start(walk, offset);
    if (read_record(reader, record)) {
        walk->damage.kept_records += !reader->has_end;
    } else {
        if (!walk->problem)
            walk->problem = format_text("the record at byte %llu is malformed", offset);
        walk->damage.unreadable_bytes += record->end - offset;
    }
    check_limits(walk, record);
}

static void read_records(struct walk *walk)
{
    struct dump_cursor *cursor = &walk->cursor;

    while (!walk->reader.has_end && !walk->is_refused) {
        unsigned long long offset = cursor->offset;
        struct record record;
        enum record_result result = dump_next_intact(cursor, &record);

        if (result != RECORD_READ) {
            note_problem(walk,
                         result == RECORD_CUT
                             ? format_text("the dump is cut short after byte %llu", offset)
                             : format_text("cannot read byte %llu: %s", offset, strerror(errno)));
            walk->damage.unreadable_bytes += cursor->end - offset;
            walk->damage.cut_inputs = walk->reader.has_gap = true;
            return;
        }
        if (record.offset != offset) {
            note_problem(walk, format_text("the record at byte %llu is damaged", offset));
            walk->damage.unreadable_bytes += record.offset - offset;
            walk->reader.has_gap = true;
        }
        take_record(walk, &record);
    }
}

/* The last line of a dump in text is filled up with zeros. */
static bool is_padding(struct dump_cursor *cursor)
{
    static const uint8_t zeros[KPROF_TEXT_LINE_BYTES];
    uint64_t left = cursor->end - cursor->offset;
    const uint8_t *bytes = left && left < sizeof zeros ? dump_peek(cursor, (size_t)left) : NULL;

    return !left || (bytes && memcmp(bytes, zeros, (size_t)left) == 0);
}

static void check_end(struct walk *walk)
{
    unsigned long long kept = walk->damage.kept_records, written = walk->reader.records_written;
    unsigned long long left = walk->cursor.end - walk->cursor.offset;

    if (kept != written)
        note_problem(walk, format_text("the dump holds %llu of its %llu records", kept, written));
    if (kept < written) {
        walk->damage.lost_records = written - kept;
        walk->reader.has_gap = true;
    }
    if (!is_padding(&walk->cursor)) {
        note_problem(walk, format_text("%llu bytes follow the end of the dump", left));
        walk->damage.unreadable_bytes += left;
    }
}

static void link_stacks(struct walk *walk)
{
    struct dump_reader *reader = &walk->reader;
    enum read_result result;

    if (walk->is_refused)
        reader->stacks.nodes.count = reader->stacks.weights.count = 0;
    EACH (node, reader->stacks.nodes)
        if (node->kind != KPROF_FRAME_COUNT && node->context)
            replace_lost_image(reader, node->context - 1, node->kind & KPROF_FRAME_USER);
    result = resolve_stacks(reader->profile, &reader->stacks, reader->slots);
    if (result == READ_REFUSED)
        refuse(walk, format_text("the dump's stacks pass the limit of %d frames in one, or of %ld"
                                 " in all",
                                 STACK_DEPTH_MAX, (long)STACK_STEPS_MAX));
    else if (result != READ_COMPLETE)
        note_problem(walk, format_text("some stacks in the dump are malformed"));
}

/* Gives the profile the trace, if there is one, with what is needed to decode it later. */
static void keep_recording(struct dump_reader *reader)
{
    struct recording *recording = &reader->recording;
    size_t slots = KPROF_IMAGES_MAX;

    if (recording->extents.count == 0) {
        recording_free(recording);
        return;
    }
    recording->has_gap = reader->has_gap;
    while (slots && !reader->slots[slots - 1].known)
        slots--;
    for (size_t number = 0; number < slots; number++)
        PUSH(recording->slots, reader->slots[number]);
    EACH (counter, reader->profile->counters)
        if (counter->id == KPROF_EVENTS_DROPPED || counter->id == KPROF_EVENTS_OVERWRITTEN)
            PUSH(recording->counters, *counter);
    PUSH(reader->profile->recordings, *recording);
    PUSH(reader->profile->measures, exact_time(MEASURE_RUNNING, recording->cycle_hz));
    PUSH(reader->profile->measures, exact_time(MEASURE_BLOCKED, recording->cycle_hz));
}

static bool read_header(struct walk *walk)
{
    struct dump_cursor *cursor = &walk->cursor;
    const uint8_t *header =
        cursor->end < DUMP_HEADER_BYTES ? NULL : dump_peek(cursor, DUMP_HEADER_BYTES);
    unsigned version;

    if (!header || !is_dump(header, DUMP_HEADER_BYTES)) {
        note_problem(walk, format_text("not a kprof dump"));
        return false;
    }
    version = header[KPROF_DUMP_MAGIC_BYTES] + 256u * header[KPROF_DUMP_MAGIC_BYTES + 1];
    if (version != KPROF_DUMP_VERSION)
        refuse(walk, format_text("the dump has format version %u, and this program reads version"
                                 " %u; use a newer kprof",
                                 version, KPROF_DUMP_VERSION));
    cursor->offset = DUMP_HEADER_BYTES;
    return !walk->is_refused;
}

static enum read_result judge(struct walk *walk)
{
    struct profile *profile = walk->reader.profile;

    if (walk->is_refused)
        return READ_REFUSED;
    if (!profile->images.count) {
        char *cause = walk->problem;

        if (walk->cursor.offset)
            walk->problem = format_text("%s%sno intact record names the kernel", cause ? cause : "",
                                        cause ? ", and " : "");
        if (walk->problem != cause)
            free(cause);
        return READ_FAILED;
    }
    if (walk->damage.lost_lines)
        note_problem(walk, format_text("lines of the dump are missing"));
    if (walk->problem)
        profile->damage = walk->damage;
    if (walk->reader.inherited.inputs)
        note_problem(walk, format_text(profile->run.flags & KPROF_RUN_STREAMED
                                           ? "part of the stream is missing"
                                           : "it was merged from damaged input"));
    damage_add(&profile->damage, &walk->reader.inherited);
    return walk->problem ? READ_DAMAGED : READ_COMPLETE;
}

enum read_result profile_read_source(struct profile *profile, const struct dump_source *source,
                                     char **problem)
{
    struct walk walk = {.reader = {.profile = profile, .recording.source = *source},
                        .cursor = {.source = source, .end = source->length},
                        .damage = {.inputs = 1, .lost_lines = source->lost_lines}};
    enum read_result result;

    PUSH(profile->measures, sampled_time(0));
    walk.reader.slots = allocate(KPROF_IMAGES_MAX, sizeof *walk.reader.slots);
    if (read_header(&walk))
        read_records(&walk);
    if (walk.reader.has_end)
        check_end(&walk);
    link_stacks(&walk);
    gather_lone_threads(&walk.reader);
    finish_run(&walk.reader, !walk.problem && !walk.damage.lost_lines);
    convert_cycles(&walk.reader);
    name_keys(&walk.reader);
    keep_recording(&walk.reader);
    result = judge(&walk);
    dump_cursor_free(&walk.cursor);
    free(walk.reader.slots);
    *problem = walk.problem;
    return result;
}

enum read_result profile_read_dump(struct profile *profile, const uint8_t *bytes, size_t length,
                                   char **problem)
{
    return profile_read_source(profile, &(struct dump_source){.bytes = bytes, .length = length},
                               problem);
}
