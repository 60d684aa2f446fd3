/* Writes each object's .gcda file under a folder, at the path that its compiler recorded. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../profile/host_output.h"
#include "../base/map.h"
#include "../base/text.h"
#include "format.h"
#include "gcda.h"

#define SUFFIX ".gcda"
#define NOTES_MAGIC 0x67636e6fu

struct object {
    const char *recorded;
    char *path;  /* under the folder */
    char *notes; /* the .gcno file to copy beside it, or null */
    word_list words;
};

struct exporter {
    const char *folder;
    VECTOR(struct object) objects;
    struct map by_path;
    uint32_t runs;
    uint64_t sum_of_largest;
};

/* Frees the problem. Returns whether there was none. */
static bool complain_about(const char *path, char *problem, const char *ending)
{
    if (problem) {
        fputs("kprof: ", stderr);
        put_printable(stderr, *path ? path : "a coverage file", "");
        fprintf(stderr, ": %s%s\n", problem, ending);
    }
    free(problem);
    return !problem;
}

/* ".." becomes "^", as with GCC's -fprofile-dir. The name always ends in .gcda. */
static char *path_under(const char *folder, const char *recorded)
{
    char *path = format_text("%s", folder), *longer;
    size_t length = strlen(recorded);

    if (length > strlen(SUFFIX) && strcmp(recorded + length - strlen(SUFFIX), SUFFIX) == 0)
        length -= strlen(SUFFIX);
    for (size_t done = 0, part; done < length; done += part + 1) {
        const char *name = recorded + done;

        part = strcspn(name, "/") < length - done ? strcspn(name, "/") : length - done;
        if (part == 0 || (part == 1 && *name == '.'))
            continue;
        longer = part == 2 && strncmp(name, "..", 2) == 0
                     ? format_text("%s/^", path)
                     : format_text("%s/%.*s", path, (int)part, name);
        free(path);
        path = longer;
    }
    longer = format_text("%s%s" SUFFIX, path, strlen(path) == strlen(folder) ? "/" : "");
    free(path);
    return longer;
}

static char *notes_path(const char *gcda)
{
    size_t stem = strlen(gcda) > strlen(SUFFIX) ? strlen(gcda) - strlen(SUFFIX) : 0;

    return format_text("%.*s.gcno", (int)stem, gcda);
}

static FILE *open_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
}

/* Returns 1 if they are this build's notes, -1 if another's, and 0 if there are none. */
static int match_notes(const char *path, const word_list *words)
{
    FILE *file = open_regular(path);
    uint32_t header[GCDA_STAMP + 1] = {0};

    if (!file)
        return 0;
    if (fread(header, sizeof header, 1, file) != 1)
        header[GCDA_MAGIC] = 0;
    fclose(file);
    if (header[GCDA_MAGIC] == __builtin_bswap32(NOTES_MAGIC))
        header[GCDA_STAMP] = __builtin_bswap32(header[GCDA_STAMP]);
    else if (header[GCDA_MAGIC] != NOTES_MAGIC)
        return 0;
    return header[GCDA_STAMP] == words->items[GCDA_STAMP] ? 1 : -1;
}

/* gcov wants the compiler's notes beside the counts. Without any, the counts still serve PGO. */
static char *find_notes(struct object *object)
{
    char *beside = notes_path(object->path), *original = notes_path(object->recorded);
    int here = match_notes(beside, &object->words), there = match_notes(original, &object->words);
    char *problem = NULL;

    if (here <= 0 && there > 0)
        object->notes = format_text("%s", original);
    else if (here <= 0 && (here < 0 || there < 0))
        problem = format_text("its .gcno file is from another build; put the right one under the"
                              " output folder, or run the new kernel");
    free(beside);
    free(original);
    return problem;
}

static bool add_object(struct exporter *exporter, const struct gcda *gcda)
{
    struct object object = {.recorded = gcda->path,
                            .path = path_under(exporter->folder, gcda->path)};
    uint32_t *index = map_at_text(&exporter->by_path, object.path, 0);

    if (*index != MAP_ABSENT) {
        free(object.path);
        return complain_about(gcda->path,
                              gcda_add(&exporter->objects.items[*index].words, &gcda->words), "");
    }
    *index = (uint32_t)exporter->objects.count;
    EACH (word, gcda->words)
        PUSH(object.words, *word);
    PUSH(exporter->objects, object);
    return true;
}

static bool gather(struct exporter *exporter, const struct profile *profile, bool *is_damaged)
{
    uint64_t largest = 0;

    EACH (gcda, profile->gcdas) {
        if (gcda == profile->gcdas.items || gcda->run != gcda[-1].run) {
            exporter->runs++;
            exporter->sum_of_largest = add_counts(exporter->sum_of_largest, largest);
            largest = 0;
        }
        if (!complain_about(gcda->path, gcda_check_version(&gcda->words), ""))
            return false;
        if (!complain_about(gcda->path,
                            gcda->has_path ? gcda_check(&gcda->words, &largest)
                                           : format_text("its name is missing"),
                            "; leaving it out"))
            *is_damaged = true;
        else if (!add_object(exporter, gcda))
            return false;
    }
    exporter->sum_of_largest = add_counts(exporter->sum_of_largest, largest);
    return true;
}

/* Below the folder, nothing may be a link: one could lead out of it. */
static bool make_way(char *path, size_t folder_bytes)
{
    for (size_t end = 1;; end++) {
        char ending = path[end];
        struct stat status;
        bool is_clear;

        if (ending && ending != '/')
            continue;
        path[end] = 0;
        is_clear = !ending || mkdir(path, 0777) == 0 || errno == EEXIST;
        if (is_clear && end > folder_bytes && lstat(path, &status) == 0 &&
            !(ending ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode))) {
            errno = S_ISLNK(status.st_mode) ? ELOOP : EEXIST;
            is_clear = false;
        }
        path[end] = ending;
        if (!ending || !is_clear)
            return is_clear;
    }
}

static bool copy_notes(const struct exporter *exporter, const struct object *object)
{
    char *path = notes_path(object->path), block[8192];
    FILE *notes = open_regular(object->notes);
    struct output output;
    bool copied =
        notes && make_way(path, strlen(exporter->folder)) && !host_output_open(&output, path, 0666);

    for (size_t got; copied && (got = fread(block, 1, sizeof block, notes));)
        fwrite(block, 1, got, output.file);
    if (copied && ferror(notes)) {
        output_discard(&output);
        copied = false;
    }
    copied = copied && output_commit(&output);
    if (notes)
        fclose(notes);
    free(path);
    return copied;
}

static bool write_object(const struct exporter *exporter, const struct object *object,
                         bool big_endian)
{
    struct output output;
    const char *problem = NULL;

    if (make_way(object->path, strlen(exporter->folder)) &&
        (!object->notes || copy_notes(exporter, object)) &&
        !(problem = host_output_open(&output, object->path, 0666))) {
        gcda_write(output.file, &object->words, big_endian, exporter->runs,
                   exporter->sum_of_largest);
        if (output_commit(&output))
            return true;
    }
    return complain_about(
        object->path, format_text("cannot write it: %s", problem ? problem : strerror(errno)), "");
}

/* Sets *is_damaged if it had to leave a file out. */
static bool write_folder(const char *folder, const struct profile *profile, bool *is_damaged)
{
    struct exporter exporter = {.folder = folder};
    uint64_t dropped = profile_counter(profile, ALL_CPUS, KPROF_VALUES_DROPPED);
    bool ok = gather(&exporter, profile, is_damaged);

    if (ok && !exporter.objects.count) {
        warn("there is no coverage; build the kernel with PROFILE=coverage, and save it with "
             "`kgmon -P`");
        ok = false;
    }
    /* Everything that can refuse comes before the first file is replaced. */
    EACH (object, exporter.objects)
        ok = ok && complain_about(object->recorded, find_notes(object), "");
    EACH (object, exporter.objects) {
        ok = ok && write_object(&exporter, object, profile->target.big_endian);
        free(object->path);
        free(object->notes);
        free(object->words.items);
    }
    if (dropped)
        warn("Lost: %" PRIu64 " %s.", dropped, loss_explanation(KPROF_VALUES_DROPPED));
    free(exporter.objects.items);
    map_free(&exporter.by_path);
    return ok;
}

const struct format gcda_format = {
    .name = "gcda",
    .summary = "coverage, for gcov and -fprofile-use; OUT is a folder",
    .write_folder = write_folder,
};
