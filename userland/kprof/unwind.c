#include "unwind.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "../../kern/counts/unwind_format.h"
#include "base/text.h"
#include "cpu/cpu.h"
#include "stacks/table.h"
#include "stacks/table_place.h"

#define NAMES_SHOWN 5

static void swap_if_foreign(const struct elf_image *elf, uint32_t *words, size_t count)
{
    while (elf->target.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) && count--)
        words[count] = __builtin_bswap32(words[count]);
}

/* Returns null, or why the file can have no table. */
static const char *check_room(const struct elf_image *elf, struct table_place place)
{
    size_t length = 0;
    const char *file = elf_rawfile(elf->file, &length);
    uint32_t mark;

    if (elf->is_relocatable)
        return "it is an object file; give the linked kernel";
    if (!elf->has_symbol_table)
        return "it is stripped; fill the table before strip";
    if (!place.bytes)
        return "it has no room for one; compile kprof.c with KPROF_WITH_STACKS=1 and "
               "KPROF_UNWIND_BYTES";
    if (!file || place.bytes < sizeof mark || place.file_offset > length ||
        length - place.file_offset < place.bytes)
        return "the file is cut short";
    memcpy(&mark, file + place.file_offset, sizeof mark);
    swap_if_foreign(elf, &mark, 1);
    if (mark >> 8 != KPROF_UNWIND_MAGIC >> 8)
        return "kprof_unwind_table is not kprof's";
    return mark == KPROF_UNWIND_MAGIC + KPROF_UNWIND_VERSION
               ? NULL
               : "its kprof.c is newer than this kprof";
}

static bool put_at(FILE *file, uint64_t offset, const void *bytes, size_t count)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, count, file) == count &&
           fflush(file) == 0;
}

/* The table counts as empty until the last write, so one that fails leaves the kernel sound. */
static bool write_table(const struct elf_image *elf, struct table_place place,
                        const struct unwind_table *table)
{
    uint32_t *words = allocate(place.bytes, 1), blocks;
    FILE *file = fopen(elf->path, "r+b");
    bool ok;

    memcpy(words, table->words.items, table->words.count * sizeof *words);
    swap_if_foreign(elf, words, table->words.count);
    blocks = words[KPROF_UNWIND_BLOCKS];
    words[KPROF_UNWIND_BLOCKS] = 0;
    ok = file && put_at(file, place.file_offset, words, place.bytes) &&
         put_at(file, place.file_offset + KPROF_UNWIND_BLOCKS * sizeof blocks, &blocks,
                sizeof blocks);
    if (file && fclose(file) != 0)
        ok = false;
    if (!ok)
        warn("cannot write %s: %s", elf->path, strerror(errno));
    free(words);
    return ok;
}

static void tell_of(const struct elf_image *elf, struct table_place place,
                    const struct unwind_table *table)
{
    printf("The unwind table takes %zu of its %" PRIu64 " bytes, for %zu functions.\n",
           table->words.count * sizeof(uint32_t), place.bytes, elf->symbols.count);
    if (!table->doubtful.count)
        return;
    printf("Stacks may be cut short in %zu of them:", table->doubtful.count);
    for (size_t index = 0; index < table->doubtful.count && index < NAMES_SHOWN; index++) {
        fputs(index ? ", " : " ", stdout);
        put_printable(stdout, table->doubtful.items[index]->name, "");
    }
    puts(table->doubtful.count > NAMES_SHOWN ? ", ..." : ".");
}

static bool fill_in(struct elf_image *elf, bool is_quiet)
{
    struct table_place place = find_unwind_table(elf);
    const char *problem = check_room(elf, place);
    struct unwind_table table = {0};
    bool ok = false;

    elf_load_symbols(elf, cpu_type_of(&elf->target)->symbol_mode_bits);
    if (!problem)
        problem = make_unwind_table(&table, elf, place.address);
    if (problem)
        warn("cannot make an unwind table for %s: %s", elf->path, problem);
    else if (table.words.count * sizeof(uint32_t) > place.bytes)
        warn("the unwind table of %s has room for %" PRIu64 " bytes; compile kprof.c with "
             "-DKPROF_UNWIND_BYTES=%zu or more",
             elf->path, place.bytes, (table.words.count * sizeof(uint32_t) + 511) / 256 * 256);
    else
        ok = write_table(elf, place, &table);
    if (ok && !is_quiet)
        tell_of(elf, place, &table);
    free(table.words.items);
    free(table.doubtful.items);
    return ok;
}

bool fill_unwind_table(const char *path, bool is_quiet)
{
    const char *problem;
    struct elf_image *elf = elf_open(path, &problem);
    bool ok = elf && fill_in(elf, is_quiet);

    if (elf)
        elf_close(elf);
    else
        warn("cannot read %s as an ELF file: %s", path, problem);
    return ok;
}
