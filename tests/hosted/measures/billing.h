/* Three declared measures, and what a profile that was read back bills to any. */
#ifndef TEST_BILLING_H
#define TEST_BILLING_H

#include "../events.h"

#define ANY_KEY UINT64_MAX

extern struct kprof_measure bytes, waits, misses;

void prepare(void);
void begin_measures(const char *names);
struct sample billed(const char *name, uint64_t key);

#define assert_billed(name, key, times, sum, greatest)           \
    do {                                                         \
        assert_int_equal(billed(name, key).bills.count, times);  \
        assert_int_equal(billed(name, key).amount, sum);         \
        assert_int_equal(billed(name, key).bills.max, greatest); \
    } while (0)

#endif
