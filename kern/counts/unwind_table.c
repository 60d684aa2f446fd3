/* The room that `kprof unwind` fills. It finds it by this name. */
#include "counts.h"

#if KPROF_UNWIND_BYTES
__attribute__((__used__)) const kprof_u32 kprof_unwind_table[KPROF_UNWIND_BYTES / 4] = {
    KPROF_UNWIND_MAGIC + KPROF_UNWIND_VERSION};
#endif
