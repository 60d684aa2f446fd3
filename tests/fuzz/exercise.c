#include "exercise.h"

#include "userland/kprof/counts/counts.h"
#include "userland/kprof/export/format.h"
#include "userland/kprof/export/gcda.h"
#include "userland/kprof/page/page.h"
#include "userland/kprof/report/diff.h"
#include "userland/kprof/report/report.h"

enum verb {
    MERGE,
    FLAME,
    INFO,
    REPORT,
    GROUPS,
    DIFF,
    ANNOTATE,
    EXPORT /* and up: one for each format */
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

static void print(struct analysis *analysis, enum verb verb, unsigned choice)
{
    struct report_options options = {.by = verb == GROUPS ? choice % GROUPINGS : BY_FUNCTION,
                                     .top = SIZE_MAX};
    const struct function *functions = analysis->functions.items;

    if (verb == INFO) {
        print_info(nowhere(), analysis);
    } else if (verb == REPORT || verb == GROUPS) {
        print_report(nowhere(), analysis, options);
        print_json_report(nowhere(), analysis, options);
    } else if (verb == DIFF) {
        struct diff_options how = {choice & 1, choice & 2, .fail_above = -1};
        struct comparison comparison;

        if (compare_profiles(&comparison, analysis, analysis, how)) {
            print_diff(nowhere(), &comparison, SIZE_MAX);
            print_json_diff(nowhere(), &comparison, SIZE_MAX);
        }
        comparison_free(&comparison);
    } else if (verb == ANNOTATE && functions) {
        print_annotated(nowhere(), analysis, functions[choice % analysis->functions.count].name,
                        choice & 1);
    }
}

/* Takes one of `count` possibilities out of the choice. */
static unsigned pick(unsigned *choice, size_t count)
{
    unsigned picked = (unsigned)(*choice % count);

    *choice = (unsigned)(*choice / count);
    return picked;
}

static uint32_t pick_measure(struct profile *profile, const struct format *format, bool keeps_all,
                             unsigned *choice)
{
    struct measure named = profile->measures.items[pick(choice, profile->measures.count)];
    bool wants_counts = pick(choice, 8) == 0 || format == &dump_format;
    struct selection selection = {wants_counts ? PART_COUNTS
                                  : format     ? format->part
                                               : PART_EITHER,
                                  pick(choice, 2) ? named.name : NULL, keeps_all};
    note_list notes = {0};
    uint32_t measure = select_measure(profile, selection, &notes);

    EACH (note, notes)
        free(*note);
    free(notes.items);
    return measure;
}

static void write_page(const struct analysis *analysis, unsigned choice)
{
    struct page *page = page_open(choice % 16 == 0);

    if (!page_add_sheet(page, &(struct page_side){analysis, "profile"}, 1, false))
        page_write(nowhere(), page);
    page_close(page);
}

static void run_verb(struct profile *profile, enum verb verb, unsigned choice)
{
    const struct format *format = verb >= EXPORT  ? export_formats[verb - EXPORT]
                                  : verb == MERGE ? &dump_format
                                  : verb == FLAME ? &flame_format
                                                  : NULL;
    struct analysis_options options =
        format ? format->wants
               : (struct analysis_options){.lines = verb == GROUPS, .all_measures = verb == INFO};
    struct elf_image **elves = allocate(profile->images.count, sizeof(struct elf_image *));
    unsigned filter = pick(&choice, 4);
    struct analysis analysis = {0};
    uint32_t measure = pick_measure(profile, format, options.all_measures, &choice);

    options.inlines |= pick(&choice, 2);
    if (filter == MATCHES_FOCUS || filter == MATCHES_IGNORE)
        require(!filter_add(&options.filter, "[0-7]$|merge", filter), "the pattern is valid");
    elves[KERNEL_IMAGE] = program_for(&profile->target);
    if (measure != NO_MEASURE && analyse(&analysis, profile, elves, measure, options)) {
        struct export_options export = {
            .image = profile->images.items[choice % profile->images.count].name};

        require(analysis.shown->total <= analysis.shown->unfiltered, "a filter adds nothing");
        if (format && format->holds_addresses && is_filtered(&analysis))
            narrow_profile(profile, &analysis);
        if (verb == MERGE)
            merge(profile);
        else if (!format)
            print(&analysis, verb, choice);
        else if (verb == FLAME)
            write_page(&analysis, choice);
        else if (format->write)
            format->write(nowhere(), &analysis, export);
    }
    analysis_free(&analysis);
    filter_free(&options.filter);
    free(elves);
}

/* The profile is summed with itself, as when a file is given twice. */
void exercise(struct profile *profile, enum read_result result, char *problem, unsigned choice)
{
    struct profile sum = {0};
    unsigned verbs = EXPORT;

    while (export_formats[verbs - EXPORT])
        verbs++;
    check_result(profile, result, problem);
    if (result <= READ_DAMAGED) {
        enum verb verb = pick(&choice, verbs);

        free(profile_add(&sum, profile));
        free(profile_add(&sum, profile));
        write_coverage(&sum);
        run_verb(&sum, verb, choice);
    }
    profile_free(&sum);
    profile_free(profile);
}
