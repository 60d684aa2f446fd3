#include "namesakes.h"

#include <string.h>

#include "../base/text.h"

static const struct code_name *name_at(const struct namesakes *all, uint32_t name)
{
    return &all->definitions.elf->names.items[name];
}

bool is_only_name(const struct elf_image *elf, uint32_t name)
{
    const struct code_name *own = &elf->names.items[name];

    /* Labels sort after functions, so a neighbour tells. */
    for (size_t other = name ? name - 1 : 1; other <= name + 1 && other < elf->names.count;
         other += 2)
        if (elf->names.items[other].address == own->address &&
            elf->names.items[other].type != STT_NOTYPE)
            return false;
    return true;
}

static uint32_t find_definition(struct namesakes *all, uint32_t name)
{
    return definition_of(&all->definitions, name_at(all, name),
                         is_only_name(all->definitions.elf, name));
}

static bool is_from_c(struct namesakes *all, uint32_t name)
{
    const char *file = name_at(all, name)->file;
    uint32_t found = file ? MAP_ABSENT : find_definition(all, name);

    if (found != MAP_ABSENT)
        file = all->definitions.sources.items[all->definitions.list.items[found].source].path;
    return file && strrchr(file, '.') && strcmp(strrchr(file, '.'), ".c") == 0;
}

/* To make a static C function's name unique, Clang also mangles it: _ZL4polli.__uniq.123. */
static const char *stem_text(struct namesakes *all, uint32_t name)
{
    const char *text = name_at(all, name)->text;
    size_t bytes = stem_of(text).bytes;

    if (!text[bytes])
        return text;
    if (strncmp(text, "_ZL", 3) == 0 && strstr(text, ".__uniq.") && is_from_c(all, name)) {
        char *plain;
        size_t length = strtoul(text + 3, &plain, 10);

        if (length && length < strlen(plain))
            return PUSH(all->stems, copy_text(plain, length));
    }
    return PUSH(all->stems, copy_text(text, bytes));
}

static void gather_families(struct namesakes *all)
{
    size_t count = all->definitions.elf->names.count;

    all->members = allocate(count + 1, sizeof *all->members);
    for (uint32_t name = 0; name < count; name++) {
        const char *stem = stem_text(all, name);
        bool is_data = name_at(all, name)->type == STT_OBJECT;
        uint32_t *index = map_at_text(&all->family_indexes, stem, is_data);

        if (*index == MAP_ABSENT) {
            *index = (uint32_t)all->families.count;
            PUSH(all->families, (struct family){stem, .last_member = MAP_ABSENT});
        }
        all->members[name] =
            (struct member){*index, MAP_ABSENT, all->families.items[*index].last_member};
        all->families.items[*index].last_member = name;
    }
}

struct family *family_of(struct namesakes *all, uint32_t name)
{
    if (!all->members)
        gather_families(all);
    return &all->families.items[all->members[name].family];
}

struct family *family_named(struct namesakes *all, const char *stem)
{
    uint32_t index;

    if (!all->members)
        gather_families(all);
    index = map_get_text(&all->family_indexes, stem, false);
    return index == MAP_ABSENT ? NULL : &all->families.items[index];
}

#define EACH_MEMBER(name, all, family)                                \
    for (uint32_t name = (family)->last_member; (name) != MAP_ABSENT; \
         (name) = (all)->members[name].previous)

enum key_kind {
    KEY_SOURCE, /* a unit of DWARF */
    KEY_OBJECT, /* a unit of the symbol table */
    KEY_NOWHERE
};

/* The search for one family's owners. */
struct search {
    struct namesakes *all;
    struct map owners;
    uint32_t global, only_whole; /* owners, or MAP_ABSENT */
    unsigned wholes, stray_units;
};

static uint32_t add_owner(struct search *search, const struct code_name *name, const char *path)
{
    PUSH(search->all->owners,
         (struct owner){path, name->address, .is_global = name->binding != STB_LOCAL});
    return (uint32_t)search->all->owners.count - 1;
}

/* The owner of a function that DWARF defines. */
static uint32_t owner_by_source(struct search *search, const struct code_name *name, uint32_t found)
{
    const struct definitions *definitions = &search->all->definitions;
    uint32_t source = definitions->list.items[found].source;
    uint32_t *owner = map_at(&search->owners, source, KEY_SOURCE);

    if (*owner == MAP_ABSENT)
        *owner = add_owner(search, name, definitions->sources.items[source].path);
    return *owner;
}

static uint32_t place_whole(struct search *search, const struct code_name *name, uint32_t found)
{
    uint32_t owner = found != MAP_ABSENT ? owner_by_source(search, name, found)
                                         : add_owner(search, name, name->file);

    if (name->file)
        *map_at(&search->owners, name->unit, KEY_OBJECT) = owner;
    if (name->binding != STB_LOCAL)
        search->global = owner;
    search->only_whole = search->wholes++ ? MAP_ABSENT : owner;
    return owner;
}

/* Without DWARF, the global function's file is unknown. It gets the pieces of one other file. */
static uint32_t place_piece(struct search *search, const struct code_name *name, uint32_t found)
{
    const char *global_path =
        search->global == MAP_ABSENT ? NULL : search->all->owners.items[search->global].path;
    uint32_t *owner;

    if (found != MAP_ABSENT)
        return owner_by_source(search, name, found);
    if (!name->file && search->only_whole != MAP_ABSENT)
        return search->only_whole;
    owner = name->file ? map_at(&search->owners, name->unit, KEY_OBJECT)
                       : map_at(&search->owners, 0, KEY_NOWHERE);
    if (*owner == MAP_ABSENT && search->global != MAP_ABSENT && name->file &&
        (global_path ? strcmp(last_name(global_path), name->file) == 0 : search->stray_units == 1))
        *owner = search->global;
    if (*owner == MAP_ABSENT)
        *owner = add_owner(search, name, name->file);
    return *owner;
}

/* The object files that have pieces of the family, and no whole function. */
static unsigned count_stray_units(const struct search *search, const struct family *family)
{
    struct map units = {0};
    unsigned count;

    EACH_MEMBER(member, search->all, family)
    {
        const struct code_name *name = name_at(search->all, member);

        if (name->file && map_get(&search->owners, name->unit, KEY_OBJECT) == MAP_ABSENT)
            map_at(&units, name->unit, 0);
    }
    count = (unsigned)units.count;
    map_free(&units);
    return count;
}

/* The next longer end of a path, by whole folders; or null. `end` begins as null. */
static const char *longer_end(const char *path, const char *end)
{
    const char *slash;

    if (!path || end == path)
        return NULL;
    slash = memrchr(path, '/', end ? (size_t)(end - path) - 1 : strlen(path));
    return slash ? slash + 1 : path;
}

/* Counts, under each build's number, the paths with each end. Under 2 are the whole paths. */
static void count_ends(struct map *ends, const struct owner *owners, size_t count, uint32_t build)
{
    for (const struct owner *owner = owners; owner < owners + count; owner++) {
        for (const char *end = NULL; (end = longer_end(owner->path, end));) {
            uint32_t *is_repeated = map_at_text(ends, end, build);

            *is_repeated = *is_repeated != MAP_ABSENT;
        }
        if (owner->path)
            *map_at_text(ends, owner->path, 2) = true;
    }
}

/* The shortest end of the path that no other has. A shorter path may not tell as much. */
static struct tag tag_of(const struct map *ends, const char *path)
{
    struct tag tag = {NULL, true};

    while (tag.is_shared && longer_end(path, tag.text)) {
        tag.text = longer_end(path, tag.text);
        tag.is_shared =
            map_get_text(ends, tag.text, 0) == true || map_get_text(ends, tag.text, 1) == true;
        if (map_get_text(ends, tag.text, 2) == true)
            break;
    }
    return tag;
}

static void find_owners(struct namesakes *all, struct family *family)
{
    struct search search = {all, .global = MAP_ABSENT, .only_whole = MAP_ABSENT};
    struct map ends = {0};

    if (family->owner_count)
        return;
    family->first_owner = (uint32_t)all->owners.count;
    EACH_MEMBER(member, all, family)
    if (!stem_of(name_at(all, member)->text).is_piece)
        all->members[member].owner =
            place_whole(&search, name_at(all, member), find_definition(all, member));
    search.stray_units = count_stray_units(&search, family);
    EACH_MEMBER(member, all, family)
    if (all->members[member].owner == MAP_ABSENT)
        all->members[member].owner =
            place_piece(&search, name_at(all, member), find_definition(all, member));
    family->owner_count = (uint32_t)all->owners.count - family->first_owner;
    count_ends(&ends, all->owners.items + family->first_owner, family->owner_count, 0);
    for (size_t index = family->first_owner; index < all->owners.count; index++)
        all->owners.items[index].own_tag = tag_of(&ends, all->owners.items[index].path);
    map_free(&ends);
    map_free(&search.owners);
}

const struct owner *owner_of(struct namesakes *all, uint32_t name)
{
    find_owners(all, family_of(all, name));
    return &all->owners.items[all->members[name].owner];
}

/* The usual family is one function with its pieces, all of one file. */
static bool may_clash(const struct namesakes *all, const struct family *family)
{
    const struct code_name *local = NULL;
    unsigned wholes = 0;

    EACH_MEMBER(member, all, family)
    {
        const struct code_name *name = name_at(all, member);

        wholes += !stem_of(name->text).is_piece;
        if (name->binding != STB_LOCAL)
            continue;
        if (local && (local->unit != name->unit || !name->file))
            return true;
        local = name;
    }
    return wholes > 1;
}

bool has_namesake(struct namesakes *all, uint32_t name)
{
    struct family *family = family_of(all, name);

    if (!family->may_clash)
        family->may_clash = may_clash(all, family) ? 1 : -1;
    if (family->may_clash > 0)
        find_owners(all, family);
    return family->may_clash > 0 && family->owner_count > 1;
}

/* Some global function has no known file, or some local one. */
static bool lacks_path(const struct namesakes *all, const struct family *family, bool is_global)
{
    for (uint32_t index = 0; family && index < family->owner_count; index++) {
        const struct owner *owner = &all->owners.items[family->first_owner + index];

        if (!owner->path && owner->is_global == is_global)
            return true;
    }
    return false;
}

void tag_jointly(struct namesakes *const builds[2], struct family *const families[2])
{
    bool are_globals_bare = false, are_all_bare = false, has_several = false;
    struct map ends = {0};

    for (uint32_t build = 0; build < 2 && families[build]; build++) {
        struct family *family = families[build];

        find_owners(builds[build], family);
        count_ends(&ends, builds[build]->owners.items + family->first_owner, family->owner_count,
                   build);
        are_globals_bare |= lacks_path(builds[build], family, true);
        are_all_bare |= lacks_path(builds[build], family, false);
        has_several |= family->owner_count > 1;
        family->has_joint_tags = true;
    }
    for (uint32_t build = 0; build < 2 && families[build]; build++) {
        for (uint32_t index = 0; index < families[build]->owner_count; index++) {
            struct owner *owner =
                &builds[build]->owners.items[families[build]->first_owner + index];

            if (!has_several || are_all_bare || (owner->is_global && are_globals_bare))
                owner->joint_tag = (struct tag){NULL, has_several && are_all_bare};
            else
                owner->joint_tag = tag_of(&ends, owner->path);
        }
    }
    map_free(&ends);
}

void namesakes_free(struct namesakes *all)
{
    EACH (stem, all->stems)
        free(*stem);
    free(all->stems.items);
    free(all->members);
    free(all->families.items);
    free(all->owners.items);
    map_free(&all->family_indexes);
    definitions_free(&all->definitions);
}
