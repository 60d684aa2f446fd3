/* The steps, in their order on BSD: dump, reset, then the new state. Recording goes on meanwhile.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "kgmon.h"

/* What to leave the kernel recording if kgmon ends early, however that happens. */
static unsigned mode_to_resume;

static bool resume(void)
{
    unsigned mode = mode_to_resume;

    mode_to_resume = 0;
    return !mode || kernel_command(KPROF_OP_START, mode, "start profiling");
}

static void resume_at_exit(void)
{
    resume();
}

/* For a halt, or else until resume. */
static bool stop(const struct options *options, struct kprof_status *status)
{
    if (!kernel_command(KPROF_OP_STOP, 0, "control profiling"))
        return false;
    mode_to_resume |= options->halt ? 0 : status->mode;
    status->mode = 0;
    return true;
}

/* A rate, a trace's filters and the way of measuring time can change only while it is off. */
static bool must_pause(const struct options *options, unsigned mode)
{
    return mode && (options->rate_hz || options->start_mode & KPROF_TRACE ||
                    (options->start_mode && (options->start_mode ^ mode) & KPROF_TIMING));
}

static bool save_files(const struct options *options, enum kprof_op op, size_t *length)
{
    uint8_t *dump = kernel_dump(op, length);
    bool saved = dump && save_as_asked(options, dump, *length, op != KPROF_OP_DUMP);

    free(dump);
    return saved;
}

/* Counts that the kernel has handed over cannot go back, so a copy first proves the files. */
static bool save_and_reset_at_once(const struct options *options)
{
    struct options files = *options;
    size_t length = 0;

    files.print_dump = false;
    if (wants_dump(&files) && !save_files(&files, KPROF_OP_DUMP, &length))
        return false;
    return save_files(options, KPROF_OP_DUMP_AND_RESET, &length);
}

/* A step that fails ends the sequence, so a profile that was not saved is not reset. */
static bool save_and_reset(const struct options *options, struct kprof_status *status)
{
    size_t length = 0;

    if (status->mode && options->reset && wants_dump(options)) {
        /* Release 1.0 gives no modes_run, and cannot do both in one step. */
        if (status->modes_run && !must_pause(options, status->mode))
            return save_and_reset_at_once(options);
        if (!stop(options, status))
            return false;
    }
    if (wants_dump(options) && !save_files(options, KPROF_OP_DUMP, &length))
        return false;
    if (must_pause(options, status->mode) && !stop(options, status))
        return false;
    return !options->reset || kernel_command(KPROF_OP_RESET, 0, "reset");
}

static bool act(const struct options *options)
{
    struct kprof_status status = {0};

    /* A plain halt goes first, so that reading the state stays out of the profile. */
    if ((!options->halt || options->cpu < EACH_CPU) && !kernel_status(&status, false))
        return false;
    if (!has_cpu(options, &status) || (options->halt && !stop(options, &status)) ||
        !save_and_reset(options, &status))
        return false;
    if (options->rate_hz && !kernel_command(KPROF_OP_SET_RATE, options->rate_hz, "set the rate"))
        return false;
    if (options->measures[0] && !options->halt && !kernel_choose_measures(options->measures))
        return false;
    return !(options->start_mode & KPROF_TRACE) || options->halt ||
           kernel_set_filters(options->filters, options->filter_count);
}

/* If the new mode is refused, the old one goes on. */
static bool start(unsigned mode)
{
    if (!kernel_command(KPROF_OP_START, mode, "start profiling"))
        return false;
    mode_to_resume = 0;
    return true;
}

const char *open_result(struct output *output, const char *path, unsigned mode)
{
    return output_open(output, path, mode) ? NULL : strerror(errno);
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct kprof_status status;
    bool ok = true, are_rings_searched;

    insist(!options.core, "-M is for the kgmon on the host");
    atexit(resume_at_exit);
    if (changes_state(&options) || wants_dump(&options))
        ok = act(&options);
    if (!kernel_status(&status, true))
        return EXIT_FAILURE;
    are_rings_searched = !(status.mode & KPROF_TRACE);
    if (ok && options.start_mode && !options.halt) {
        ok = start(options.start_mode);
        status.mode = ok ? options.start_mode : status.mode;
        if (ok && status.mode & (KPROF_SAMPLES | KPROF_TIMING))
            status.is_timed = (status.mode & KPROF_TIMING) != 0;
    }
    if (mode_to_resume) {
        status.mode = mode_to_resume;
        if (!resume()) {
            status.mode = 0;
            ok = false;
        }
    }
    print_status(&status, are_rings_searched);
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
