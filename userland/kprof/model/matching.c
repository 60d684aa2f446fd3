#include "matching.h"

#include <inttypes.h>
#include <string.h>

#include "resolver.h"

#define NAMES_SHOWN 3

/* One function of the source. Those that either build cannot tell apart form a set. */
struct key {
    char *name;
    const char *image;
    uint32_t leader; /* of its set; at first itself */
    bool is_unclear; /* it stands for several functions of one name */
    bool is_used;
    unsigned members;
    char *shown; /* of a leader: its set's name */
};

struct matching {
    struct analysis *sides[2];
    uint32_t *partners[2]; /* for each image: the other side's, or MAP_ABSENT */
    bool *is_same_build[2];
    VECTOR(struct key) keys;
    struct map key_indexes, image_numbers, repeated_names;
};

/* The kernels are partners whatever their names. */
static const char *image_name(const struct analysis *analysis, uint32_t image)
{
    return image == KERNEL_IMAGE || image == NO_IMAGE ? ""
                                                      : analysis->profile->images.items[image].name;
}

static bool is_same_build(const struct elf_image *one, const struct elf_image *other)
{
    if (one == other)
        return true;
    if (one->names.count != other->names.count || one->sections.count != other->sections.count)
        return false;
    EACH (ours, one->sections) {
        const struct code_section *theirs = &other->sections.items[ours - one->sections.items];

        if (ours->address != theirs->address || ours->bytes != theirs->bytes || !ours->code ||
            !theirs->code || memcmp(ours->code, theirs->code, ours->bytes) != 0)
            return false;
    }
    return strcmp(one->path, other->path) == 0 ||
           (one->build_id_bytes && !memcmp(one->build_id, other->build_id, sizeof one->build_id));
}

static void find_partners(struct matching *matching, int side)
{
    const struct analysis *own = matching->sides[side], *other = matching->sides[!side];
    size_t count = own->profile->images.count;
    struct map images = {0};

    matching->partners[side] = allocate(count, sizeof(uint32_t));
    matching->is_same_build[side] = allocate(count, sizeof(bool));
    for (uint32_t image = 0; image < other->profile->images.count; image++)
        if (other->elves[image])
            *map_at_text(&images, image_name(other, image), 0) = image;
    for (uint32_t image = 0; image < count; image++) {
        uint32_t partner = map_get_text(&images, image_name(own, image), 0);

        matching->partners[side][image] = partner;
        matching->is_same_build[side][image] =
            own->elves[image] && partner != MAP_ABSENT &&
            is_same_build(own->elves[image], other->elves[partner]);
    }
    map_free(&images);
}

/* Takes over the name. */
static uint32_t key_named(struct matching *matching, char *name, const char *image)
{
    uint32_t *number = map_at_text(&matching->image_numbers, image, 0), *index;

    if (*number == MAP_ABSENT)
        *number = (uint32_t)matching->image_numbers.count;
    index = map_at_text(&matching->key_indexes, name, *number);
    if (*index != MAP_ABSENT) {
        free(name);
        return *index;
    }
    *index = (uint32_t)matching->keys.count;
    PUSH(matching->keys, (struct key){name, image, .leader = *index});
    return *index;
}

static bool is_lone(const struct namesakes *all, const struct family *family)
{
    return !family || all->members[family->last_member].previous == MAP_ABSENT;
}

static uint32_t key_of_name(struct matching *matching, int side, uint32_t image, uint32_t name)
{
    uint32_t partner = matching->partners[side][image], key;
    struct namesakes *const builds[2] = {
        &matching->sides[side]->resolver->namesakes[image],
        partner == MAP_ABSENT ? NULL : &matching->sides[!side]->resolver->namesakes[partner]};
    struct family *own = family_of(builds[0], name);
    struct family *const families[2] = {own, builds[1] ? family_named(builds[1], own->stem) : NULL};
    char *stem = demangle(own->stem), *text;
    struct owner owner = {0};
    struct tag tag = {0};

    if (!is_lone(builds[0], own) || !is_lone(builds[1], families[1])) {
        if (!own->has_joint_tags)
            tag_jointly(builds, families);
        owner = *owner_of(builds[0], name);
        tag = owner.joint_tag;
    }
    /* In one build, an address tells what a file's name does not. */
    if (tag.is_shared && matching->is_same_build[side][image])
        text = format_text("%s (%s%s0x%" PRIx64 ")", stem, tag.text ? tag.text : "",
                           tag.text ? ", " : "", owner.address);
    else
        text = tag.text ? format_text("%s (%s)", stem, tag.text) : format_text("%s", stem);
    free(stem);
    key = key_named(matching, text, image_name(matching->sides[side], image));
    matching->keys.items[key].is_unclear |= tag.is_shared && !matching->is_same_build[side][image];
    return key;
}

static uint32_t leader_of(struct matching *matching, uint32_t index)
{
    struct key *keys = matching->keys.items;

    while (keys[index].leader != index)
        index = keys[index].leader = keys[keys[index].leader].leader;
    return index;
}

static uint32_t key_of_function(struct matching *matching, int side,
                                const struct function *function)
{
    uint32_t key;

    if (!function->has_symbol)
        return key_named(matching, format_text("%s", function->name),
                         image_name(matching->sides[side], function->image));
    key = key_of_name(matching, side, function->image, function->identity.name);
    EACH (rival, function->identity.rivals) {
        uint32_t other = leader_of(matching, key_of_name(matching, side, function->image, *rival));
        uint32_t own = leader_of(matching, key);

        matching->keys.items[other > own ? other : own].leader = other > own ? own : other;
    }
    return key;
}

static void append(char **text, const char *joint, const char *more)
{
    char *longer = format_text("%s%s%s", *text ? *text : "", *text ? joint : "", more);

    free(*text);
    *text = longer;
}

/* A leader is the first of its set. An image is named only if another has such a function too. */
static void name_sets(struct matching *matching)
{
    EACH (key, matching->keys) {
        struct key *leader =
            &matching->keys.items[leader_of(matching, (uint32_t)(key - matching->keys.items))];
        uint32_t *is_repeated = map_at_text(&matching->repeated_names, key->name, 0);

        *is_repeated = *is_repeated != MAP_ABSENT;
        if (++leader->members <= NAMES_SHOWN)
            append(&leader->shown, " or ", key->name);
        else if (leader->members == NAMES_SHOWN + 1)
            append(&leader->shown, " or ", "more");
    }
    EACH (key, matching->keys) {
        if (key->shown && key->image[0] &&
            map_get_text(&matching->repeated_names, key->name, 0) == true) {
            append(&key->shown, " [", key->image);
            append(&key->shown, "", "]");
        }
    }
}

static void note_unclear(const struct matching *matching)
{
    char *names = NULL;
    unsigned count = 0;

    EACH (key, matching->keys)
        if (key->is_unclear && key->is_used && ++count <= NAMES_SHOWN)
            append(&names, ", ", key->name);
    if (count)
        NOTE(matching->sides[1],
             "Several functions are summed under each of these names, as the ELF files do not "
             "show which is which in the two builds: %s%s. With -g they do, unless one file is "
             "compiled twice.",
             names, count > NAMES_SHOWN ? " and more" : "");
    free(names);
}

void match_functions(struct analysis *old, struct analysis *new)
{
    struct matching matching = {.sides = {old, new}};
    uint32_t *keys[2];

    for (int side = 0; side < 2; side++) {
        const struct analysis *analysis = matching.sides[side];

        find_partners(&matching, side);
        keys[side] = allocate(analysis->functions.count, sizeof(uint32_t));
        for (size_t index = 0; index < analysis->functions.count; index++) {
            const struct function *function = &analysis->functions.items[index];

            keys[side][index] = key_of_function(&matching, side, function);
            matching.keys.items[keys[side][index]].is_used |= !function->is_hidden;
        }
    }
    name_sets(&matching);
    note_unclear(&matching);
    for (int side = 0; side < 2; side++) {
        EACH (function, matching.sides[side]->functions) {
            uint32_t key = keys[side][function - matching.sides[side]->functions.items];

            free(function->match_name);
            function->match_name =
                format_text("%s", matching.keys.items[leader_of(&matching, key)].shown);
        }
        free(keys[side]);
        free(matching.partners[side]);
        free(matching.is_same_build[side]);
    }
    EACH (key, matching.keys) {
        free(key->name);
        free(key->shown);
    }
    free(matching.keys.items);
    map_free(&matching.key_indexes);
    map_free(&matching.image_numbers);
    map_free(&matching.repeated_names);
}
