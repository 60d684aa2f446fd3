/* Writes gmon.out, and says what it lacks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../profile/gmon_encode.h"
#include "../profile/output.h"
#include "monitor.h"
#include "port.h"
#include "sys/gmon.h"

/* A system that has none of these has no setuid programs either. */
#pragma weak getuid
#pragma weak geteuid
#pragma weak getgid
#pragma weak getegid

/* Its caller must not choose where it writes. */
static bool is_privileged(void)
{
    return (getuid && geteuid && getuid() != geteuid()) ||
           (getgid && getegid && getgid() != getegid());
}

static void put_profile(FILE *file, const struct monitor *monitor, uint32_t rate_hz)
{
    struct gmon_stream stream = {file, sizeof(void *), KPROF_BIG_ENDIAN};

    gmon_put_header(&stream);
    /* Counts at an unknown rate would be wrong seconds. */
    if (rate_hz) {
        gmon_put_histogram(&stream, monitor->low, monitor->high, (uint32_t)monitor->bin_count,
                           rate_hz);
        fwrite(monitor->bins, sizeof *monitor->bins, monitor->bin_count, file);
    }
    for (size_t slot = 0; slot < monitor->arc_slots; slot++) {
        const struct kprof_arc *arc = &kprof_hook.table[slot];
        uintfptr_t site, callee;

        /* Less one, because a call can be the last instruction of its function. */
        if (kprof_arc_decode(arc, monitor->low, &site, &callee))
            gmon_put_arc(&stream, site - 1, callee - 1, kprof_count_read(&arc->calls));
    }
}

static bool save_in_place(const char *path, const struct monitor *monitor, uint32_t rate_hz)
{
    FILE *file = fopen(path, "wb");
    bool whole;

    if (!file)
        return false;
    put_profile(file, monitor, rate_hz);
    whole = !ferror(file);
    return fclose(file) == 0 && whole;
}

static bool save_as(const char *path, const struct monitor *monitor, uint32_t rate_hz)
{
    struct output output;

    if (output_open(&output, path, 0666)) {
        put_profile(output.file, monitor, rate_hz);
        if (output_commit(&output))
            return true;
        /* newlib's own rename goes through link, which many systems lack and none lets replace. */
        if ((errno == EMLINK || errno == ENOSYS || errno == EEXIST) &&
            save_in_place(path, monitor, rate_hz))
            return true;
    }
    kprof_monitor_warn("cannot write %s: %s", path, strerror(errno));
    return false;
}

static void warn_of(unsigned long count, const char *what)
{
    if (count)
        kprof_monitor_warn("%lu %s", count, what);
}

static void warn_of_losses(const struct monitor *monitor, const struct kprof_profil_status *status)
{
    unsigned long saturated = 0;

    for (size_t bin = 0; bin < monitor->bin_count; bin++)
        saturated += monitor->bins[bin] == UINT16_MAX;
    warn_of(saturated, "histogram bins are saturated, so their time is too low; lower the rate");
    warn_of((unsigned long)kprof_count_read(&monitor->dropped_calls),
            "calls were dropped: the arc table was full; raise GMON_ARCS");
    warn_of((unsigned long)kprof_count_read(&monitor->outside_calls),
            "calls came from or went to code outside the profiled range");
    warn_of(status->outside_ticks, "samples fell outside the profiled range");
    warn_of(status->overflowed_ticks, "samples were dropped: the kernel's queue was full");
    warn_of(status->faults, "times the kernel could not write the histogram, and stopped sampling");
    if (status->rate_hz == 0)
        kprof_monitor_warn("the kernel gave no sampling rate, so the profile holds no time");
}

void _mcleanup(void)
{
    struct monitor *monitor = &kprof_monitor;
    struct kprof_profil_status status = {0};
    const char *prefix = is_privileged() ? NULL : getenv("GMON_OUT_PREFIX");
    char path[OUTPUT_PATH_MAX + 1]; /* one over, so that a cut name is refused as too long */

    if (!monitor->bins)
        return;
    moncontrol(0);
    kprof_sys_profil_query(&status);
    if (prefix)
        snprintf(path, sizeof path, "%s.%lu", prefix, (unsigned long)getpid());
    if (!prefix || !save_as(path, monitor, status.rate_hz))
        save_as("gmon.out", monitor, status.rate_hz);
    warn_of_losses(monitor, &status);
    monitor->bins = NULL;
}
