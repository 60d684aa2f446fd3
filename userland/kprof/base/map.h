/* A hash table from pairs of numbers to indexes. Zeroed means empty. */
#ifndef MAP_H
#define MAP_H

#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count, room;
};

/* Returns the key's value, to read or set until the next call. A new key's is MAP_ABSENT. */
uint32_t *map_at(struct map *map, uint64_t key, uint32_t subkey);

/* As map_at, for text that must outlive the map. Use a map for text or for numbers, not both. */
uint32_t *map_at_text(struct map *map, const char *text, uint32_t subkey);

/* These add no key, and return MAP_ABSENT for one that is missing. */
uint32_t map_get(const struct map *map, uint64_t key, uint32_t subkey);
uint32_t map_get_text(const struct map *map, const char *text, uint32_t subkey);

void map_free(struct map *map);

#endif
