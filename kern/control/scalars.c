/* kprof_init for other languages: kprof keeps the struct, and takes each field by its name. */
#include "control.h"

#if KPROF_WITH_SCALARS

static struct kprof_config scalar_config;
static int has_bad_field;

#define CONFIG_FIELD(name)                                                              \
    {                                                                                   \
#name, __builtin_offsetof(struct kprof_config, name), sizeof scalar_config.name \
    }

static const struct config_field {
    const char *name;
    kprof_u16 offset, bytes;
} config_fields[] = {CONFIG_FIELD(name),
                     CONFIG_FIELD(load_bias),
                     CONFIG_FIELD(build_id),
                     CONFIG_FIELD(build_id_bytes),
                     CONFIG_FIELD(cpus),
                     CONFIG_FIELD(sample_slots),
                     CONFIG_FIELD(arc_slots),
                     CONFIG_FIELD(coarse_bins),
                     CONFIG_FIELD(image_slots),
                     CONFIG_FIELD(retired_slots),
                     CONFIG_FIELD(stack_slots),
                     CONFIG_FIELD(process_slots),
                     CONFIG_FIELD(program_slots),
                     CONFIG_FIELD(user),
                     CONFIG_FIELD(btrap),
                     CONFIG_FIELD(bintr),
                     CONFIG_FIELD(eintr),
                     CONFIG_FIELD(user_start),
                     CONFIG_FIELD(user_end),
                     CONFIG_FIELD(set_clock),
                     CONFIG_FIELD(current_cpu),
                     CONFIG_FIELD(cpu_slot),
                     CONFIG_FIELD(quiesce),
                     CONFIG_FIELD(copy_in),
                     CONFIG_FIELD(copy_out),
                     CONFIG_FIELD(peek_user),
                     CONFIG_FIELD(read_trap_frame),
                     CONFIG_FIELD(empty_function),
                     CONFIG_FIELD(cycles_hz),
                     CONFIG_FIELD(read_cycles),
                     CONFIG_FIELD(event_slots),
                     CONFIG_FIELD(label_slots),
                     CONFIG_FIELD(thread_slots),
                     CONFIG_FIELD(entry_sites.start),
                     CONFIG_FIELD(entry_sites.end),
                     CONFIG_FIELD(exit_sites.start),
                     CONFIG_FIELD(exit_sites.end),
                     CONFIG_FIELD(patch_text),
                     CONFIG_FIELD(gcov_info.start),
                     CONFIG_FIELD(gcov_info.end),
                     CONFIG_FIELD(gcov_counters.start),
                     CONFIG_FIELD(gcov_counters.end),
                     CONFIG_FIELD(value_slots),
                     CONFIG_FIELD(clock_is_independent),
                     CONFIG_FIELD(cycles_count_down),
                     CONFIG_FIELD(cycles_max),
                     CONFIG_FIELD(current_thread),
                     CONFIG_FIELD(stack_end),
                     CONFIG_FIELD(current_process),
                     CONFIG_FIELD(measure_slots),
                     CONFIG_FIELD(bill_slots),
                     CONFIG_FIELD(wait_slots),
                     CONFIG_FIELD(key_slots),
                     {0, 0, 0}};

static const struct config_field *config_field_named(const char *name)
{
    for (const struct config_field *field = config_fields; name && field->name; field++)
        for (unsigned at = 0; field->name[at] == name[at]; at++)
            if (!name[at])
                return field;
    return 0;
}

int kprof_configure(const char *field, kprof_u64 value)
{
    const struct config_field *found = config_field_named(field);
    volatile kprof_u8 *bytes = (volatile kprof_u8 *)&scalar_config; /* no call to memcpy */

    if (kprof_core.arena)
        return KPROF_EINITED;
    if (!found || (found->bytes < sizeof value && value >> 32)) {
        has_bad_field = 1;
        return KPROF_EINVAL;
    }
    for (unsigned byte = 0; byte < found->bytes; byte++, value >>= 8)
        bytes[found->offset + (KPROF_BIG_ENDIAN ? found->bytes - 1 - byte : byte)] =
            (kprof_u8)value;
    return 0;
}

int kprof_init_scalars(void *arena, kprof_size arena_bytes, uintfptr_t text_start,
                       uintfptr_t text_end, unsigned rate_hz)
{
    if (has_bad_field) {
        has_bad_field = 0;
        return kprof_note_failure(kprof_blame(
            KPROF_EINVAL, "kprof_configure was given an unknown field, or too large a value"));
    }
    scalar_config.arena = arena;
    scalar_config.arena_bytes = arena_bytes;
    scalar_config.text_start = text_start;
    scalar_config.text_end = text_end;
    scalar_config.rate_hz = rate_hz;
    return kprof_init_for(&scalar_config, KPROF_CODE_ADDRESS(__builtin_return_address(0)));
}

#endif
