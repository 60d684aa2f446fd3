#include "profile.h"

const char coarse_explanation[] =
    "samples have no exact PC: a table was full; raise sample_slots or retired_slots";

void profile_free(struct profile *profile)
{
    EACH (image, profile->images)
        free(image->name);
    free(profile->images.items);
    free(profile->samples.items);
    free(profile->arcs.items);
    free(profile->counters.items);
    *profile = (struct profile){0};
}

uint64_t profile_counter(const struct profile *profile, uint32_t cpu, enum kprof_counter id)
{
    uint64_t sum = 0;

    EACH (counter, profile->counters)
        if (counter->id == id && is_on_cpu(counter->cpu, cpu))
            sum = add_counts(sum, counter->value);
    return sum;
}

const char *loss_explanation(enum kprof_counter id)
{
    switch (id) {
    case KPROF_TICKS_USER:
    case KPROF_TICKS_IDLE:
        return NULL;
    case KPROF_TICKS_OUTSIDE:
        return "samples fell outside the text range; check text_start and text_end";
    case KPROF_TICKS_MISSED:
        return "sampling periods were missed: the clock's interrupt was masked or late";
    case KPROF_TICKS_BAD_CPU:
        return "samples came from an unknown CPU; raise cpus in the configuration";
    case KPROF_CALLS_DROPPED:
        return "calls were dropped: a table was full; raise arc_slots or retired_slots";
    case KPROF_CALLS_OUTSIDE:
        return "calls went to code outside the text range; check text_start and text_end";
    default:
        return "events of a kind that this version does not know; use a newer one";
    }
}
