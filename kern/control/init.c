/* kprof_init: checks the configuration and sets the arena up. */
#include "../arena/images.h"
#include "../arena/layout.h"
#include "../arena/markers.h"
#include "../arena/series.h"
#include "../counts/counts.h"
#include "../events/timeline.h"
#include "../gcov/gcov.h"
#include "../measures/measures.h"
#include "../process/process.h"
#include "control.h"

#define USES_USER_RANGE (KPROF_WITH_ARCS || KPROF_HAS_PROCESSES)

static int check_features(const struct kprof_config *config)
{
    if (!KPROF_WITH_STACKS && config->stack_slots)
        return kprof_blame(KPROF_ENOTSUP, "stack_slots needs KPROF_WITH_STACKS");
    if (!KPROF_WITH_CLOCK && config->set_clock)
        return kprof_blame(KPROF_ENOTSUP, "set_clock needs KPROF_WITH_CLOCK");
    if (!KPROF_WITH_MODULES && config->image_slots > 1)
        return kprof_blame(KPROF_ENOTSUP, "image_slots needs KPROF_WITH_MODULES");
    if (!KPROF_WITH_CPUS && config->cpus > 1)
        return kprof_blame(KPROF_ENOTSUP, "cpus needs KPROF_WITH_CPUS");
    return 0;
}

static int check_config(const struct kprof_config *config)
{
    if (!config || !config->arena)
        return kprof_blame(KPROF_EINVAL, config ? "arena is null" : "config is null");
    if ((uintfptr_t)config->arena % 8 != 0)
        return KPROF_EALIGN;
    if (config->arena_bytes < sizeof(struct kprof_arena))
        return KPROF_ESMALL;
    if ((KPROF_WITH_CLOCK || KPROF_WITH_PROFIL) && config->rate_hz > KPROF_MAX_RATE_HZ)
        return kprof_blame(KPROF_ECLOCK, "rate_hz must be at most 100000");
    if (USES_USER_RANGE && config->user_start > config->user_end)
        return kprof_blame(KPROF_EINVAL, "user_start must be at most user_end");
    if (KPROF_HAS_COUNTER && config->cycles_count_down && !config->cycles_max)
        return kprof_blame(KPROF_EINVAL, "cycles_count_down needs cycles_max");
    if (KPROF_WITH_ARCS && (config->cpu_slot != 0) != KPROF_HAS_CPU_SLOT)
        return KPROF_ESLOT;
    return check_features(config);
}

static const char *image_fault(const struct kprof_image *kernel)
{
    if (kernel->build_id_bytes > KPROF_BUILD_ID_MAX)
        return "build_id_bytes must be at most " KPROF_STRING(KPROF_BUILD_ID_MAX);
    if (kernel->build_id_bytes && !kernel->build_id)
        return "build_id is null, but build_id_bytes is not 0";
    return "name must have 1 to " KPROF_STRING(KPROF_NAME_MAX) " bytes";
}

static int build_arena(struct kprof_arena *arena, const struct kprof_config *config)
{
    struct kprof_image kernel;
    int error;

    kernel.name = config->name ? config->name : "kernel";
    kernel.text_start = config->text_start;
    kernel.text_end = config->text_end;
    kernel.load_bias = config->load_bias;
    kernel.build_id = config->build_id;
    kernel.build_id_bytes = config->build_id_bytes;
    kernel.elsewhere = 0;

    kprof_zero(arena, sizeof *arena);
    arena->layout = KPROF_ARENA_LAYOUT;
    arena->machine = KPROF_MACHINE;
    arena->word_bytes = KPROF_WIDE ? 8 : 4;
    arena->big_endian = KPROF_BIG_ENDIAN;
    arena->sample_bytes = sizeof(struct kprof_sample_slot);
    arena->sample_span = KPROF_SAMPLE_BYTES;
    arena->sample_origin = (uintfptr_t)(config->text_start - 0x80000000u);
    if (KPROF_WIDE + KPROF_WITH_ARCS + KPROF_WITH_MODULES > 0)
        arena->lowest_text = arena->highest_text = config->text_start;
    if (USES_USER_RANGE) {
        arena->user_start = config->user_start;
        arena->user_end = config->user_end;
    }
    arena->clock_flags =
        KPROF_RUN_KNOWN | (config->clock_is_independent ? KPROF_RUN_INDEPENDENT : 0);
    if (KPROF_WITH_CPUS && (config->cpus > 1 || config->current_cpu))
        arena->cpu_flags = KPROF_RUN_CPUS_APART;

    error = kprof_image_check(arena, &kernel);
    if (KPROF_EXPLAINS && error == KPROF_EINVAL)
        kprof_blame(error, image_fault(&kernel));
    if (!error)
        error = kprof_markers_init(arena, config);
    if (!error)
        error = kprof_lay_out(arena, config);
    if (error)
        return error;
    kprof_zero(arena + 1, arena->bytes - sizeof *arena);
    kprof_image_install(arena, 0, &kernel);
    kprof_processes_reset(arena);
    return 0;
}

static inline void connect_hooks(struct kprof_arena *arena, const struct kprof_config *config)
{
    kprof_hook_init(kprof_arc_table_at(arena, 0)->arcs, arena->arc_slots, config->text_start);
    kprof_arcs_reset(arena, 1);
    for (unsigned cpu = 0; config->cpu_slot && cpu < arena->cpus.count; cpu++)
        *config->cpu_slot(cpu) = (uintfptr_t)kprof_arc_table_at(arena, cpu)->arcs;
}

static void keep_callbacks(const struct kprof_config *config)
{
    if (KPROF_WITH_CPUS)
        kprof_core.current_cpu = config->current_cpu;
    kprof_core.quiesce = config->quiesce;
    if (KPROF_WITH_CLOCK) {
        kprof_core.set_clock = config->set_clock;
        kprof_core.wanted_hz =
            config->set_clock && !config->rate_hz ? KPROF_DEFAULT_RATE_HZ : config->rate_hz;
    }
    if (KPROF_WITH_CONTROL || KPROF_WITH_PROFIL) {
        kprof_core.copy_in = config->copy_in;
        kprof_core.copy_out = config->copy_out;
    }
    if (KPROF_WITH_STACKS) {
        kprof_core.peek_user = config->peek_user;
        kprof_core.read_trap_frame = config->read_trap_frame;
    }
#if KPROF_WITH_STACKS && !KPROF_SMALL_STACKS
    kprof_core.stubs_start = config->user    ? config->user
                             : config->btrap ? config->btrap
                                             : config->bintr;
    kprof_core.stubs_bytes = kprof_core.stubs_start ? config->eintr - kprof_core.stubs_start : 0;
#endif
#if KPROF_ASKS_FOR_THREAD
    kprof_core.current_thread = config->current_thread;
    kprof_core.stack_end = config->stack_end;
#endif
    kprof_note_hook_fields(config);
}

#if !KPROF_WITH_SCALARS
KPROF_INLINE
#endif
int kprof_init_for(const struct kprof_config *config, uintfptr_t caller)
{
    struct kprof_arena *arena;
    int error;

    if (kprof_core.arena)
        return KPROF_EINITED;
    kprof_blame(0, 0);
    error = check_config(config);
    if (!error)
        error = build_arena(config->arena, config);
    if (error == KPROF_ESMALL)
        kprof_find_size_needed(config);
    if (kprof_note_failure(error))
        return error;
    arena = config->arena;
    kprof_sum_code(arena, config, caller);
    if (KPROF_WITH_ARCS)
        connect_hooks(arena, config);
    kprof_series_init(arena);
    kprof_cycles_init(arena, config);
    kprof_events_init(arena, config);
    kprof_measures_init(config);
    kprof_coverage_init(config);
    kprof_values_resume(arena, 1);
    kprof_patch_init(config);
    keep_callbacks(config);
    arena->rate_hz = KPROF_WITH_CLOCK ? kprof_core.wanted_hz : config->rate_hz;

    arena->magic[0] = KPROF_ARENA_MAGIC_0;
    arena->magic[1] = KPROF_ARENA_MAGIC_1;
    KPROF_PUBLISH(&kprof_core.arena, arena);
    return 0;
}

int kprof_init(const struct kprof_config *config)
{
    return kprof_init_for(config, KPROF_CODE_ADDRESS(__builtin_return_address(0)));
}
