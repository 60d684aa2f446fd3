#include "billing.h"

extern char __executable_start[], etext[];

struct kprof_measure bytes = KPROF_MEASURE("bytes", "bytes", "port", 0);
struct kprof_measure waits =
    KPROF_MEASURE("waits", "cycles", "queue", KPROF_MEASURE_CYCLES | KPROF_MEASURE_OBJECTS);
struct kprof_measure misses = KPROF_MEASURE("misses", "misses", 0, KPROF_MEASURE_SAMPLED);

void prepare(void)
{
    configure_events();
    config.text_start = (uintfptr_t)__executable_start;
    config.text_end = (uintfptr_t)etext;
    config.stack_slots = 64;
}

void begin_measures(const char *names)
{
    assert_ok(kprof_init(&config));
    assert_ok(kprof_measure_declare(&bytes));
    assert_ok(kprof_measure_declare(&waits));
    assert_ok(kprof_measure_declare(&misses));
    assert_ok(kprof_choose_measures(names));
    assert_ok(kprof_start(KPROF_MEASURES));
}

struct sample billed(const char *name, uint64_t key)
{
    struct sample sum = {0};

    EACH (sample, profile.samples) {
        if (sample->measure == find_measure(&profile, name) &&
            (key == ANY_KEY || sample->key == key)) {
            sum.amount += sample->amount;
            add_bills(&sum.bills, sample->bills);
        }
    }
    return sum;
}
