#include "guest.h"

#include <string.h>

#include "../base/map.h"
#include "../base/text.h"
#include "../cpu/cpu.h"
#include "../cpu/vector_table.h"

#define SUMMED_BYTES_MAX (1u << 20)
#define IMAGE_REACH (1u << 31) /* a dump's image spans less than twice this */

static const struct code_section *largest_section(const struct elf_image *elf)
{
    const struct code_section *largest = NULL;

    EACH (section, elf->sections)
        if (section->code && (!largest || section->bytes > largest->bytes))
            largest = section;
    return largest;
}

static bool add_sections(struct tables *tables, const struct elf_image *elf, uint32_t image)
{
    const struct code_section *largest = largest_section(elf);

    EACH (section, elf->sections) {
        const struct guest_section *last =
            tables->section_count ? &tables->sections[tables->section_count - 1] : NULL;
        uint32_t used = last ? last->code + (uint32_t)last->bytes : 0;

        if (!section->code ||
            (elf->target.word_bytes == 8 &&
             section->address - largest->address + IMAGE_REACH > UINT32_MAX - GUEST_CODE_MAX))
            continue;
        if (tables->section_count == GUEST_SECTIONS_MAX || section->bytes > GUEST_CODE_MAX - used)
            return false;
        memcpy(&tables->code[used], section->code, section->bytes);
        tables->sections[tables->section_count++] =
            (struct guest_section){section->address, section->bytes, used, image};
    }
    return true;
}

static uint64_t address_of(const struct elf_image *elf, const char *text)
{
    EACH (name, elf->names)
        if (strcmp(name->text, text) == 0)
            return name->address;
    return 0;
}

/* Without kprof_idle, which would make the dump pass for one of the kernel's own. */
static void find_markers(const struct elf_image *elf, uint64_t markers[KPROF_MARKERS])
{
    static const char *const names[][2] = {[KPROF_MARKER_USER] = {"user", "kprof_user"},
                                           [KPROF_MARKER_BTRAP] = {"btrap", "kprof_btrap"},
                                           [KPROF_MARKER_BINTR] = {"bintr", "kprof_bintr"},
                                           [KPROF_MARKER_EINTR] = {"eintr"},
                                           [KPROF_MARKER_OUTSIDE] = {NULL, "kprof_outside"},
                                           [KPROF_MARKER_ELSEWHERE] = {NULL, "kprof_modules"}};
    bool has_stubs = address_of(elf, "eintr");

    for (size_t marker = 0; marker < sizeof names / sizeof *names; marker++)
        for (int which = !has_stubs; which < 2 && !markers[marker]; which++)
            markers[marker] = names[marker][which] ? address_of(elf, names[marker][which]) : 0;
}

static enum kprof_origin origin_by_markers(const struct elf_image *elf, const uint64_t *markers,
                                           uint64_t address)
{
    static const enum kprof_origin origins[] = {KPROF_FROM_USER, KPROF_FROM_TRAP,
                                                KPROF_FROM_INTERRUPT};

    for (int marker = KPROF_MARKER_BINTR; address < markers[KPROF_MARKER_EINTR] && marker >= 0;
         marker--) {
        const struct symbol *symbol = elf_symbol_at(elf, markers[marker]);

        if (symbol && address >= markers[marker] && strncmp(symbol->name, "kprof_", 6) != 0)
            return origins[marker];
    }
    return KPROF_FROM_SITE;
}

/* A handler that faults and interrupts share is left for the plugin to judge. */
static bool add_vectors(struct guest_function *functions, const struct elf_image *elf)
{
    vector_table vectors = find_vector_table(elf);

    for (size_t number = 0; number < vectors.count; number++) {
        bool is_interrupt = number == EXCEPTION_NMI || number >= EXCEPTION_PENDSV;
        enum kprof_origin origin = is_interrupt ? KPROF_FROM_INTERRUPT : KPROF_FROM_TRAP;
        uint8_t *own = vectors.items[number]
                           ? &functions[vectors.items[number] - elf->symbols.items].origin
                           : NULL;

        if (own)
            *own = (uint8_t)(*own && *own != origin ? KPROF_FROM_UNKNOWN : origin);
    }
    free(vectors.items);
    return vectors.count;
}

/* A local label is a place in the code before it, and f.cold one in f. */
static void add_functions(struct guest_function *functions, uint32_t first,
                          const struct elf_image *elf, const uint64_t *markers)
{
    struct map by_name = {0};

    EACH (symbol, elf->symbols)
        *map_at_text(&by_name, symbol->name, 0) = (uint32_t)(symbol - elf->symbols.items);
    EACH (symbol, elf->symbols) {
        const struct code_name *name = &elf->names.items[symbol->first_name];
        const struct symbol *head = elf_symbol_at(elf, name->address);
        const char *cold = strstr(symbol->name, ".cold");
        char *hot = cold ? copy_text(symbol->name, (size_t)(cold - symbol->name)) : NULL;
        uint32_t index = (uint32_t)(symbol - elf->symbols.items);
        uint32_t owner = hot ? map_get_text(&by_name, hot, 0) : MAP_ABSENT;
        bool is_label = name->type == STT_NOTYPE && name->binding == STB_LOCAL;

        if (owner == MAP_ABSENT)
            owner = head ? (uint32_t)(head - elf->symbols.items) : index;
        functions[index] = (struct guest_function){
            symbol->address, symbol->bytes,
            is_label && index &&
                    functions[index - 1].address + functions[index - 1].bytes == symbol->address
                ? functions[index - 1].family
                : first + owner,
            (uint8_t)origin_by_markers(elf, markers, symbol->address),
            .is_entry = owner == index && !is_label};
        functions[index].is_stub = functions[index].origin;
        free(hot);
    }
    map_free(&by_name);
}

static struct image describe_image(const struct elf_image *elf)
{
    const struct code_section *text = largest_section(elf);
    const char *name = last_name(elf->path), *dot = strrchr(name, '.');
    struct image image = {copy_text(name, dot && dot > name ? (size_t)(dot - name) : strlen(name)),
                          .build_id_bytes = elf->build_id_bytes,
                          .checksum = {text->address, 0, KPROF_CHECKSUM_START},
                          .start = text->address, .bytes = text->bytes};

    memcpy(image.build_id, elf->build_id, elf->build_id_bytes);
    for (; image.checksum.bytes < text->bytes && image.checksum.bytes < SUMMED_BYTES_MAX;
         image.checksum.bytes++)
        image.checksum.value =
            KPROF_CHECKSUM_STEP(image.checksum.value, text->code[image.checksum.bytes]);
    find_markers(elf, image.markers);
    return image;
}

static const char *judge_file(const struct tables *tables, const struct profile *profile,
                              const struct elf_image *elf)
{
    if (!cpu_type_of(&elf->target)->effect_at)
        return "record cannot follow the code of its CPU";
    if (profile->images.count && (elf->target.machine != tables->target.machine ||
                                  elf->target.word_bytes != tables->target.word_bytes))
        return "it is for another CPU than the kernel, which is the first ELF file";
    if (elf->is_relocatable)
        return "it is relocatable, so its addresses are unknown";
    if (!largest_section(elf))
        return "it holds no code";
    return profile->images.count == GUEST_IMAGES_MAX
               ? "record takes " VALUE_TEXT(GUEST_IMAGES_MAX) " ELF files at most"
               : NULL;
}

bool add_guest_image(struct tables *tables, struct profile *profile, struct elf_image *elf)
{
    uint32_t number = (uint32_t)profile->images.count;
    struct guest_image *image = &tables->images[number < GUEST_IMAGES_MAX ? number : 0];
    const char *problem;

    elf_load_symbols(elf, cpu_type_of(&elf->target)->symbol_mode_bits);
    problem = judge_file(tables, profile, elf);
    *image = (struct guest_image){1, (uint32_t)elf->symbols.count, 0, (uint32_t)elf->modes.count};
    if (number && !problem) {
        image->first_function = image[-1].first_function + image[-1].functions;
        image->first_mode = image[-1].first_mode + image[-1].modes;
    }
    if (!problem && (image->first_function + elf->symbols.count > GUEST_FUNCTIONS_MAX ||
                     image->first_mode + elf->modes.count > GUEST_FUNCTIONS_MAX ||
                     !add_sections(tables, elf, number)))
        problem = "the ELF files have more code or symbols than record can take";
    if (problem) {
        warn("%s: %s", elf->path, problem);
        return false;
    }
    profile->target = tables->target = elf->target;
    PUSH(profile->images, describe_image(elf));
    add_functions(&tables->functions[image->first_function], image->first_function, elf,
                  profile->images.items[number].markers);
    tables->has_no_mmu |= add_vectors(&tables->functions[image->first_function], elf);
    for (uint32_t index = 0; index < image->modes; index++)
        tables->modes[image->first_mode + index] =
            (struct guest_mode){elf->modes.items[index].address, elf->modes.items[index].mode};
    return true;
}

/* A clone is entered in place of its function. A part is not. */
static bool is_named(const char *symbol, const char *name)
{
    char *plain = demangle(symbol);
    size_t length = strlen(name);
    bool is_it = strcmp(symbol, name) == 0 ||
                 (strncmp(plain, name, length) == 0 && strchr(".(", plain[length]) &&
                  !strstr(symbol, ".cold") && !strstr(symbol, ".part."));

    free(plain);
    return is_it;
}

bool add_trigger(struct tables *tables, struct elf_image *const *elves, size_t count,
                 const char *name, bool is_end)
{
    const char *option = is_end ? "--until" : "--from";
    uint32_t before = tables->trigger_count;

    for (uint32_t image = 0; image < count; image++) {
        EACH (symbol, elves[image]->names) {
            if (!is_named(symbol->text, name))
                continue;
            if (tables->trigger_count == TRIGGERS_MAX) {
                warn("%s: too many functions are named %s", option, name);
                return false;
            }
            tables->triggers[tables->trigger_count++] =
                (struct trigger){symbol->address, image, is_end};
        }
    }
    if (tables->trigger_count == before)
        warn("%s: %s has no function named %s; it may have been inlined", option,
             count > 1 ? "each ELF file" : elves[0]->path, name);
    return tables->trigger_count > before;
}
