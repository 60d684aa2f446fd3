/* kgmon: controls kernel profiling and saves the profile. */
#ifndef KGMON_H
#define KGMON_H

#include <kprof/control.h>
#include <kprof/measure.h>

#include "../profile/output.h"
#include "../profile/profile.h"

#define EACH_CPU (ALL_CPUS - 1)

struct options {
    unsigned start_mode, rate_hz, filter_count;
    bool halt, reset, write_gmon, write_dump, print_dump;
    const char *core, *system;
    char measures[KPROF_CHOICE_MAX + 1]; /* names, with commas between them */
    uint32_t cpu;
    struct kprof_range filters[KPROF_FILTERS_MAX];
};

static inline bool changes_state(const struct options *options)
{
    return options->start_mode || options->rate_hz || options->halt || options->reset;
}

static inline bool wants_dump(const struct options *options)
{
    return options->write_gmon || options->write_dump || options->print_dump;
}

/* options.c. The first two exit for wrong usage, and the first for --help and --version. */
struct options parse_options(int argc, char **argv);
void insist(bool holds, const char *problem);
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...); /* returns false */

/* The system's duty: hands the request to the kernel's kprof_control and returns its result. */
int kprof_call(struct kprof_request *request);

/* kernel.c. These print their own errors. */
bool kernel_command(enum kprof_op op, unsigned value, const char *purpose);
bool kernel_status(struct kprof_status *status, bool with_losses);
bool kernel_set_filters(const struct kprof_range *ranges, unsigned count);
bool kernel_choose_measures(const char *names);
uint8_t *kernel_dump(enum kprof_op op, size_t *length); /* *length may hold a guess, or 0 */

/* main.c, or host.c on the host. As output_open, but it returns null or the problem. */
const char *open_result(struct output *output, const char *path, unsigned mode);

/* save.c. Likewise. */
bool has_cpu(const struct options *options, const struct kprof_status *status);
bool save_as_asked(const struct options *options, const uint8_t *dump, size_t length,
                   bool was_reset);

/* status.c */
void print_status(const struct kprof_status *status, bool are_rings_searched);

#endif
