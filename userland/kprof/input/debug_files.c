/* A stripped file and its debug file, both named on the command line, are one image. */
#include <string.h>

#include "../base/text.h"
#include "../elf/debug_file.h"
#include "inputs.h"

/* Returns whether the named file at that index now belongs to another, or is closed. */
static bool give_away(struct inputs *inputs, size_t index, enum kinship wanted)
{
    struct elf_image *debug = inputs->elves.items[index];

    EACH (elf, inputs->elves) {
        if (*elf == debug || debug_kinship(*elf, debug) != wanted)
            continue;
        if (wanted != KIN_STALE) {
            adopt_debug_file(*elf, debug, wanted);
        } else {
            warn("passing over %s: it is of another build than %s", debug->path, (*elf)->path);
            elf_close(debug);
        }
        return true;
    }
    return false;
}

void join_debug_files(struct inputs *inputs)
{
    struct elf_image **elves = inputs->elves.items;

    if (inputs->has_joined_debug_files)
        return;
    inputs->has_joined_debug_files = true;
    for (enum kinship kinship = KIN_PROVEN; kinship != KIN_NONE; kinship--) {
        for (size_t index = 0; index < inputs->named_elves;) {
            if (!give_away(inputs, index, kinship)) {
                index++;
                continue;
            }
            inputs->named_elves--;
            memmove(elves + index, elves + index + 1,
                    (--inputs->elves.count - index) * sizeof(struct elf_image *));
        }
    }
    EACH (elf, inputs->elves)
        find_debug_file(*elf, inputs->search.items, inputs->search.count);
}
