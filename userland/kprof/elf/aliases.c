#include "aliases.h"

#include <string.h>

static bool is_function(const struct code_name *name)
{
    return name->type == STT_FUNC || name->type == STT_GNU_IFUNC;
}

/* What compilers and C libraries call their second names, such as __memcpy and __aeabi_idiv. */
static bool is_reserved(const char *name)
{
    return name[0] == '_' && name[1] == '_';
}

/* _mcount and mcount; or the two forms of a constructor; but not two static functions. */
static bool are_variants(struct namesakes *all, uint32_t one, uint32_t other)
{
    const struct code_name *names = all->definitions.elf->names.items;
    const char *left = names[one].text, *right = names[other].text;
    char *plain[2];
    bool are_equal;

    if (family_of(all, one) == family_of(all, other))
        return !has_namesake(all, one) || all->members[one].owner == all->members[other].owner;
    plain[0] = demangle(left);
    plain[1] = demangle(right);
    are_equal = !strcmp(plain[0] + strspn(plain[0], "_"), plain[1] + strspn(plain[1], "_"));
    free(plain[0]);
    free(plain[1]);
    return are_equal;
}

/* Functions of the same code have the same size. A linker script's second name has none. */
static bool may_be_rival(struct namesakes *all, uint32_t own, uint32_t other)
{
    const struct code_name *names = all->definitions.elf->names.items;

    return other != own && is_function(&names[other]) && names[other].bytes == names[own].bytes &&
           !is_reserved(names[other].text) && !strstr(names[other].text, ".localalias") &&
           !are_variants(all, own, other);
}

/* Whether DWARF could change the answer. Most reports need none. */
static bool is_disputed(struct namesakes *all, uint32_t first, uint32_t count)
{
    const struct code_name *names = all->definitions.elf->names.items;

    for (uint32_t other = first + 1; other < first + count; other++)
        if (may_be_rival(all, first, other) ||
            (names[other].binding == STB_LOCAL && is_function(&names[other]) &&
             names[first].binding != STB_LOCAL && !is_reserved(names[other].text)))
            return true;
    return false;
}

/* Moves *name to the first that DWARF defines here, if any, and returns where that was written. */
static const struct source_unit *find_defined(struct namesakes *all, uint32_t *name, uint32_t count)
{
    struct definitions *definitions = &all->definitions;

    for (uint32_t other = *name; other < *name + count; other++) {
        const struct code_name *candidate = &definitions->elf->names.items[other];
        uint32_t found =
            is_function(candidate) ? definition_of(definitions, candidate, false) : MAP_ABSENT;
        const struct source_unit *source;

        if (found == MAP_ABSENT)
            continue;
        source = &definitions->sources.items[definitions->list.items[found].source];
        *name = source->is_assembly ? *name : other;
        return source;
    }
    return NULL;
}

static enum doubt doubt_from(struct namesakes *all, uint32_t own, uint32_t other, bool has_dwarf)
{
    const struct code_name *names = all->definitions.elf->names.items;

    if (!may_be_rival(all, own, other))
        return DOUBT_NONE;
    /* An alias is in its function's own file, and nobody writes one with a mangled name. */
    if ((names[own].file && names[other].file && names[own].unit != names[other].unit) ||
        (is_mangled(names[own].text) && is_mangled(names[other].text)))
        return DOUBT_FOLDED;
    if (has_dwarf)
        return is_defined_anywhere(&all->definitions, names[other].text) ? DOUBT_FOLDED
                                                                         : DOUBT_NONE;
    return names[other].binding == STB_WEAK && names[own].binding != STB_WEAK ? DOUBT_NONE
                                                                              : DOUBT_UNEXPLAINED;
}

static void add_rival(struct identity *identity, uint32_t name, enum doubt doubt)
{
    if (doubt)
        PUSH(identity->rivals, name);
    identity->doubt = doubt > identity->doubt ? doubt : identity->doubt;
}

/* Adds the rivals among the names at one address, and returns the one that they are rivals of. */
static uint32_t settle(struct namesakes *all, struct identity *identity, uint32_t first,
                       uint32_t count)
{
    const struct source_unit *source;
    uint32_t own = first;
    bool has_dwarf;

    if (!is_disputed(all, first, count))
        return own;
    source = find_defined(all, &own, count);
    has_dwarf = source != NULL;
    if (source && source->is_assembly)
        return own;
    for (uint32_t other = first; other < first + count; other++)
        add_rival(identity, other, doubt_from(all, own, other, has_dwarf));
    return own;
}

struct identity identify(struct namesakes *all, const struct symbol *symbol)
{
    const struct overlay *overlays = all->definitions.elf->overlays.items;
    struct identity identity = {0};

    identity.name = settle(all, &identity, symbol->first_name, symbol->name_count);
    for (uint32_t number = symbol->overlay; number; number = overlays[number - 1].next) {
        const struct overlay *overlay = &overlays[number - 1];

        add_rival(&identity, settle(all, &identity, overlay->first_name, overlay->name_count),
                  DOUBT_OVERLAY);
    }
    return identity;
}
