/* A fresh core for each case, a fake port, and the dump as the host's reader sees it. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "kern/counts/counts.h"
#include "kern/events/events.h"
#include "kern/events/ring.h"
#include "userland/profile/profile.h"

#define TEST(name)                                                 \
    static void name(void **state);                                \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_case(__FILE__, #name, name);                      \
    }                                                              \
    static void name(__attribute__((unused)) void **state)

#define assert_ok(result) assert_int_equal(result, 0)

/* All below 4 GiB, so that the 32-bit keys can hold them. */
#define TEXT ((uintfptr_t)0x50000000)
#define TEXT_BYTES 0x10000u
#define MODULE (TEXT + 0x100000)
#define MODULE_BYTES 0x1000u
#define GIB ((uintfptr_t)1 << 30)
#define BOTH (KPROF_SAMPLES | KPROF_ARCS)

void register_case(const char *file, const char *name, CMUnitTestFunction function);
int fixture_set_up(void **state);

/* Change it before begin, which calls kprof_init and kprof_start. */
extern struct kprof_config config;
void begin(unsigned mode);
int always_quiet(void);

/* What a hook does. Both arguments are return addresses. */
void call(uintfptr_t site, uintfptr_t callee);
void call_times(unsigned times, uintfptr_t site, uintfptr_t callee);

/* The name serves as the build ID too. */
int add_module(const char *name, uintfptr_t start);

typedef VECTOR(uint8_t) byte_vector;
extern byte_vector dumped;
extern struct profile profile;
int append_bytes(void *vector, const void *bytes, kprof_size length);

/* Fills `profile`, from a heap copy of exactly that length so that ASan sees any overrun. */
enum read_result read_bytes(const uint8_t *bytes, size_t length);

/* Fills `dumped` and `profile`, and insists that the dump is complete. */
void read_back(void);
struct kprof_status status_now(void);

/* Sums over `profile`. Sites and callees are given as they were to call. */
uint32_t image_named(const char *name);
uint64_t ticks_in(uint32_t image, uint64_t pc);
uint64_t ticks_at(uint64_t pc);
uint64_t calls_at(uint64_t site, uint64_t callee);
uint64_t calls_from(enum kprof_origin origin, uint64_t callee);
uint64_t counted(enum kprof_counter id);
uint64_t exact_ticks(void);
uint64_t coarse_ticks(void);
uint64_t all_calls(void);

/* A number below limit. The same seed gives the same numbers on every host. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

#endif
