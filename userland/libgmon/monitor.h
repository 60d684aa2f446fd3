/* libgmon's state. */
#ifndef MONITOR_H
#define MONITOR_H

#include <stddef.h>
#include <stdint.h>

#include "../../kern/hook.h"

#define BIN_BYTES 2

struct monitor {
    uintptr_t low, high; /* the profiled text */
    void *memory;
    uint16_t *bins; /* null unless monstartup has succeeded */
    size_t bin_count, arc_slots;
    struct kprof_count dropped_calls, outside_calls;
};

extern struct monitor kprof_monitor;

/* Prints "gmon: ..." on standard error, and leaves errno alone. */
__attribute__((format(printf, 1, 2))) void kprof_monitor_warn(const char *format, ...);

#endif
