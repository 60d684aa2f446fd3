/*
 * Sets the reference kernel's own kprof aside, so that a test can configure one of its own and use
 * the real hooks on it. For one CPU, with BOOTARGS=patch=0 and profiling off.
 */
#include "../../kern/counts/counts.h"
#include "../../kern/events/ring.h"
#include "../../kern/events/timeline.h"
#include "exact_interrupt.h"
#include "kernel.h"
#include "known.h"

/* A whole function without hooks. */
#define PLAIN KPROF_UNTRACED KEPT

struct core_state {
    struct kprof_core core;
    uintptr_t cpu_slot;
#if KPROF_HAS_EVENTS
    struct kprof_events events;
#endif
    struct kprof_hook hook;
};

static const struct core_state state_at_boot;

/* The kernel's memcpy has hooks. */
PLAIN void copy_words(void *to, const void *from, size_t bytes)
{
    typedef uint32_t __attribute__((may_alias)) any_word;

    for (size_t index = 0; index < bytes / 4; index++)
        ((volatile any_word *)to)[index] = ((const any_word *)from)[index];
}

PLAIN void save_core(struct core_state *state)
{
    copy_words(&state->core, &kprof_core, sizeof kprof_core);
    state->cpu_slot = cpus[0].kprof_slot;
#if KPROF_HAS_EVENTS
    copy_words(&state->events, &kprof_events, sizeof kprof_events);
#endif
    copy_words(&state->hook, &kprof_hook, sizeof kprof_hook);
}

PLAIN void load_core(const struct core_state *state)
{
    copy_words(&kprof_core, &state->core, sizeof kprof_core);
    cpus[0].kprof_slot = state->cpu_slot;
#if KPROF_HAS_EVENTS
    copy_words(&kprof_events, &state->events, sizeof kprof_events);
#endif
    copy_words(&kprof_hook, &state->hook, sizeof kprof_hook);
}

PLAIN void must(int error)
{
    if (error) {
        kprof_freeze();
        panic("%s, at %lx", kprof_strerror(error), (unsigned long)__builtin_return_address(0));
    }
}

PLAIN uintfptr_t *first_cpu_slot(unsigned cpu)
{
    return &cpus[cpu].kprof_slot;
}

KEPT void only_hooks(void)
{
}

/* Adds what every test needs to the configuration. */
PLAIN void init_private_core(struct kprof_config *config)
{
    if (!config->text_start) {
        config->text_start = (uintfptr_t)text_start;
        config->text_end = (uintfptr_t)text_end;
    }
    if (!config->cpu_slot)
        config->cpu_slot = first_cpu_slot;
    config->empty_function = only_hooks;
    load_core(&state_at_boot);
    must(kprof_init(config));
}
