#include "exercise.h"

#include "userland/kprof/analyse/parts.h"
#include "userland/kprof/elf/elf_image.h"
#include "userland/kprof/export/gcda.h"
#include "userland/kprof/export/writers.h"
#include "userland/kprof/report/report.h"
#include "userland/profile/gmon/gmon_write.h"

enum verb {
    MERGE,
    GMON,
    INFO,
    REPORT,
    DIFF,
    ANNOTATE,
    EVENTS,
    DOT,
    GROUPS,
    FLAME,
    FOLDED,
    CALLGRIND,
    PPROF,
    VERBS
};

void require(bool holds, const char *promise)
{
    if (!holds) {
        printf("broken promise: %s\n", promise);
        fflush(stdout);
        abort();
    }
}

static FILE *nowhere(void)
{
    static FILE *file;

    file = file ? file : fopen("/dev/null", "w");
    require(file, "/dev/null opens");
    return file;
}

/* It stands for the kernel, if it is for the same CPU. */
static struct elf_image *program_for(const struct target *target)
{
    static struct elf_image *elf;
    const char *path = getenv("KPROF_FUZZ_ELF"), *problem;

    if (path && !elf)
        require((elf = elf_open(path, &problem)), "KPROF_FUZZ_ELF opens");
    return elf && elf->target.word_bytes == target->word_bytes &&
                   elf->target.big_endian == target->big_endian &&
                   (!target->machine || elf->target.machine == target->machine)
               ? elf
               : NULL;
}

static void check_result(const struct profile *profile, enum read_result result, char *problem)
{
    require((result == READ_COMPLETE) == !problem, "all but a complete profile has a message");
    require(result > READ_DAMAGED || (result == READ_DAMAGED) == (profile->damage.inputs != 0),
            "a damaged profile says so");
    free(problem);
}

enum read_result read_and_check(const struct dump_source *source)
{
    struct profile profile = {0};
    char *problem = NULL;
    enum read_result result = profile_read_source(&profile, source, &problem);

    check_result(&profile, result, problem);
    profile_free(&profile);
    return result;
}

static void merge(const struct profile *profile)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&bytes, &length);
    const char *refusal = profile_write_dump(file, profile);

    fclose(file);
    if (!refusal)
        require(
            read_and_check(&(struct dump_source){.bytes = (uint8_t *)bytes, .length = length}) ==
                (profile->damage.inputs ? READ_DAMAGED : READ_COMPLETE),
            "a merged dump is as complete as its input");
    free(bytes);
}

static void write_coverage(const struct profile *profile)
{
    word_list sum = {0};
    uint64_t largest = 0;

    EACH (gcda, profile->gcdas) {
        char *problem = gcda_check_version(&gcda->words);

        problem = problem ? problem : gcda_check(&gcda->words, &largest);
        if (!problem && sum.count) {
            problem = gcda_add(&sum, &gcda->words);
        } else if (!problem) {
            EACH (word, gcda->words)
                PUSH(sum, *word);
        }
        free(problem);
    }
    if (sum.count)
        gcda_write(nowhere(), &sum, profile->target.big_endian, 2, largest);
    free(sum.items);
}

static void print(const struct analysis *analysis, enum verb verb, unsigned choice)
{
    static void (*const writers[VERBS])(FILE *, const struct analysis *) = {
        [INFO] = print_info, [FLAME] = write_flame, [FOLDED] = write_folded,
        [DOT] = write_dot,   [PPROF] = write_pprof, [CALLGRIND] = write_callgrind};
    struct report_options options = {.by = verb == GROUPS ? choice % GROUPINGS : BY_FUNCTION,
                                     .top = SIZE_MAX};
    const struct function *functions = analysis->functions.items;

    if (writers[verb]) {
        writers[verb](nowhere(), analysis);
    } else if (verb == REPORT || verb == GROUPS) {
        print_report(nowhere(), analysis, options);
        print_json_report(nowhere(), analysis, options);
    } else if (verb == DIFF) {
        print_diff(nowhere(), analysis, analysis, SIZE_MAX);
    } else if (verb == ANNOTATE && functions) {
        print_annotated(nowhere(), analysis, functions[choice % analysis->functions.count].name);
    } else if (verb == EVENTS && analysis->account && analysis->profile->rate_hz) {
        write_chrome(nowhere(), analysis);
        write_dmtrace(nowhere(), analysis, DMTRACE_TICK_NS);
    }
}

static void run_verb(const struct profile *profile, enum verb verb, unsigned choice)
{
    struct analysis_options options = {
        .lines = verb >= GROUPS, .inlines = verb == PPROF || choice % 2, .stacks = verb >= FLAME};
    struct elf_image **elves = allocate(profile->images.count, sizeof(struct elf_image *));
    struct analysis analysis = {0};
    struct gmon_omissions omitted;

    elves[KERNEL_IMAGE] = program_for(&profile->target);
    if (verb == MERGE)
        merge(profile);
    else if (verb == GMON)
        gmon_write(nowhere(), profile, (uint32_t)(choice % profile->images.count), ALL_CPUS,
                   &omitted);
    else if (analyse(&analysis, profile, elves, options))
        print(&analysis, verb, choice / 2);
    analysis_free(&analysis);
    free(elves);
}

/* The profile is summed with itself, as when a file is given twice. */
void exercise(struct profile *profile, enum read_result result, char *problem, unsigned choice)
{
    enum verb verb = choice % VERBS;
    struct profile sum = {0};

    check_result(profile, result, problem);
    choice /= VERBS;
    if (result <= READ_DAMAGED) {
        free(profile_add(&sum, profile));
        free(profile_add(&sum, profile));
        write_coverage(&sum);
        if (keep_part(&sum, verb <= GMON || choice % 8 == 0 ? PART_COUNTS : PARTS, NULL))
            run_verb(&sum, verb, choice / 8);
    }
    profile_free(&sum);
    profile_free(profile);
}
