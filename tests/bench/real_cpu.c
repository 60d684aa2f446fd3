/*
 * Runs the real hooks on this machine's CPU:  real_cpu ROUNDS CALLS
 *
 * In each round and mode it calls each shape without hooks and with them, by turns. It prints the
 * cycles that the former took, and leaves the profile of the latter in the file MODE.ROUND.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "kprof/kprof.h"
#include "real_shapes.h"

#define TURNS 2
#define HUGE_PAGE_BYTES (2ul << 20)

extern char __executable_start[], etext[];
struct line *lines;

static void check(int is_well, const char *step)
{
    if (!is_well) {
        fprintf(stderr, "real_cpu: %s failed\n", step);
        exit(1);
    }
}

/* Not kprof's own reader, which is under test. */
static uint64_t read_counter(void)
{
    uint32_t low, high;

    __asm__ volatile("mfence; lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

static double nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Sattolo's shuffle, which leaves a single cycle. */
static void link_lines(void)
{
    lines = aligned_alloc(HUGE_PAGE_BYTES, LINES * sizeof *lines);
    check(lines != NULL, "allocating the lines");
    /* If this is refused, a miss only takes longer. */
    madvise(lines, LINES * sizeof *lines, MADV_HUGEPAGE);
    for (size_t index = 0; index < LINES; index++)
        lines[index].next = &lines[index];
    for (size_t index = LINES - 1; index > 0; index--) {
        struct line *other = &lines[(size_t)random() % index], *next = other->next;

        other->next = lines[index].next;
        lines[index].next = next;
    }
}

static int save(void *file, const void *bytes, kprof_size length)
{
    return fwrite(bytes, 1, length, file) != length;
}

static void run_round(const char *name, unsigned mode, long round, unsigned calls)
{
    static uint64_t state;
    char path[32];
    FILE *file;

    snprintf(path, sizeof path, "%s.%ld", name, round);
    check(kprof_reset() == 0 && kprof_start(mode) == 0, "starting");
    for (unsigned shape = 0; plain_shapes[shape].name; shape++) {
        uint64_t cycles = 0;

        state = plain_repeat(&plain_shapes[shape], state, calls); /* warms the page tables */
        for (unsigned turn = 0; turn < TURNS; turn++) {
            uint64_t start = read_counter();

            state = plain_repeat(&plain_shapes[shape], state, calls / TURNS);
            cycles += read_counter() - start;
            state = hooked_repeat(&hooked_shapes[shape], state, calls / TURNS);
        }
        printf("%s %s %llu\n", path, plain_shapes[shape].name, (unsigned long long)cycles);
    }
    file = fopen(path, "wb");
    check(kprof_stop() == 0 && file && kprof_dump(save, file) == 0 && fclose(file) == 0, path);
}

int main(int count, char **arguments)
{
    static kprof_u64 arena[1 << 16];
    /* At this rate, the nanoseconds in kprof's reports are cycles. */
    const struct kprof_config config = {.arena = arena,
                                        .arena_bytes = sizeof arena,
                                        .text_start = (uintfptr_t)__executable_start,
                                        .text_end = (uintfptr_t)etext,
                                        .empty_function = hooked_nothing,
                                        .cycles_hz = 1000000000};
    double began = nanoseconds();
    uint64_t first = read_counter();

    check(count == 3 && kprof_init(&config) == 0, "setting up");
    link_lines();
    printf("%f\n", (double)(read_counter() - first) / (nanoseconds() - began));
    for (long round = 0; round < atol(arguments[1]); round++) {
        run_round("trace", KPROF_TRACE, round, (unsigned)atol(arguments[2]));
        run_round("timing", KPROF_TIMING | KPROF_ARCS, round, (unsigned)atol(arguments[2]));
    }
    return 0;
}
