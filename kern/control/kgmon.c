/* kgmon, for a shell inside the kernel. It needs no libc. */
#include "../stream/text.h"
#include "control.h"

#if KPROF_WITH_KGMON

#define WRONG_USAGE 2
#define STARTS (KPROF_SAMPLES | KPROF_TIMING | KPROF_TRACE)

static const char kgmon_usage[] = "usage: kgmon [-b [-g] | -B | -t [-o] | -h] [-e NAME,...] [-Cr]\n"
                                  "  -b  start sampling and counting calls; -g: with call stacks\n"
                                  "  -B  start high-resolution timing\n"
                                  "  -t  start a trace; -o: overwrite the oldest events\n"
                                  "  -e  start these measures\n"
                                  "  -h  halt\n"
                                  "  -C  print the dump, for kprof to find in a terminal's log\n"
                                  "  -r  reset the counts, after printing\n";

struct kgmon_options {
    unsigned mode;
    int halts, resets, prints;
    const char *measures;
};

static int take_flag(struct kgmon_options *options, char letter)
{
    unsigned arcs = KPROF_WITH_ARCS ? KPROF_ARCS : 0;
    unsigned mode = letter == 'b'   ? KPROF_SAMPLES | arcs
                    : letter == 'B' ? KPROF_TIMING | arcs
                    : letter == 'g' ? KPROF_STACKS
                    : letter == 't' ? KPROF_TRACE
                    : letter == 'o' ? KPROF_OVERWRITE
                                    : 0;

    options->mode |= mode;
    options->halts |= letter == 'h';
    options->resets |= letter == 'r';
    options->prints |= letter == 'C';
    return mode || letter == 'h' || letter == 'r' || letter == 'C';
}

/* As on BSD, -B outranks -b. Measures always have stacks. */
static int settle_mode(struct kgmon_options *options)
{
    unsigned mode = options->mode & ~(options->mode & KPROF_TIMING ? KPROF_SAMPLES : 0);

    if (options->measures)
        mode = KPROF_MEASURES | (mode & ~(mode & KPROF_SAMPLES ? 0 : KPROF_STACKS));
    options->mode = options->halts ? 0 : mode;
    return (mode & KPROF_SAMPLES || !(mode & KPROF_STACKS)) &&
           (mode & KPROF_TRACE ? (mode & STARTS) == KPROF_TRACE : !(mode & KPROF_OVERWRITE));
}

static int parse_kgmon(struct kgmon_options *options, int argc, char *const argv[])
{
    for (int index = 1; index < argc; index++) {
        const char *letter = argv[index];

        if (*letter++ != '-' || !*letter)
            return 0;
        for (; *letter && *letter != 'e'; letter++)
            if (!take_flag(options, *letter))
                return 0;
        if (!*letter++)
            continue;
        if (options->measures || (!*letter && ++index == argc))
            return 0;
        options->measures = *letter ? letter : argv[index];
    }
    return settle_mode(options);
}

/* Prints and resets in one step, so that no count is lost between them. */
static KPROF_NOINLINE int print_and_reset(kprof_put_fn *put)
{
    struct kprof_text text;
    int error;

    kprof_text_open(&text, put);
    error = kprof_dump_and_reset(kprof_text_write, &text);
    if (!error)
        kprof_text_close(&text);
    return error;
}

/* Dump, reset, then the new state. *step says what failed. */
static int obey_kgmon(const struct kgmon_options *options, kprof_put_fn *put, const char **step)
{
    int error = 0, is_at_once;

    *step = "halt";
    if (options->halts && (error = kprof_stop()))
        return error;
    is_at_once = options->prints && options->resets && KPROF_PEEK(&kprof_core.arena->mode);
    *step = "print the dump";
    if (options->prints && (error = is_at_once ? print_and_reset(put) : kprof_print(put)))
        return error;
    *step = "reset";
    if (options->resets && !is_at_once && (error = kprof_reset()))
        return error;
    *step = "start profiling";
    if (options->mode & KPROF_MEASURES && (error = kprof_choose_measures(options->measures)))
        return error;
    return options->mode ? kprof_start(options->mode) : 0;
}

static void put_figure(kprof_put_fn *put, const char *before, kprof_u64 number, const char *after)
{
    kprof_put_text(put, before);
    kprof_put_number(put, number);
    kprof_put_text(put, after);
}

static void put_table_use(kprof_put_fn *put, const char *name, kprof_u64 count, kprof_u32 used,
                          kprof_u32 slots)
{
    put_figure(put, name, count, "; ");
    put_figure(put, "", used, " of ");
    put_figure(put, "", slots, " slots used\n");
}

static const char *kgmon_state(const struct kprof_status *status)
{
    if (status->mode & KPROF_TIMING)
        return "running (high resolution)";
    if (status->mode & KPROF_TRACE)
        return status->mode & KPROF_OVERWRITE ? "running (tracing, overwriting)"
                                              : "running (tracing)";
    return status->mode ? "running" : status->frozen_mode ? "frozen" : "off";
}

/* The words for each kind of loss would take 2 KiB, and the report has them. */
static KPROF_NOINLINE int put_kgmon_status(kprof_put_fn *put)
{
    struct kprof_status status;
    int error = kprof_get_status(&status);
    kprof_u64 ticks, losses;

    if (error)
        return error;
    ticks = status.exact_ticks + status.coarse_ticks;
    losses = status.coarse_ticks + status.cut_ticks + status.merged_ticks + status.outside_events;
    for (unsigned id = 0; id < KPROF_COUNTERS; id++) {
        ticks += id <= KPROF_TICKS_OUTSIDE ? status.counters[id] : 0;
        losses += id > KPROF_TICKS_IDLE && id != KPROF_EVENTS_OVERWRITTEN ? status.counters[id] : 0;
    }
    kprof_put_text(put, "kgmon: kernel profiling is ");
    kprof_put_text(put, kgmon_state(&status));
    kprof_put_text(put, ".\n");
    put_table_use(put, status.is_timed ? "  cycles: " : "  samples: ", ticks,
                  status.sample_slots_used, status.sample_slots);
    if (KPROF_WITH_ARCS)
        put_table_use(put, "  calls: ", status.calls, status.arc_slots_used, status.arc_slots);
    if (KPROF_WITH_STACKS && (status.mode & KPROF_STACKS || status.stack_ticks))
        put_table_use(put, "  stacks: ", status.stack_ticks, status.stack_slots_used,
                      status.stack_slots);
    if (KPROF_WITH_MEASURES && (status.mode & KPROF_MEASURES || status.bills))
        put_table_use(put, "  bills: ", status.bills, status.bill_slots_used, status.bill_slots);
    if (KPROF_WITH_TRACE && (status.mode & KPROF_TRACE || status.events)) {
        put_figure(put, "  events: ", status.events, "; ");
        put_figure(put, "", status.ring_slots, " slots for each CPU\n");
    }
    if (losses)
        put_figure(put, "  lost: ", losses,
                   " counts, wholly or in part; the report on kgmon -C says which\n");
    return 0;
}

int kprof_kgmon(int argc, char *const argv[], kprof_put_fn *put)
{
    struct kgmon_options options;
    const char *step;
    int error;

    kprof_zero(&options, sizeof options);
    if (!put || (argc > 1 && !argv) || !parse_kgmon(&options, argc, argv)) {
        kprof_put_text(put, kgmon_usage);
        return WRONG_USAGE;
    }
    if (!KPROF_ACQUIRE(&kprof_core.arena))
        return kprof_explain(put) != 0;
    if (!(error = obey_kgmon(&options, put, &step))) {
        step = "read the status";
        error = put_kgmon_status(put);
    }
    if (!error)
        return 0;
    kprof_put_text(put, "kgmon: cannot ");
    kprof_put_text(put, step);
    kprof_put_text(put, ": ");
    kprof_put_text(put, kprof_strerror(error));
    kprof_put_text(put, "\n");
    return 1;
}

#endif
