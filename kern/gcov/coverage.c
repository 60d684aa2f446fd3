/* Puts GCC's counters in the dump. Only libgcov knows their layout, so any GCC from 12 on will do.
 */
#include "gcov.h"

#if KPROF_WITH_COVERAGE

#define PATH_PIECE_BYTES 100
#define WORD_BYTES_MAX 5

struct gcov_info;
void __gcov_info_to_gcda(const struct gcov_info *info, void (*name)(const char *, void *),
                         void (*write)(const void *, unsigned, void *),
                         void *(*allocate)(unsigned, void *), void *context);

static struct {
    struct kprof_section files, counters;
} coverage;

struct gcda_writer {
    struct kprof_stream *stream;
    struct kprof_arena *arena;
    kprof_u32 file, words;
    void *give_up[5];
};

void kprof_coverage_init(const struct kprof_config *config)
{
    coverage.files.start = config->gcov_info.start;
    coverage.files.end = config->gcov_info.end;
    coverage.counters.start = config->gcov_counters.start;
    coverage.counters.end = config->gcov_counters.end;
}

/*
 * Uncounted, or it would wipe some of its own counts and not others. Some counters are pointers to
 * lists of values, which another CPU may be following, so each must go in one store.
 */
KPROF_UNCOUNTED void kprof_coverage_reset(void)
{
    uintfptr_t next = (uintfptr_t)coverage.counters.start, end = (uintfptr_t)coverage.counters.end;

    while (next < end) {
        if (next % sizeof next == 0 && end - next >= sizeof next) {
            KPROF_POKE((uintfptr_t *)next, 0);
            next += sizeof next;
        } else {
            KPROF_POKE((kprof_u8 *)next++, 0);
        }
    }
}

static void write_gcda_path(const char *path, void *context)
{
    struct gcda_writer *writer = context;
    unsigned length = 0;

    while (path && ((const volatile char *)path)[length]) /* volatile: no call to strlen */
        length++;
    for (unsigned done = 0; done < length; done += PATH_PIECE_BYTES) {
        kprof_stream_record(writer->stream, KPROF_RECORD_GCDA_PATH);
        kprof_stream_number(writer->stream, writer->file);
        kprof_stream_number(writer->stream, 0);
        kprof_stream_number(writer->stream, length);
        kprof_stream_number(writer->stream, done);
        kprof_stream_string(writer->stream, path + done,
                            length - done < PATH_PIECE_BYTES ? length - done : PATH_PIECE_BYTES);
    }
}

static void write_gcda_words(const void *bytes, unsigned length, void *context)
{
    struct gcda_writer *writer = context;
    struct kprof_stream *stream = writer->stream;

    for (const kprof_u32 *word = bytes; length >= sizeof *word; length -= 4, writer->words++) {
        if (writer->words == 0 || stream->used + WORD_BYTES_MAX > KPROF_PAYLOAD_MAX) {
            kprof_stream_record(stream, KPROF_RECORD_GCDA_WORDS);
            kprof_stream_number(stream, writer->file);
            kprof_stream_number(stream, writer->words);
        }
        kprof_stream_number(stream, *word++);
    }
}

/*
 * libgcov's allocator. libgcov cannot handle a failure, so we jump out of it instead. That file's
 * data then lacks an end, which the host reports.
 */
static void *lend_scratch(unsigned bytes, void *context)
{
    struct gcda_writer *writer = context;

    if (!writer->arena->values.count || bytes > KPROF_GCOV_SCRATCH_BYTES)
        __builtin_longjmp(writer->give_up, 1);
    return kprof_item(writer->arena, &writer->arena->gcov_scratch, 0);
}

static KPROF_NOINLINE void write_gcda(struct gcda_writer *writer, const struct gcov_info *info)
{
    if (!__builtin_setjmp(writer->give_up))
        __gcov_info_to_gcda(info, write_gcda_path, write_gcda_words, lend_scratch, writer);
}

void kprof_dump_coverage(struct kprof_stream *stream, struct kprof_arena *arena)
{
    const struct gcov_info *const *info = coverage.files.start;
    struct gcda_writer writer;

    writer.stream = stream;
    writer.arena = arena;
    for (writer.file = 0; (const void *)info < coverage.files.end; writer.file++) {
        writer.words = 0;
        write_gcda(&writer, *info++);
    }
    kprof_dump_pair(stream, KPROF_RECORD_COUNTERS, KPROF_ANY_CPU, KPROF_VALUES_DROPPED,
                    kprof_count_read(&arena->values_dropped));
}

/*
 * Names that the link needs. The host does the merging, and nothing leads libgcov to abort. It does
 * call mmap, but only for value profiles, and only then must this one be the one that it gets.
 */
#if KPROF_WITH_VALUES
#define MMAP_LINKAGE
#else
#define MMAP_LINKAGE __attribute__((__weak__))
#endif

static KPROF_UNCOUNTED void *gcov_nothing(void)
{
    return 0;
}

static KPROF_UNCOUNTED void *gcov_trap(void)
{
    __builtin_trap();
}

#define STAND_IN(name, function) \
    __typeof__(function) kprof_stand_in_##name __asm__(#name) __attribute__((__alias__(#function)))

STAND_IN(__gcov_merge_add, gcov_nothing);
STAND_IN(__gcov_merge_ior, gcov_nothing);
STAND_IN(__gcov_merge_topn, gcov_nothing);
STAND_IN(__gcov_merge_time_profile, gcov_nothing);
STAND_IN(mmap, gcov_nothing) MMAP_LINKAGE;
STAND_IN(mmap64, gcov_nothing) MMAP_LINKAGE;
STAND_IN(abort, gcov_trap) __attribute__((__weak__));

#endif
