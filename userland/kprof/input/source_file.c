#include "source_file.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../profile/dump/dump.h"
#include "../base/text.h"
#include "choice.h"
#include "memory_image.h"
#include "spool.h"

#define BLOCK_BYTES 65536

/* A file that is read once from start to end, a block at a time. */
struct stream {
    FILE *file;
    bool is_regular; /* and read from its start, so that it can be read again */
    uint64_t size;   /* only then */
    uint64_t total;
    char *problem;
    size_t length;
    uint8_t block[BLOCK_BYTES];
};

/* Returns false at the end, or with a problem. */
static bool next_block(struct stream *stream)
{
    stream->length = fread(stream->block, 1, sizeof stream->block, stream->file);
    stream->total += stream->length;
    if (ferror(stream->file))
        stream->problem = format_text("%s", strerror(errno));
    else if (stream->total > stream->size && stream->total > (uint64_t)PIPE_GIB_MAX << 30)
        stream->problem = format_text("it goes on beyond %d GiB, the limit for a pipe or a device;"
                                      " if it has an end, save it as a file first",
                                      PIPE_GIB_MAX);
    return stream->length && !stream->problem;
}

static char *read_gmon(struct stream *stream, struct dump_source *source)
{
    const uint64_t limit = (uint64_t)GMON_MIB_MAX << 20;
    uint8_t *bytes = NULL;

    do {
        if (stream->size > limit || stream->total > limit)
            return format_text("it is larger than %d MiB, the limit for a gmon.out", GMON_MIB_MAX);
        source->bytes = bytes = reallocate(bytes, (size_t)stream->total, 1);
        memcpy(bytes + source->length, stream->block, stream->length);
        source->length = stream->total;
    } while (next_block(stream));
    return NULL;
}

static char *read_dump(struct stream *stream, struct dump_source *source)
{
    struct spool spool;

    if (stream->size > HELD_BYTES_MAX) {
        *source = (struct dump_source){
            .length = stream->size, .read_at = read_file_at, .fd = dup(fileno(stream->file))};
        return source->fd < 0 ? format_text("%s", strerror(errno)) : NULL;
    }
    spool_open(&spool);
    do
        fwrite(stream->block, 1, stream->length, spool.file);
    while (!spool.problem && next_block(stream));
    return spool_close(&spool, source);
}

static bool is_elf(const struct stream *stream)
{
    return stream->length >= SELFMAG && memcmp(stream->block, ELFMAG, SELFMAG) == 0;
}

static bool is_core(const struct stream *stream)
{
    const uint8_t *type = stream->block + offsetof(Elf32_Ehdr, e_type);

    return is_elf(stream) && stream->length >= sizeof(Elf32_Ehdr) &&
           memcmp(type, stream->block[EI_DATA] == ELFDATA2MSB ? "\0\4" : "\4\0", 2) == 0;
}

static char *explain_broken_lines(unsigned longest)
{
    if (longest == TEXT_LINE_CHARACTERS)
        return format_text("it has no intact " KPROF_TEXT_PREFIX " line: those of full length fail "
                           "their check; capture the console again, with nothing that edits it");
    return format_text("it has no intact " KPROF_TEXT_PREFIX " line: the longest has %u of its %d "
                       "characters; capture the console so that long lines are kept or wrapped",
                       longest, TEXT_LINE_CHARACTERS);
}

/* If it finds no dump, any problem says what it found instead. */
static char *read_console(struct stream *stream, struct input_file *input, size_t wanted,
                          bool *is_found)
{
    struct spool spool;
    struct console console = {0};
    char *problem, *unusable;

    spool_open(&spool);
    console.to = spool.file;
    do
        console_read(&console, stream->block, stream->length);
    while (!spool.problem && console.dumps.count <= DUMPS_MAX && next_block(stream));
    console_finish(&console);
    unusable = console_add_streams(&console, input->range);
    input->has_stream = console.streams.sessions.count;
    problem = spool_close(&spool, &input->source);
    if (problem)
        free(unusable);
    else
        problem = unusable;
    *is_found = problem || console.dumps.count;
    if (!problem && !stream->problem && *is_found)
        problem = choose_dump(input, &console.dumps, wanted);
    if (!*is_found && console.finder.longest && !is_core(stream))
        problem = explain_broken_lines(console.finder.longest);
    console_free(&console);
    return problem;
}

/* Memory may also hold lines that the kernel once printed, so its arenas come first. */
static char *search(struct stream *stream, struct input_file *input, size_t wanted)
{
    const char *nothing =
        !stream->is_regular
            ? "not a kprof dump, a gmon.out or a console log with an intact " KPROF_TEXT_PREFIX
              " line; a memory image must be a file, not a pipe"
        : is_core(stream)
            ? "this core file holds no arena; did the kernel get as far as kprof_init?"
            : "not a kprof dump, a gmon.out, an ELF file, a console log with an "
              "intact " KPROF_TEXT_PREFIX " line, or a memory image with an arena; if it is a log, "
              "see what kprof_init returned";
    char *arena_problem = NULL, *problem;
    bool is_found;

    if (stream->size && read_memory_image(input, fileno(stream->file), (size_t)stream->size, wanted,
                                          &arena_problem))
        return arena_problem;
    problem = read_console(stream, input, wanted, &is_found);
    if (!is_found && !arena_problem)
        return problem ? problem : format_text("%s", nothing);
    if (!is_found) {
        free(problem);
        return arena_problem;
    }
    if (arena_problem)
        warn("%s: %s; reading it as a console log", input->path, arena_problem);
    free(arena_problem);
    return problem;
}

static char *read_by_content(struct stream *stream, struct input_file *input, size_t wanted)
{
    if (stream->size > (uint64_t)FILE_GIB_MAX << 30)
        return format_text("it is larger than %d GiB, the limit for a file", FILE_GIB_MAX);
    if (!next_block(stream))
        return format_text("the file is empty");
    if (is_dump(stream->block, stream->length)) {
        input->kind = SOURCE_DUMP;
        return read_dump(stream, &input->source);
    }
    if (is_gmon(stream->block, stream->length)) {
        input->kind = SOURCE_GMON;
        return read_gmon(stream, &input->source);
    }
    if (is_elf(stream) && !is_core(stream)) {
        input->kind = SOURCE_ELF;
        return NULL;
    }
    input->kind = SOURCE_FOUND_DUMP;
    return search(stream, input, wanted);
}

char *source_open(struct input_file *input, size_t wanted)
{
    FILE *file = strcmp(input->path, "-") == 0 ? stdin : fopen(input->path, "rb");
    struct stream stream = {.file = file};
    struct stat status;
    char *problem;

    input->source = (struct dump_source){0};
    if (!file)
        return format_text("%s", strerror(errno));
    stream.is_regular =
        fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && ftello(file) == 0;
    stream.size = stream.is_regular ? (uint64_t)status.st_size : 0;
    problem = read_by_content(&stream, input, wanted);
    if (file != stdin)
        fclose(file);
    if (!stream.problem)
        return problem;
    free(problem);
    return stream.problem;
}

void source_close(struct dump_source *source)
{
    if (source->read_at && source->fd >= 0)
        close(source->fd);
    free((void *)source->bytes);
    *source = (struct dump_source){0};
}
