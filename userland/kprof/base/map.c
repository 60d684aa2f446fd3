#include "map.h"

#include <stdbool.h>
#include <string.h>

#include "../../profile/memory.h"

struct map_slot {
    uint64_t key;
    uint32_t subkey, value;
    uint32_t hash; /* 0 while free */
};

static uint32_t mix(uint64_t key, uint32_t subkey)
{
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15u + subkey;
    key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9u;
    return (uint32_t)(key >> 32) | 0x80000000u;
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->room = old.room ? old.room * 2 : 64;
    map->slots = allocate(map->room, sizeof *map->slots);
    for (size_t from = 0; from < old.room; from++) {
        size_t to = old.slots[from].hash & (map->room - 1);

        if (!old.slots[from].hash)
            continue;
        while (map->slots[to].hash)
            to = (to + 1) & (map->room - 1);
        map->slots[to] = old.slots[from];
    }
    free(old.slots);
}

/* The key's slot, or the free one where it belongs. */
static inline struct map_slot *probe(const struct map *map, uint64_t key, uint32_t subkey,
                                     uint32_t hash, bool is_text)
{
    for (size_t index = hash;; index++) {
        struct map_slot *slot = &map->slots[index & (map->room - 1)];

        if (!slot->hash || (slot->hash == hash && slot->subkey == subkey &&
                            (slot->key == key || (is_text && strcmp((char *)(uintptr_t)slot->key,
                                                                    (char *)(uintptr_t)key) == 0))))
            return slot;
    }
}

static uint32_t *find(struct map *map, uint64_t key, uint32_t subkey, uint32_t hash, bool is_text)
{
    struct map_slot *slot;

    if (map->count * 4 >= map->room * 3)
        grow(map);
    slot = probe(map, key, subkey, hash, is_text);
    if (!slot->hash) {
        *slot = (struct map_slot){key, subkey, MAP_ABSENT, hash};
        map->count++;
    }
    return &slot->value;
}

static uint32_t get(const struct map *map, uint64_t key, uint32_t subkey, uint32_t hash,
                    bool is_text)
{
    const struct map_slot *slot = map->room ? probe(map, key, subkey, hash, is_text) : NULL;

    return slot && slot->hash ? slot->value : MAP_ABSENT;
}

uint32_t map_get(const struct map *map, uint64_t key, uint32_t subkey)
{
    return get(map, key, subkey, mix(key, subkey), false);
}

uint32_t *map_at(struct map *map, uint64_t key, uint32_t subkey)
{
    return find(map, key, subkey, mix(key, subkey), false);
}

static uint32_t mix_text(const char *text, uint32_t subkey)
{
    uint64_t hash = 0;

    for (const char *letter = text; *letter; letter++)
        hash = (hash ^ (unsigned char)*letter) * 0x100000001b3u;
    return mix(hash, subkey);
}

uint32_t *map_at_text(struct map *map, const char *text, uint32_t subkey)
{
    return find(map, (uintptr_t)text, subkey, mix_text(text, subkey), true);
}

uint32_t map_get_text(const struct map *map, const char *text, uint32_t subkey)
{
    return get(map, (uintptr_t)text, subkey, mix_text(text, subkey), true);
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
