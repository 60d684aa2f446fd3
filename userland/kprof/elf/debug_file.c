#include "debug_file.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "../base/text.h"
#include "sections.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

static bool has_dwarf(const struct elf_image *elf)
{
    return elf->debug || find_section(elf->file, ".debug_info", "");
}

static bool has_code(const struct elf_image *elf)
{
    EACH (section, elf->sections)
        if (section->code)
            return true;
    return false;
}

/* Code is compared where both files have it. */
static bool has_same_sections(const struct elf_image *elf, const struct elf_image *debug)
{
    if (elf->sections.count != debug->sections.count || !elf->sections.count)
        return false;
    EACH (ours, elf->sections) {
        const struct code_section *theirs = &debug->sections.items[ours - elf->sections.items];

        if (ours->address != theirs->address || ours->bytes != theirs->bytes ||
            (ours->code && theirs->code && memcmp(ours->code, theirs->code, ours->bytes) != 0))
            return false;
    }
    return true;
}

/* From the file, because libdwfl changes its own copy of a relocatable one. */
static bool has_crc(const char *path, GElf_Word wanted)
{
    FILE *file = fopen(path, "rb");
    uint8_t chunk[65536];
    uLong crc = 0;
    size_t bytes;

    if (!file)
        return false;
    while ((bytes = fread(chunk, 1, sizeof chunk, file)))
        crc = crc32_z(crc, chunk, bytes);
    fclose(file);
    return crc == wanted;
}

static bool have_same_stem(const char *one, const char *other)
{
    size_t length = strcspn(one, ".");

    return length == strcspn(other, ".") && strncmp(one, other, length) == 0;
}

static enum kinship compare_builds(const struct elf_image *elf, const struct elf_image *debug)
{
    GElf_Word crc;

    if (elf->target.machine != debug->target.machine)
        return KIN_NONE;
    if (elf->build_id_bytes && debug->build_id_bytes)
        return elf->build_id_bytes == debug->build_id_bytes &&
                       memcmp(elf->build_id, debug->build_id, elf->build_id_bytes) == 0
                   ? KIN_PROVEN
                   : KIN_NONE;
    if (dwelf_elf_gnu_debuglink(elf->file, &crc) && !has_code(debug))
        return has_crc(debug->path, crc) ? KIN_PROVEN : KIN_NONE;
    if (!has_same_sections(elf, debug))
        return KIN_NONE;
    return has_code(debug) ? KIN_PROVEN : KIN_LIKELY;
}

enum kinship debug_kinship(const struct elf_image *elf, const struct elf_image *debug)
{
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(elf->file, &crc), *name = last_name(debug->path);
    bool adds_to_it = has_dwarf(debug) || (debug->has_symbol_table && !elf->has_symbol_table);
    enum kinship kinship;

    if (has_dwarf(elf) || !has_code(elf) || debug->debug || !adds_to_it)
        return KIN_NONE;
    kinship = compare_builds(elf, debug);
    if (kinship == KIN_NONE && !has_code(debug) &&
        (link ? strcmp(last_name(link), name) == 0
              : !elf->has_symbol_table && have_same_stem(last_name(elf->path), name)))
        return KIN_STALE;
    return kinship;
}

void adopt_debug_file(struct elf_image *elf, struct elf_image *debug, enum kinship kinship)
{
    elf->debug = debug;
    elf->module = debug->module;
    elf->dwfl_bias = debug->dwfl_bias;
    elf->has_symbol_table = debug->has_symbol_table;
    if (kinship == KIN_LIKELY)
        elf_note(elf, NOTE_UNPROVEN_DEBUG_FILE,
                 format_text("%s is taken for the debug file of %s only because their code has the "
                             "same addresses and size; to be sure, link with --build-id.",
                             debug->path, elf->path));
}

char *build_id_path(const char *folder, const uint8_t *id, unsigned bytes)
{
    char digits[2 * KPROF_BUILD_ID_MAX + 1] = "";

    for (size_t at = 0; at < bytes; at++)
        snprintf(digits + 2 * at, 3, "%02x", id[at]);
    return format_text("%s/.build-id/%.2s/%s.debug", folder, digits, digits + 2);
}

/* Frees the path. The first file that is there and will not do is the one to tell of. */
static void try_path(struct elf_image *elf, char *path)
{
    struct stat status, own;
    struct elf_image *debug;
    const char *problem = "it is of another build";

    if (!elf->debug && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        (stat(elf->path, &own) != 0 || own.st_ino != status.st_ino ||
         own.st_dev != status.st_dev)) {
        debug = elf_open(path, &problem);
        if (debug && !debug->has_symbol_table && !has_dwarf(debug))
            problem = "it has neither symbols nor DWARF";
        else if (debug && compare_builds(elf, debug) != KIN_NONE)
            adopt_debug_file(elf, debug, compare_builds(elf, debug));
        if (debug && !elf->debug)
            elf_close(debug);
        if (!elf->debug && !elf->debug_problem)
            elf->debug_problem =
                format_text("Cannot use %s, the debug file of %s: %s.", path, elf->path, problem);
    }
    free(path);
}

/* Where gdb looks. A symbolic link's target has its debug file beside it. */
static void follow_link(struct elf_image *elf, const char *link)
{
    char *real = realpath(elf->path, NULL);
    char *given = folder_of(elf->path), *home = folder_of(real ? real : elf->path);

    try_path(elf, format_text("%s/%s", given, link));
    try_path(elf, format_text("%s/%s", home, link));
    try_path(elf, format_text("%s/.debug/%s", home, link));
    for (size_t index = 0; index < elf->folder_count; index++) {
        try_path(elf, format_text("%s/%s", elf->folders[index], link));
        try_path(elf, format_text("%s%s/%s", elf->folders[index], home, link));
    }
    try_path(elf, format_text(SYSTEM_FOLDER "%s/%s", home, link));
    free(real);
    free(given);
    free(home);
}

void find_debug_file(struct elf_image *elf, const char *const *folders, size_t count)
{
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(elf->file, &crc);

    elf->folders = folders;
    elf->folder_count = count;
    if (has_dwarf(elf) || !has_code(elf))
        return;
    for (size_t index = 0; elf->build_id_bytes && index <= count; index++)
        try_path(elf, build_id_path(index < count ? folders[index] : SYSTEM_FOLDER, elf->build_id,
                                    elf->build_id_bytes));
    if (link)
        follow_link(elf, link);
    if (elf->debug) {
        free(elf->debug_problem);
        elf->debug_problem = NULL;
    } else if (link && !elf->debug_problem) {
        elf->debug_problem = format_text("Cannot find %s, the debug file of %s; name it, or its "
                                         "folder with --search.",
                                         link, elf->path);
    }
}
