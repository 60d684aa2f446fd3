/* With -mgeneral-regs-only, -fprofile-update=atomic leaves its additions to libatomic. */
#include "../../kern/gcov/gcov.h"

#if KPROF_WITH_COVERAGE && defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8)

kprof_u64 kprof_atomic_add(volatile kprof_u64 *counter, kprof_u64 amount,
                           int order) __asm__("__atomic_fetch_add_8");

/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it */
KPROF_UNCOUNTED __attribute__((__weak__)) kprof_u64 kprof_atomic_add(volatile kprof_u64 *counter,
                                                                     kprof_u64 amount, int order)
{
    kprof_u64 seen = *counter, expected;

    (void)order;
    do {
        expected = seen;
        __asm__ volatile("lock cmpxchg8b %1"
                         : "+A"(seen), "+m"(*counter)
                         : "b"((kprof_u32)(expected + amount)),
                           "c"((kprof_u32)((expected + amount) >> 32))
                         : "memory");
    } while (seen != expected);
    return seen;
}

#endif
