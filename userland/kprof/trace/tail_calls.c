/* On powerpc a function that ends by jumping to another has no exit event. Its code tells. */
#include "call_sites.h"

bool is_tail_call(struct call_sites *sites, uint32_t caller, uint32_t callee)
{
    const struct analysis *analysis = sites->resolver->analysis;
    const struct function *from = &analysis->functions.items[caller];
    const struct function *to = &analysis->functions.items[callee];
    uint32_t *answer;

    if (from->image == NO_IMAGE || from->image != to->image || !analysis->elves[from->image])
        return false;
    answer = map_at(&sites->tail_calls, caller, callee);
    if (*answer == MAP_ABSENT)
        *answer = sites->cpu->only_jumps_to(analysis->elves[from->image], from->address,
                                            from->bytes, to->address);
    return *answer;
}
