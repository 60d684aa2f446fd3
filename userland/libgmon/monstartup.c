/* Sets the buffers up, and turns recording on and off. */
#include <errno.h>
#include <kprof/profil.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"
#include "sys/gmon.h"

#define TEXT_BYTES_MAX (2047ul << 20) /* the reach of an arc's key */
#define TEXT_BYTES_PER_ARC 16
#define ARC_SLOTS_MIN 1024
#define ARC_SLOTS_MAX (1ul << 24)

void kprof_monitor_warn(const char *format, ...)
{
    int cause = errno;
    va_list arguments;

    va_start(arguments, format);
    fputs("gmon: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    errno = cause;
}

static size_t choose_arc_slots(size_t text_bytes)
{
    const char *setting = getenv("GMON_ARCS");
    size_t wanted = text_bytes / TEXT_BYTES_PER_ARC + ARC_SLOTS_MIN, slots = KPROF_ARC_GROUP_SLOTS;

    if (setting) {
        char *end;
        unsigned long number = strtoul(setting, &end, 10);

        if (*end || number == 0 || number > ARC_SLOTS_MAX)
            kprof_monitor_warn("ignoring GMON_ARCS=%s: it must be from 1 to %lu", setting,
                               ARC_SLOTS_MAX);
        else
            wanted = number;
    }
    while (slots < wanted && slots < ARC_SLOTS_MAX)
        slots *= 2;
    return slots;
}

/* The memory is never freed: a hook on another thread may be using it until the very end. */
void monstartup(unsigned long low_pc, unsigned long high_pc)
{
    struct monitor *monitor = &kprof_monitor;
    size_t table_bytes;
    char *memory;

    if (kprof_hook.table) {
        kprof_monitor_warn("monstartup has been called before; ignoring this call");
        return;
    }
    if (high_pc <= low_pc || high_pc - low_pc > TEXT_BYTES_MAX) {
        kprof_monitor_warn("cannot profile from %#lx to %#lx", low_pc, high_pc);
        return;
    }
    monitor->low = low_pc - low_pc % BIN_BYTES;
    monitor->high = high_pc + high_pc % BIN_BYTES;
    monitor->bin_count = (monitor->high - monitor->low) / BIN_BYTES;
    monitor->arc_slots = choose_arc_slots(high_pc - low_pc);
    table_bytes = monitor->arc_slots * sizeof(struct kprof_arc);
    memory = calloc(1, KPROF_CACHE_LINE + table_bytes + monitor->bin_count * sizeof *monitor->bins);
    if (!memory) {
        kprof_monitor_warn("no memory for the profile");
        return;
    }
    monitor->memory = memory;
    memory += -(uintptr_t)memory % KPROF_CACHE_LINE;
    kprof_hook_init((void *)memory, (kprof_u32)monitor->arc_slots, monitor->low);
    kprof_arc_table_clear(kprof_hook.table);
    monitor->bins = (void *)(memory + table_bytes);
    moncontrol(1);
}

void moncontrol(int on)
{
    struct monitor *monitor = &kprof_monitor;

    if (!monitor->bins)
        return;
    KPROF_PUBLISH(&kprof_hook.gate, on ? KPROF_GATE_ARCS : KPROF_GATE_OFF);
    if (profil(monitor->bins, monitor->bin_count * sizeof *monitor->bins, monitor->low,
               on ? KPROF_SCALE_MAX : 0) != 0)
        kprof_monitor_warn("profil: %s; the profile will hold calls but no time", strerror(errno));
}
