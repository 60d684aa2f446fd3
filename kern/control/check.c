/* kprof_check: tries each duty of the port, and says which are not done. */
#include "../../include/kprof/check.h"
#include "../arena/images.h"
#include "../clock/cycles.h"
#include "../counts/counts.h"
#include "../divide.h"
#include "../stream/text.h"
#include "control.h"

#if KPROF_WITH_CHECK

#define CHECK_TICKS 100
#define CHECK_SECONDS 2
#define CHECK_POLLS (1u << 26) /* without a counter, in place of those seconds */
#define RATE_TOLERANCE 10      /* a tenth */
#define PROBE_FRAME_BYTES 512

struct checker {
    kprof_put_fn *put;
    unsigned problems;
    int skipped_rate;
    int wants_calls; /* or else a port with no hooks is one that only samples */

    uintfptr_t probe_start, probe_pc, probe_site;
    int has_frame;
    kprof_u64 probe_calls;
};

static void check_report(struct checker *checker, unsigned problem, const char *text)
{
    checker->problems |= problem;
    kprof_put_text(checker->put, "kprof: ");
    kprof_put_text(checker->put, text);
}

static int check_call(struct checker *checker, int error)
{
    if (error) {
        check_report(checker, KPROF_BAD_CONFIG, kprof_strerror(error));
        kprof_put_text(checker->put, "\n");
    }
    return !error;
}

/*
 * Called by the probe, a function compiled with the kernel's flags. If the probe keeps a frame
 * pointer, our frame has saved it, and it leads to the same return address that the probe passed.
 */
static KPROF_UNTRACED KPROF_NOINLINE void inspect_probe(void *context, void *return_address)
{
    struct checker *checker = context;

    checker->probe_pc = KPROF_CODE_ADDRESS(__builtin_return_address(0));
    checker->probe_site = KPROF_CODE_ADDRESS(return_address);
    if (KPROF_WITH_STACKS && !KPROF_RETURN_IN_NEXT_FRAME && !KPROF_UNWIND_BYTES) {
        const volatile uintfptr_t *own = __builtin_frame_address(0);
        uintfptr_t next = own[KPROF_FRAME_RECORD];

        checker->has_frame =
            next - (uintfptr_t)own < PROBE_FRAME_BYTES && next % sizeof next == 0 &&
            ((const volatile uintfptr_t *)next)[KPROF_FRAME_RECORD + 1] == checker->probe_site;
    } else {
        checker->has_frame = 1;
    }
}

#if KPROF_WITH_ARCS
static void find_probe_arc(void *context, struct kprof_entry *entry, const struct kprof_live *live)
{
    struct checker *checker = context;

    if (live->site == checker->probe_site - 1) {
        checker->probe_calls += entry->count;
    } else if (entry->count && live->pc >= checker->probe_start && live->pc < checker->probe_pc) {
        /* The hook ran, but looked for its caller in a frame that is not there. */
        checker->probe_calls += entry->count;
        checker->has_frame = 0;
    }
}
#endif

static void check_code(struct checker *checker, kprof_probe_fn *probe, uintfptr_t caller)
{
    struct kprof_arena *arena = kprof_core.arena;
    kprof_u32 offset;

    __asm__ volatile("" : "+r"(probe));
    checker->probe_start = KPROF_CODE_ADDRESS(probe);
    probe(inspect_probe, checker);
    if (kprof_locate(arena, caller - 1, &offset) == KPROF_NO_IMAGE ||
        kprof_locate(arena, checker->probe_pc, &offset) == KPROF_NO_IMAGE ||
        kprof_locate(arena, checker->probe_site, &offset) == KPROF_NO_IMAGE) {
        check_report(checker, KPROF_BAD_TEXT,
                     "the text range misses this code; make text_start and text_end span it all\n");
    }
#if KPROF_WITH_ARCS
    for (unsigned table = 0; table < arena->arc_tables.count; table++)
        kprof_arcs_walk(arena, table, find_probe_arc, checker);
    if (checker->probe_calls > 1)
        check_report(checker, KPROF_BAD_HOOKS,
                     "calls are counted twice; use -pg or -finstrument-functions, not both\n");
    if (checker->probe_calls == 0 && checker->wants_calls && !(checker->problems & KPROF_BAD_TEXT))
        check_report(checker, KPROF_BAD_HOOKS,
                     "no call was counted: the hooks are not compiled in; add -pg, and use one "
                     "compiler for kprof and the kernel\n");
#endif
    if (!checker->has_frame)
        check_report(checker, KPROF_BAD_FRAMES,
                     "there are no frame pointers; compile with -fno-omit-frame-pointer\n");
    if (KPROF_UNWIND_BYTES && !kprof_can_unwind())
        check_report(
            checker, KPROF_BAD_FRAMES,
            "the unwind table is empty; run `kprof unwind` on the ELF file after each link\n");
#if KPROF_WITH_STACKS && KPROF_HAS_PLAIN_HANDLERS
    if (!kprof_core.stack_end)
        check_report(checker, KPROF_BAD_FRAMES, "stacks need stack_end in the configuration\n");
#endif
}

/* More digits would be noise, if the clock is jittered. */
static kprof_u64 to_two_digits(kprof_u64 number)
{
    kprof_u64 unit = 1, rounded;

    for (rounded = number; rounded >= 100; unit *= 10) {
        kprof_u64 dividend = number + unit * 5;

        rounded = kprof_divide(&dividend, unit * 10);
    }
    return rounded * unit;
}

static void check_rate(struct checker *checker, kprof_u64 ticks, kprof_u64 cycles)
{
    kprof_u64 stated = KPROF_PEEK(&kprof_core.arena->rate_hz);
    kprof_u64 scaled = ticks * kprof_core.arena->cycles_hz + cycles / 2;
    kprof_u64 measured = kprof_divide(&scaled, cycles + !cycles);

    if ((measured > stated ? measured - stated : stated - measured) * RATE_TOLERANCE <= stated)
        return;
    check_report(checker, KPROF_BAD_RATE, "rate_hz is ");
    kprof_put_number(checker->put, stated);
    kprof_put_text(checker->put, ", but the clock ticks at about ");
    kprof_put_number(checker->put, to_two_digits(measured));
    kprof_put_text(checker->put, measured > stated && !kprof_core.current_cpu
                                     ? " Hz; with several CPUs, give current_cpu\n"
                                     : " Hz\n");
}

/* Times from one tick to another, for the CPU that this runs on. */
static void check_clock(struct checker *checker)
{
    int has_counter = kprof_core.arena->cycles_hz && kprof_has_cycles();
    kprof_u64 start = has_counter ? kprof_cycles() : 0, first = 0, last = 0, now = start;
    kprof_u32 first_ticks = 0, ticks = 0, seen, polls = 0;

    KPROF_POKE(&kprof_core.check_cpu, kprof_core.current_cpu ? kprof_core.current_cpu() : 0);
    KPROF_POKE(&kprof_core.check_ticks, 0);
    while (ticks - first_ticks < CHECK_TICKS &&
           (now != start ? now - start < CHECK_SECONDS * kprof_core.arena->cycles_hz
                         : (has_counter || !ticks) && polls++ < CHECK_POLLS)) {
        seen = KPROF_PEEK(&kprof_core.check_ticks);
        now = has_counter ? kprof_cycles() : start;
        if (seen == ticks)
            continue;
        if (ticks == 0) {
            first = now;
            first_ticks = seen;
        }
        ticks = seen;
        last = now;
    }
    if (ticks == 0)
        check_report(checker, KPROF_BAD_CLOCK,
                     "the clock is not ticking; call profclock from a timer, with interrupts on\n");
    else if (!kprof_core.arena->rate_hz)
        check_report(checker, KPROF_BAD_RATE, "rate_hz is 0, so seconds will be unknown\n");
    else if (has_counter && now == start)
        check_report(checker, KPROF_BAD_RATE, "the cycle counter stands still; start it first\n");
    else if (has_counter)
        check_rate(checker, ticks - first_ticks, last - first);
    else
        checker->skipped_rate = 1;
}

static int check_afresh(struct checker *checker, unsigned mode)
{
    return check_call(checker, kprof_stop()) && check_call(checker, kprof_reset()) &&
           (!mode || check_call(checker, kprof_start(mode)));
}

KPROF_NOINLINE unsigned kprof_check_with(kprof_put_fn *put, kprof_probe_fn *probe)
{
    struct checker checker;
    int error = kprof_explain(put);
    unsigned mode;

    if (error)
        return error == KPROF_EMARKERS ? KPROF_BAD_MARKERS : KPROF_BAD_CONFIG;
    kprof_zero(&checker, sizeof checker);
    checker.put = put;
    mode = KPROF_PEEK(&kprof_core.arena->mode);
    checker.wants_calls = kprof_core.expects_hooks || kprof_core.arena->modes_run & KPROF_ARCS;
    if (!check_afresh(&checker, KPROF_SAMPLES | (KPROF_WITH_ARCS ? KPROF_ARCS : 0)))
        return checker.problems;
    check_code(&checker, probe, KPROF_CODE_ADDRESS(__builtin_return_address(0)));
    check_clock(&checker);
    if (!check_afresh(&checker, mode) || checker.problems)
        return checker.problems;
    check_report(&checker, 0,
                 checker.skipped_rate ? "the port passed; to check its rate too, give cycles_hz\n"
                                      : "the port passed its check\n");
    if (KPROF_WITH_ARCS && checker.probe_calls == 0)
        check_report(&checker, 0, "it counts no calls: this code has no hooks, such as -pg adds\n");
    return 0;
}

#endif
