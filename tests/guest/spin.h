/* For programs: runs in the calling function for that long, by the system's clock. */
#include "known.h"
#include "system.h"

#define SPIN_MS(milliseconds)                                                                  \
    for (uint64_t spin_end = uptime_ns() + (milliseconds)*1000000ull; uptime_ns() < spin_end;) \
    BURN(20000)
