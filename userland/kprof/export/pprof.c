/* pprof's profile.proto, gzipped. Protobuf lets fields come in any order, so each goes when met. */
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "../base/map.h"
#include "../base/text.h"
#include "format.h"

#define CHUNK_BYTES 65536
#define GZIP_WINDOW (16 + MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8

enum field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    LABEL_NUMBER = 3,
    LABEL_UNIT = 4,
    MAPPING_ID = 1,
    MAPPING_START = 2,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9,
    MAPPING_HAS_INLINES = 10,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

struct message {
    VECTOR(uint8_t) bytes;
};

/* A sample type. Sampled time has a second for the time, and a billed measure for its count. */
struct column {
    const struct weights *weights;
    const char *name, *unit;
    bool is_converted, is_count;
};

struct writer {
    const struct analysis *analysis;
    struct message profile;
    VECTOR(struct column) columns; /* after that of the calls */
    VECTOR(char *) strings, names;
    struct map string_ids, function_ids, chains, location_ids, entry_ids;
    uint32_t functions, chain_count, locations;
};

static void put_varint(struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        PUSH(message->bytes, (uint8_t)(value | 0x80));
    PUSH(message->bytes, (uint8_t)value);
}

static void put_number(struct message *message, enum field field, uint64_t value)
{
    put_varint(message, (uint64_t)field << 3 | WIRE_VARINT);
    put_varint(message, value);
}

static void put_bytes(struct message *message, enum field field, const void *bytes, size_t count)
{
    put_varint(message, (uint64_t)field << 3 | WIRE_BYTES);
    put_varint(message, count);
    for (size_t index = 0; index < count; index++)
        PUSH(message->bytes, ((const uint8_t *)bytes)[index]);
}

/* Frees the part. */
static void put_message(struct message *message, enum field field, struct message *part)
{
    put_bytes(message, field, part->bytes.items, part->bytes.count);
    free(part->bytes.items);
}

static uint32_t string_id(struct writer *writer, const char *text)
{
    uint32_t known = text ? map_get_text(&writer->string_ids, text, 0) : 0, *id;
    char *clean;

    if (known != MAP_ABSENT)
        return known;
    clean = printable(text, "");
    id = map_at_text(&writer->string_ids, clean, 0);
    if (*id != MAP_ABSENT) {
        free(clean);
        return *id;
    }
    *id = (uint32_t)writer->strings.count;
    PUSH(writer->strings, clean);
    put_bytes(&writer->profile, PROFILE_STRING, clean, strlen(clean));
    return *id;
}

static void put_type(struct writer *writer, enum field field, const char *name, const char *unit)
{
    struct message type = {0};

    put_number(&type, TYPE_NAME, string_id(writer, name));
    put_number(&type, TYPE_UNIT, string_id(writer, unit));
    put_message(&writer->profile, field, &type);
}

static void put_mapping(struct writer *writer, uint32_t index)
{
    const struct image *image = &writer->analysis->profile->images.items[index];
    char build_id[2 * KPROF_BUILD_ID_MAX + 1] = "";
    struct message mapping = {0};

    for (size_t at = 0; at < image->build_id_bytes; at++)
        snprintf(build_id + 2 * at, 3, "%02x", image->build_id[at]);
    put_number(&mapping, MAPPING_ID, index + 1);
    put_number(&mapping, MAPPING_START, image->start);
    put_number(&mapping, MAPPING_LIMIT, add_counts(image->start, image->bytes));
    put_number(&mapping, MAPPING_FILE, string_id(writer, image_path(writer->analysis, index)));
    put_number(&mapping, MAPPING_BUILD_ID, string_id(writer, build_id));
    /* These keep pprof from looking up the addresses again. */
    put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
    put_number(&mapping, MAPPING_HAS_FILES, true);
    put_number(&mapping, MAPPING_HAS_LINES, true);
    put_number(&mapping, MAPPING_HAS_INLINES, true);
    put_message(&writer->profile, PROFILE_MAPPING, &mapping);
}

/* There is no system name: given an equal one, pprof would cut "<...>" and "(...)" from names. */
static uint32_t function_id(struct writer *writer, const struct location *location)
{
    uint32_t file = string_id(writer, location->file);
    uint32_t *id = map_at(&writer->function_ids, location->function, file);

    if (*id == MAP_ABSENT) {
        const char *name = writer->analysis->functions.items[location->function].label;
        struct message function = {0};

        *id = ++writer->functions;
        put_number(&function, FUNCTION_ID, *id);
        put_number(&function, FUNCTION_NAME, string_id(writer, name));
        put_number(&function, FUNCTION_FILE, file);
        put_message(&writer->profile, PROFILE_FUNCTION, &function);
    }
    return *id;
}

static struct message start_location(struct writer *writer, const struct location *location)
{
    struct message message = {0};

    put_number(&message, LOCATION_ID, ++writer->locations);
    if (location->image != NO_IMAGE)
        put_number(&message, LOCATION_MAPPING, location->image + 1);
    put_number(&message, LOCATION_ADDRESS, location->address);
    return message;
}

static void put_line(struct writer *writer, struct message *message,
                     const struct location *location)
{
    struct message line = {0};

    put_number(&line, LINE_FUNCTION, function_id(writer, location));
    put_number(&line, LINE_NUMBER, location->line);
    put_message(message, LOCATION_LINE, &line);
}

/* To pprof, a step and the inlined steps after it, up to `end`, are one location. */
static uint32_t location_id(struct writer *writer, const struct stack *stack, uint32_t first,
                            uint32_t end)
{
    const struct analysis *analysis = writer->analysis;
    uint32_t chain = 0, *id;

    for (uint32_t step = first; step < end; step++) {
        id = map_at(&writer->chains, analysis->steps.items[stack->first + step], chain);
        if (*id == MAP_ABSENT)
            *id = ++writer->chain_count;
        chain = *id;
    }
    id = map_at(&writer->location_ids, chain, 0);
    if (*id == MAP_ABSENT) {
        struct message message = start_location(writer, stack_step(analysis, stack, first));

        *id = writer->locations;
        while (end-- > first)
            put_line(writer, &message, stack_step(analysis, stack, end));
        put_message(&writer->profile, PROFILE_LOCATION, &message);
    }
    return *id;
}

/* The location of a function as a whole. */
static uint32_t entry_id(struct writer *writer, uint32_t index)
{
    const struct function *function = &writer->analysis->functions.items[index];
    uint32_t *id = map_at(&writer->entry_ids, index, 0);

    if (*id == MAP_ABSENT) {
        struct location entry = {index, function->image, function->address, NULL, 0};
        struct message message = start_location(writer, &entry);

        *id = writer->locations;
        put_line(writer, &message, &entry);
        put_message(&writer->profile, PROFILE_LOCATION, &message);
    }
    return *id;
}

static void put_label(struct writer *writer, struct message *sample, const char *key,
                      const char *text)
{
    struct message label = {0};

    put_number(&label, LABEL_KEY, string_id(writer, key));
    put_number(&label, LABEL_TEXT, string_id(writer, text));
    put_message(sample, SAMPLE_LABEL, &label);
}

/* As text, because pprof drops a numeric label of 0. */
static void put_number_label(struct writer *writer, struct message *sample, const char *key,
                             uint64_t number)
{
    char *text = format_text("%" PRIu64, number);

    put_label(writer, sample, key, text);
    free(text);
}

static uint64_t nanoseconds(const struct measure *measure, uint64_t samples)
{
    return whole_amount((double)samples * NANOSECOND_HZ / measure->sample_hz);
}

static void put_value(struct message *sample, uint64_t value)
{
    put_number(sample, SAMPLE_VALUE, value < INT64_MAX ? value : INT64_MAX); /* they are signed */
}

/* `weights` and `stack` may be null. */
static void put_values(struct writer *writer, struct message *sample, uint64_t calls,
                       const struct weights *weights, const struct stack *stack)
{
    put_value(sample, calls);
    EACH (column, writer->columns)
        put_value(sample, column->weights != weights ? 0
                          : column->is_converted     ? nanoseconds(weights->measure, stack->amount)
                          : column->is_count         ? stack->bills.count
                                                     : stack->amount);
}

static const char *unit_of(const struct measure *measure)
{
    return strcmp(measure->unit, "ns") == 0        ? "nanoseconds"
           : strcmp(measure->unit, "samples") == 0 ? "count"
                                                   : measure->unit;
}

/* The first measure of CPU time gets the names that pprof's own profiles have. */
static void add_columns(struct writer *writer)
{
    EACH (weights, writer->analysis->weights) {
        const struct measure *measure = weights->measure;
        bool is_cpu = weights == first_cpu_time(writer->analysis);

        if (measure->is_billed)
            PUSH(writer->columns,
                 (struct column){weights,
                                 PUSH(writer->names, format_text("%s_count", measure->name)),
                                 "count", .is_count = true});
        PUSH(writer->columns, (struct column){weights,
                                              !is_cpu               ? measure->name
                                              : measure->is_sampled ? "samples"
                                                                    : "cpu",
                                              .unit = unit_of(measure)});
        if (is_cpu && measure->sample_hz)
            PUSH(writer->columns,
                 (struct column){weights, "cpu", "nanoseconds", .is_converted = true});
    }
}

static void put_types(struct writer *writer)
{
    const char *shown = NULL;

    add_columns(writer);
    put_type(writer, PROFILE_SAMPLE_TYPE, "calls", "count");
    EACH (column, writer->columns) {
        put_type(writer, PROFILE_SAMPLE_TYPE, column->name, column->unit);
        if (column->weights == writer->analysis->shown)
            shown = column->name;
        if (column->is_converted) {
            put_type(writer, PROFILE_PERIOD_TYPE, column->name, column->unit);
            put_number(&writer->profile, PROFILE_PERIOD, nanoseconds(column->weights->measure, 1));
        }
    }
    /* Readers show the last type unless told otherwise. */
    if (writer->analysis->weights.count > 1)
        put_number(&writer->profile, PROFILE_DEFAULT_TYPE, string_id(writer, shown));
}

static void put_max(struct writer *writer, struct message *sample, const struct measure *measure,
                    uint64_t max)
{
    char *key = format_text("%s_max", measure->name);
    struct message label = {0};

    put_number(&label, LABEL_KEY, string_id(writer, key));
    put_number(&label, LABEL_NUMBER, max < INT64_MAX ? max : INT64_MAX);
    put_number(&label, LABEL_UNIT, string_id(writer, unit_of(measure)));
    put_message(sample, SAMPLE_LABEL, &label);
    free(key);
}

static void put_stack(struct writer *writer, const struct weights *weights,
                      const struct stack *stack)
{
    const struct analysis *analysis = writer->analysis;
    const char *process = task_name(analysis, stack);
    struct message sample = {0};

    for (uint32_t end = stack->depth, step = end; step-- > 0;) {
        if (step && analysis->functions.items[stack_step(analysis, stack, step)->function].inlined)
            continue;
        put_number(&sample, SAMPLE_LOCATION, location_id(writer, stack, step, end));
        end = step;
    }
    put_values(writer, &sample, 0, weights, stack);
    if (stack->key)
        put_label(writer, &sample, weights->measure->key, stack->key);
    if (shows_bills(weights))
        put_max(writer, &sample, weights->measure, stack->bills.max);
    if (stack->cpu != KPROF_ANY_CPU)
        put_number_label(writer, &sample, "cpu", stack->cpu);
    if (process) {
        put_label(writer, &sample, "process", process);
        put_number_label(writer, &sample, "thread", stack->thread);
    }
    put_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

/* A stack of two, which makes a function's flat value the number of calls to it. */
static void put_calls(struct writer *writer, const struct edge *edge)
{
    struct message sample = {0};

    put_number(&sample, SAMPLE_LOCATION, entry_id(writer, edge->callee));
    put_number(&sample, SAMPLE_LOCATION, entry_id(writer, edge->caller));
    put_values(writer, &sample, edge->calls, NULL, NULL);
    put_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

/* With this, zlib has no way left to fail. */
static void *allocate_for_zlib(void *unused, unsigned count, unsigned item_bytes)
{
    (void)unused;
    return allocate(count, item_bytes);
}

static void free_for_zlib(void *unused, void *items)
{
    (void)unused;
    free(items);
}

static void put_gzipped(FILE *file, const struct message *message)
{
    z_stream stream = {
        .next_in = message->bytes.items, .zalloc = allocate_for_zlib, .zfree = free_for_zlib};
    size_t left = message->bytes.count;
    uint8_t chunk[CHUNK_BYTES];
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);

    while (status == Z_OK) {
        if (!stream.avail_in) {
            stream.avail_in = left < CHUNK_BYTES ? (unsigned)left : CHUNK_BYTES;
            left -= stream.avail_in;
        }
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = deflate(&stream, left ? Z_NO_FLUSH : Z_FINISH);
        fwrite(chunk, 1, sizeof chunk - stream.avail_out, file);
    }
    deflateEnd(&stream);
}

static const char *write_pprof(FILE *file, const struct analysis *analysis,
                               struct export_options options)
{
    struct writer writer = {.analysis = analysis};

    (void)options;
    string_id(&writer, ""); /* must be number 0 */
    put_types(&writer);
    EACH (note, analysis->notes)
        put_number(&writer.profile, PROFILE_COMMENT, string_id(&writer, *note));
    for (uint32_t image = 0; image < analysis->profile->images.count; image++)
        put_mapping(&writer, image);
    EACH (weights, analysis->weights)
        EACH (stack, weights->stacks)
            put_stack(&writer, weights, stack);
    EACH (edge, analysis->edges)
        if (edge->calls)
            put_calls(&writer, edge);
    put_gzipped(file, &writer.profile);

    EACH (string, writer.strings)
        free(*string);
    EACH (name, writer.names)
        free(*name);
    free(writer.names.items);
    free(writer.strings.items);
    free(writer.columns.items);
    free(writer.profile.bytes.items);
    map_free(&writer.string_ids);
    map_free(&writer.function_ids);
    map_free(&writer.chains);
    map_free(&writer.location_ids);
    map_free(&writer.entry_ids);
    return NULL;
}

const struct format pprof_format = {
    .name = "pprof",
    .summary = "every measure, for pprof",
    .wants = {.lines = true, .inlines = true, .stacks = true, .all_measures = true},
    .write = write_pprof,
};
