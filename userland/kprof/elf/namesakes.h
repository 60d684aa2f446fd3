/*
 * Which function of the source a symbol comes from. The symbols with one stem are a family: poll,
 * poll.cold and another file's poll.isra.0. Each member has an owner, a function of the source.
 */
#ifndef NAMESAKES_H
#define NAMESAKES_H

#include "definitions.h"

/* What tells an owner from the others of its family. */
struct tag {
    const char *text; /* the end of its file's path; null if that is unknown */
    bool is_shared;   /* so it does not, after all */
};

struct owner {
    const char *path; /* null if unknown */
    uint64_t address;
    bool is_global;
    struct tag own_tag, joint_tag; /* in this file; and in this and another build */
};

struct family {
    const char *stem;
    uint32_t last_member;
    uint32_t first_owner, owner_count; /* both 0 until they are found */
    int8_t may_clash;                  /* 1, -1, or 0 until it is known */
    bool has_joint_tags;
};

struct member {
    uint32_t family, owner;
    uint32_t previous; /* of the same family, or MAP_ABSENT */
};

/* Zeroed, but for definitions.elf, means that nothing has been read. */
struct namesakes {
    struct definitions definitions;
    struct member *members; /* one for each of the file's names */
    VECTOR(struct family) families;
    VECTOR(struct owner) owners;
    VECTOR(char *) stems;
    struct map family_indexes;
};

/* Names are given by their index. An owner may move at the next call, but a family does not. */
struct family *family_of(struct namesakes *all, uint32_t name);
struct family *family_named(struct namesakes *all, const char *stem); /* or null */
const struct owner *owner_of(struct namesakes *all, uint32_t name);

/* Whether the name alone could be taken for another function's. It seldom needs DWARF. */
bool has_namesake(struct namesakes *all, uint32_t name);

/* Whether no other name of a function has this one's address. */
bool is_only_name(const struct elf_image *elf, uint32_t name);

/* Sets the joint tags, which are equal for the same function. The second family may be null. */
void tag_jointly(struct namesakes *const builds[2], struct family *const families[2]);

void namesakes_free(struct namesakes *all);

#endif
