#include "keys.h"

#include <inttypes.h>

static char *name_object(struct key_labels *keys, const struct analysis *analysis,
                         const struct measure *measure, uint64_t key)
{
    const char *given = find_key_name(analysis->profile, key);
    uint64_t address = key - measure->key_bias;
    char *variable;

    if (given)
        return format_text("%s", given);
    if (key == 0)
        return format_text("[none]");
    if (!keys->has_read_symbols)
        keys->symbols = read_data_symbols(analysis->elves[KERNEL_IMAGE]);
    keys->has_read_symbols = true;
    variable = name_data(&keys->symbols,
                         analysis->profile->target.word_bytes == 4 ? (uint32_t)address : address);
    return variable ? variable : format_text("0x%" PRIx64, key);
}

struct key_label label_key(struct key_labels *keys, const struct analysis *analysis,
                           const struct sample *sample)
{
    const struct measure *measure = &analysis->profile->measures.items[sample->measure];
    bool is_lost = is_unplaced(analysis->profile, sample);
    uint32_t *index = map_at(&keys->indexes, sample->key, sample->measure * 2 + is_lost);

    if (*index == MAP_ABSENT) {
        char *text = is_lost                    ? format_text("[unplaced]")
                     : measure->has_object_keys ? name_object(keys, analysis, measure, sample->key)
                                                : format_text("%" PRIu64, sample->key);

        *index = (uint32_t)keys->labels.count;
        PUSH(keys->labels, (struct key_label){text, format_text("[%s %s]", measure->key, text)});
    }
    return keys->labels.items[*index];
}

void key_labels_free(struct key_labels *keys)
{
    EACH (label, keys->labels) {
        free(label->text);
        free(label->marker);
    }
    free(keys->labels.items);
    free(keys->symbols.items);
    map_free(&keys->indexes);
}
