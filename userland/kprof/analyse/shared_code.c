/* Notes on amounts whose address does not tell their function. */
#include <string.h>

#include "../model/labels.h"
#include "../model/resolver.h"
#include "analyse.h"

#define DOUBTS_SHOWN 5

static void note_doubt(struct analysis *analysis, const struct function *function)
{
    static const char *const reasons[] = {
        [DOUBT_UNEXPLAINED] = "These names have the same address. They are aliases, or functions "
                              "whose identical code was folded into one; -g would show which",
        [DOUBT_FOLDED] = "Their identical code was folded into one, at the same address; to keep "
                         "them apart, link without --icf, and give GCC -fno-ipa-icf",
        [DOUBT_OVERLAY] = "They are in overlays, at the same addresses. The instructions shown are "
                          "the first one's, and source lines may be of any",
    };
    char *choice =
        label_of_choice(&analysis->resolver->namesakes[function->image], &function->identity);

    NOTE(analysis, "Cannot tell which ran: %s. %s.", choice, reasons[function->identity.doubt]);
    free(choice);
}

void note_shared_addresses(struct analysis *analysis)
{
    VECTOR(const struct function *) doubted = {0};
    size_t shown = 0;

    EACH (function, analysis->functions)
        if (function->identity.doubt && !function->is_hidden)
            PUSH(doubted, function);
    for (; shown < doubted.count && shown < DOUBTS_SHOWN; shown++) {
        const struct function **heaviest = &doubted.items[shown], *function;

        for (size_t index = shown; index < doubted.count; index++)
            if (doubted.items[index]->total > (*heaviest)->total)
                heaviest = &doubted.items[index];
        function = *heaviest;
        *heaviest = doubted.items[shown];
        note_doubt(analysis, function);
    }
    if (shown < doubted.count)
        NOTE(analysis,
             "The same doubt holds for %zu more, with smaller totals; --json lists them under "
             "may_be.",
             doubted.count - shown);
    free(doubted.items);
}

/* The first of several functions that a bin holds, or null. */
static const struct symbol *first_sharer(const struct elf_image *elf, const struct sample *bin)
{
    size_t first = elf_first_symbol_from(elf, bin->address);

    return first + 1 < elf->symbols.count &&
                   elf->symbols.items[first + 1].address - bin->address < bin->coarse_bytes
               ? &elf->symbols.items[first]
               : NULL;
}

void note_shared_bins(struct analysis *analysis, const struct weights *weights)
{
    const struct profile *profile = analysis->profile;
    const struct symbol *example = NULL;
    const struct sample *fullest = NULL;
    uint64_t shared = 0;
    char *amount, *names[2];

    EACH (bin, profile->samples) {
        const struct elf_image *elf = bin->image == NO_IMAGE ? NULL : analysis->elves[bin->image];
        const struct symbol *first =
            elf && bin->is_bin && &profile->measures.items[bin->measure] == weights->measure
                ? first_sharer(elf, bin)
                : NULL;

        shared = add_counts(shared, first ? bin->amount : 0);
        if (first && (!fullest || bin->amount > fullest->amount)) {
            fullest = bin;
            example = first;
        }
    }
    if (!shared || !fullest)
        return;
    amount = describe_amount(weights->measure, shared);
    for (int index = 0; index < 2; index++) {
        struct namesakes *namesakes = &analysis->resolver->namesakes[fullest->image];
        struct identity identity = identify(namesakes, &example[index]);

        names[index] = label_of_name(namesakes, identity.name);
        free(identity.rivals.items);
    }
    NOTE(analysis,
         "%s are in bins that hold several functions, and are shared by size; the error bounds "
         "leave that out. The fullest such bin holds %s and %s.",
         amount, names[0], names[1]);
    free(amount);
    free(names[0]);
    free(names[1]);
}
