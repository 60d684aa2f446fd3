/* Burns time with each kind of bad frame pointer in the chain, and then mends it. */
#include <stdint.h>

#include "known.h"

KEPT void with_bad_link(volatile uintptr_t *frame, uintptr_t link)
{
    uintptr_t good = *frame;

    *frame = link;
    BURN(1000000);
    *frame = good;
}

KEPT void with_bad_frames(void)
{
    uintptr_t *frame = __builtin_frame_address(0), own = (uintptr_t)frame;
    const uintptr_t links[] = {
        0, own, own + 33, own - 64, 0x30000000, UINTPTR_MAX - 7, own + 0x10000000};

    for (unsigned index = 0; index < sizeof links / sizeof *links; index++)
        with_bad_link(frame, links[index]);
}
