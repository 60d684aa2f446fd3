/* A measure is a kind of weight that stacks have: time, say, or bytes allocated. */
#ifndef MEASURE_H
#define MEASURE_H

#include <kprof/format.h>
#include <stdbool.h>
#include <stdint.h>

#define NANOSECOND_HZ 1000000000u

enum measure_source {
    MEASURE_TIME,    /* the profiling clock's samples, or the timing hooks' self times */
    MEASURE_RUNNING, /* a trace's time on a CPU */
    MEASURE_BLOCKED, /* a trace's time switched out */
    MEASURE_DECLARED /* by the dump's writer */
};

struct measure {
    enum measure_source source;
    char name[KPROF_LABEL_MAX + 1]; /* unique in a profile; like the next two, any bytes */
    char unit[KPROF_LABEL_MAX + 1]; /* what its amounts count, in the plural */
    char key[KPROF_LABEL_MAX + 1];  /* what its keys are, such as "lock"; empty if it has none */
    bool is_sampled;                /* so its shares have error bounds; otherwise it is exact */
    uint32_t sample_hz;             /* 0 unless it is sampled at a known rate */
    bool is_by_function;            /* an address tells the function, not the instruction */
    bool is_billed;                 /* its samples have a count and a maximum, and it has buckets */
    bool has_object_keys;           /* they are run-time addresses, or stand for names */
    uint64_t key_bias;              /* such an address less this is a link address */
};

/* How many single amounts make up a sum, and the greatest of them. */
struct bills {
    uint64_t count, max;
};

struct measure sampled_time(uint32_t sample_hz);

/* Any source but the last. In nanoseconds, runs with different cycle rates can be summed. */
struct measure exact_time(enum measure_source source, bool knows_cycle_rate);

/* The amount that stands for one second, or 0 if there is none. */
uint32_t amount_per_second(const struct measure *measure);

/* Whether a dump may declare a measure of this name. */
bool is_free_measure_name(const char *name);

/* Null if their amounts can be summed; otherwise a message to free, which speaks of `later`. */
char *measure_mismatch(const struct measure *earlier, const struct measure *later);

static inline bool is_cpu_time(const struct measure *measure)
{
    return measure->source == MEASURE_TIME || measure->source == MEASURE_RUNNING;
}

static inline bool is_from_trace(const struct measure *measure)
{
    return measure->source == MEASURE_RUNNING || measure->source == MEASURE_BLOCKED;
}

#endif
