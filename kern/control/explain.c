/* Says why kprof_init or kprof_start failed. */
#include "../divide.h"
#include "../stream/text.h"
#include "control.h"

#if KPROF_EXPLAINS

void kprof_put_number(kprof_put_fn *put, kprof_u64 number)
{
    char digits[21], *first = &digits[20];

    *first = 0;
    do {
        kprof_u64 rest = kprof_divide(&number, 10);

        *--first = (char)('0' + number);
        number = rest;
    } while (number);
    kprof_put_text(put, first);
}

static const char *start_detail(int error)
{
    return error == KPROF_EINVAL ? "mode must be KPROF_SAMPLES (with or without KPROF_STACKS) or "
                                   "KPROF_TIMING, or KPROF_ARCS or KPROF_TRACE, or one of each"
                                 : 0;
}

int kprof_explain(kprof_put_fn *put)
{
    int is_ready = KPROF_PEEK(&kprof_core.arena) != 0, error = KPROF_PEEK(&kprof_core.failure);
    const char *detail = is_ready ? start_detail(error) : kprof_core.failure_detail;

    if (is_ready && !error)
        return 0;
    kprof_put_text(put, is_ready ? "kprof: kprof_start failed: "
                        : error  ? "kprof: kprof_init failed: "
                                 : "kprof: ");
    error = error ? error : KPROF_ENOINIT;
    kprof_put_text(put, kprof_strerror(error));
    if (detail) {
        kprof_put_text(put, ": ");
        kprof_put_text(put, detail);
    }
    if (error == KPROF_ESMALL && kprof_core.bytes_needed)
        kprof_put_number(put, kprof_core.bytes_needed);
    kprof_put_text(put, "\n");
    return error;
}

#endif
