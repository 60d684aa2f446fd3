/*
 * Compiles only while the header keeps 1.0's constants, fields and functions. A struct may gain
 * fields at its end, unless programs pass it to the kernel without a length.
 */
#include "kprof.h"

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name " has changed")
#define SAME_TYPE(name, ...)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), __VA_ARGS__), \
                   #name " has changed")
#define SAME_SIZE(name) SAME_VALUE(sizeof(struct kprof_##name), sizeof(struct old_##name))
#define SAME_FIELD(name, field)                                                                \
    SAME_TYPE(((struct kprof_##name *)0)->field, __typeof__(((struct old_##name *)0)->field)); \
    SAME_VALUE(__builtin_offsetof(struct kprof_##name, field),                                 \
               __builtin_offsetof(struct old_##name, field))

SAME_TYPE(kprof_u8, __UINT8_TYPE__);
SAME_TYPE(kprof_u16, __UINT16_TYPE__);
SAME_TYPE(kprof_u32, __UINT32_TYPE__);
SAME_TYPE(kprof_u64, __UINT64_TYPE__);
SAME_TYPE(kprof_size, __SIZE_TYPE__);
SAME_TYPE(uintfptr_t, __UINTPTR_TYPE__);

SAME_VALUE(KPROF_EINVAL, -1);
SAME_VALUE(KPROF_EPERM, -2);
SAME_VALUE(KPROF_EFAULT, -3);
SAME_VALUE(KPROF_EBUSY, -4);
SAME_VALUE(KPROF_ENOINIT, -5);
SAME_VALUE(KPROF_EINITED, -6);
SAME_VALUE(KPROF_ESMALL, -7);
SAME_VALUE(KPROF_EALIGN, -8);
SAME_VALUE(KPROF_ERANGE, -9);
SAME_VALUE(KPROF_EMARKERS, -10);
SAME_VALUE(KPROF_EREACH, -11);
SAME_VALUE(KPROF_EOVERLAP, -12);
SAME_VALUE(KPROF_EFULL, -13);
SAME_VALUE(KPROF_ENOIMAGE, -14);
SAME_VALUE(KPROF_ERATE, -15);
SAME_VALUE(KPROF_ECLOCK, -16);
SAME_VALUE(KPROF_EWRITE, -17);
SAME_VALUE(KPROF_ESPACE, -18);
SAME_VALUE(KPROF_ENOTSUP, -19);
SAME_VALUE(KPROF_ESLOT, -20);
SAME_VALUE(KPROF_ENOEXIT, -21);
SAME_VALUE(KPROF_EMIXED, -22);
SAME_VALUE(KPROF_EHOOKED, -23);
SAME_VALUE(KPROF_EPATCH, -24);
SAME_VALUE(KPROF_OK, 0);
SAME_VALUE(KPROF_IN_KERNEL, 0);
SAME_VALUE(KPROF_IN_USER, 1);
SAME_VALUE(KPROF_IN_IDLE, 2);
SAME_VALUE(KPROF_OP_STATUS, 1);
SAME_VALUE(KPROF_OP_START, 2);
SAME_VALUE(KPROF_OP_STOP, 3);
SAME_VALUE(KPROF_OP_RESET, 4);
SAME_VALUE(KPROF_OP_SET_RATE, 5);
SAME_VALUE(KPROF_OP_DUMP, 6);
SAME_VALUE(KPROF_OP_SET_FILTERS, 7);
SAME_VALUE(KPROF_SYSCALL, 0);
SAME_VALUE(KPROF_TRAP, 1);
SAME_VALUE(KPROF_INTERRUPT, 2);
SAME_VALUE(KPROF_DEFAULT_RATE_HZ, 8000u);
SAME_VALUE(KPROF_MAX_RATE_HZ, 100000u);
SAME_VALUE(KPROF_FILTERS_MAX, 8);
SAME_VALUE(KPROF_BAD_CONFIG, 0x1u);
SAME_VALUE(KPROF_BAD_MARKERS, 0x2u);
SAME_VALUE(KPROF_BAD_TEXT, 0x4u);
SAME_VALUE(KPROF_BAD_CLOCK, 0x8u);
SAME_VALUE(KPROF_BAD_RATE, 0x10u);
SAME_VALUE(KPROF_BAD_HOOKS, 0x20u);
SAME_VALUE(KPROF_BAD_FRAMES, 0x40u);
SAME_VALUE(KPROF_PIT_HZ, 1193182u);
SAME_VALUE(KPROF_PROCESS_MAPS, 4);
SAME_VALUE(KPROF_SCALE_MAX, 0x10000u);
SAME_VALUE(KPROF_NAME_MAX, 47);
SAME_VALUE(KPROF_BUILD_ID_MAX, 32);
SAME_VALUE(KPROF_CPUS_MAX, 4096);
SAME_VALUE(KPROF_IMAGES_MAX, 4096);
SAME_VALUE(KPROF_SAMPLES, 0x1u);
SAME_VALUE(KPROF_ARCS, 0x2u);
SAME_VALUE(KPROF_STACKS, 0x4u);
SAME_VALUE(KPROF_TIMING, 0x8u);
SAME_VALUE(KPROF_TRACE, 0x10u);
SAME_VALUE(KPROF_OVERWRITE, 0x20u);
SAME_VALUE(KPROF_LABEL_MAX, 23);
SAME_VALUE(KPROF_TICKS_USER, 0);
SAME_VALUE(KPROF_TICKS_IDLE, 1);
SAME_VALUE(KPROF_TICKS_OUTSIDE, 2);
SAME_VALUE(KPROF_TICKS_MISSED, 3);
SAME_VALUE(KPROF_TICKS_BAD_CPU, 4);
SAME_VALUE(KPROF_CALLS_DROPPED, 5);
SAME_VALUE(KPROF_CALLS_OUTSIDE, 6);
SAME_VALUE(KPROF_STACKS_DROPPED, 7);
SAME_VALUE(KPROF_EVENTS_DROPPED, 8);
SAME_VALUE(KPROF_EVENTS_OVERWRITTEN, 9);
SAME_VALUE(KPROF_EVENTS_UNFINISHED, 10);
SAME_VALUE(KPROF_VALUES_DROPPED, 11);
SAME_VALUE(KPROF_DUMPS_UNLOCKED, 12);
_Static_assert(KPROF_COUNTERS >= 13, "counters are only added");
_Static_assert(sizeof KPROF_VERSION > 1, "the version is a string");

/* The defaults. */
SAME_VALUE(KPROF_WITH_ARCS, 1);
SAME_VALUE(KPROF_WITH_FENTRY, 1);
SAME_VALUE(KPROF_WITH_INSTRUMENT, 0);
SAME_VALUE(KPROF_WITH_CHECK, 0);
SAME_VALUE(KPROF_WITH_STACKS, 0);
SAME_VALUE(KPROF_WITH_CLOCK, 0);
SAME_VALUE(KPROF_WITH_MODULES, 0);
SAME_VALUE(KPROF_WITH_CONTROL, 0);
SAME_VALUE(KPROF_WITH_PROFIL, 0);
SAME_VALUE(KPROF_WITH_COVERAGE, 0);
SAME_VALUE(KPROF_WITH_VALUES, 0);
SAME_VALUE(KPROF_WITH_PATCHING, 0);
SAME_VALUE(KPROF_SAMPLE_BYTES, 1);
SAME_VALUE(KPROF_STACK_DEPTH, 64);
#ifdef __thumb__
SAME_VALUE(KPROF_WITH_CPUS, 0);
#else
SAME_VALUE(KPROF_WITH_CPUS, 1);
#endif

struct old_registers {
    uintfptr_t pc, sp;
    uintfptr_t fp;
    uintfptr_t link[2];
    uintfptr_t stack_start, stack_end;
    int is_user;
};
SAME_FIELD(registers, pc);
SAME_FIELD(registers, sp);
SAME_FIELD(registers, fp);
SAME_FIELD(registers, link);
SAME_FIELD(registers, stack_start);
SAME_FIELD(registers, stack_end);
SAME_FIELD(registers, is_user);

struct old_section {
    const void *start, *end;
};
SAME_FIELD(section, start);
SAME_FIELD(section, end);

struct old_config {
    void *arena;
    kprof_size arena_bytes;
    uintfptr_t text_start;
    uintfptr_t text_end;
    const char *name;
    uintfptr_t load_bias;
    const void *build_id;
    unsigned build_id_bytes;
    unsigned cpus;
    unsigned sample_slots;
    unsigned arc_slots;
    unsigned coarse_bins;
    unsigned image_slots;
    unsigned retired_slots;
    unsigned stack_slots;
    unsigned process_slots;
    unsigned program_slots;
    uintfptr_t user, btrap, bintr, eintr;
    uintfptr_t user_start, user_end;
    unsigned rate_hz;
    unsigned (*set_clock)(unsigned hz);
    unsigned (*current_cpu)(void);
    uintfptr_t *(*cpu_slot)(unsigned cpu);
    int (*quiesce)(void);
    int (*copy_in)(void *to, uintfptr_t from, kprof_size bytes);
    int (*copy_out)(uintfptr_t to, const void *from, kprof_size bytes);
    int (*peek_user)(uintfptr_t address, uintfptr_t *word);
    int (*read_trap_frame)(uintfptr_t stub_sp, struct kprof_registers *registers);
    void (*empty_function)(void);
    kprof_u64 cycles_hz;
    kprof_u64 (*read_cycles)(void);
    unsigned event_slots;
    unsigned label_slots;
    unsigned thread_slots;
    struct kprof_section entry_sites, exit_sites;
    int (*patch_text)(void (*rewrite)(uintfptr_t alias));
    struct kprof_section gcov_info, gcov_counters;
    unsigned value_slots;
};
SAME_FIELD(config, arena);
SAME_FIELD(config, arena_bytes);
SAME_FIELD(config, text_start);
SAME_FIELD(config, text_end);
SAME_FIELD(config, name);
SAME_FIELD(config, load_bias);
SAME_FIELD(config, build_id);
SAME_FIELD(config, build_id_bytes);
SAME_FIELD(config, cpus);
SAME_FIELD(config, sample_slots);
SAME_FIELD(config, arc_slots);
SAME_FIELD(config, coarse_bins);
SAME_FIELD(config, image_slots);
SAME_FIELD(config, retired_slots);
SAME_FIELD(config, stack_slots);
SAME_FIELD(config, process_slots);
SAME_FIELD(config, program_slots);
SAME_FIELD(config, user);
SAME_FIELD(config, btrap);
SAME_FIELD(config, bintr);
SAME_FIELD(config, eintr);
SAME_FIELD(config, user_start);
SAME_FIELD(config, user_end);
SAME_FIELD(config, rate_hz);
SAME_FIELD(config, set_clock);
SAME_FIELD(config, current_cpu);
SAME_FIELD(config, cpu_slot);
SAME_FIELD(config, quiesce);
SAME_FIELD(config, copy_in);
SAME_FIELD(config, copy_out);
SAME_FIELD(config, peek_user);
SAME_FIELD(config, read_trap_frame);
SAME_FIELD(config, empty_function);
SAME_FIELD(config, cycles_hz);
SAME_FIELD(config, read_cycles);
SAME_FIELD(config, event_slots);
SAME_FIELD(config, label_slots);
SAME_FIELD(config, thread_slots);
SAME_FIELD(config, entry_sites);
SAME_FIELD(config, exit_sites);
SAME_FIELD(config, patch_text);
SAME_FIELD(config, gcov_info);
SAME_FIELD(config, gcov_counters);
SAME_FIELD(config, value_slots);

struct old_tick {
    uintfptr_t pc;
    unsigned state;
    unsigned cpu;
    unsigned ticks;
    unsigned missed;
    struct kprof_process *process;
    uintfptr_t user_pc;
    const struct kprof_registers *registers;
    const struct kprof_registers *user_registers;
    unsigned thread;
};
SAME_FIELD(tick, pc);
SAME_FIELD(tick, state);
SAME_FIELD(tick, cpu);
SAME_FIELD(tick, ticks);
SAME_FIELD(tick, missed);
SAME_FIELD(tick, process);
SAME_FIELD(tick, user_pc);
SAME_FIELD(tick, registers);
SAME_FIELD(tick, user_registers);
SAME_FIELD(tick, thread);

struct old_range {
    kprof_u64 start, end;
};
SAME_FIELD(range, start);
SAME_FIELD(range, end);
SAME_SIZE(range);

struct old_request {
    kprof_u32 op;
    kprof_u32 value;
    kprof_u64 buffer;
    kprof_u64 length;
    kprof_u64 reserved[3];
};
SAME_FIELD(request, op);
SAME_FIELD(request, value);
SAME_FIELD(request, buffer);
SAME_FIELD(request, length);
SAME_SIZE(request);

struct old_status {
    kprof_u32 mode;
    kprof_u32 rate_hz;
    kprof_u32 cpus;
    kprof_u32 arc_tables;
    kprof_u32 sample_slots;
    kprof_u32 sample_slots_used;
    kprof_u32 arc_slots;
    kprof_u32 arc_slots_used;
    kprof_u32 stack_slots;
    kprof_u32 stack_slots_used;
    kprof_u64 stack_ticks;
    kprof_u64 exact_ticks;
    kprof_u64 coarse_ticks;
    kprof_u64 calls;
    kprof_u64 counters[24];
    kprof_u64 cycles_hz;
    kprof_u64 events;
    kprof_u32 ring_slots;
    kprof_u32 is_timed;
};
SAME_FIELD(status, mode);
SAME_FIELD(status, rate_hz);
SAME_FIELD(status, cpus);
SAME_FIELD(status, arc_tables);
SAME_FIELD(status, sample_slots);
SAME_FIELD(status, sample_slots_used);
SAME_FIELD(status, arc_slots);
SAME_FIELD(status, arc_slots_used);
SAME_FIELD(status, stack_slots);
SAME_FIELD(status, stack_slots_used);
SAME_FIELD(status, stack_ticks);
SAME_FIELD(status, exact_ticks);
SAME_FIELD(status, coarse_ticks);
SAME_FIELD(status, calls);
SAME_FIELD(status, counters);
SAME_FIELD(status, cycles_hz);
SAME_FIELD(status, events);
SAME_FIELD(status, ring_slots);
SAME_FIELD(status, is_timed);

struct old_image {
    const char *name;
    uintfptr_t text_start;
    uintfptr_t text_end;
    uintfptr_t load_bias;
    const void *build_id;
    unsigned build_id_bytes;
    uintfptr_t elsewhere;
};
SAME_FIELD(image, name);
SAME_FIELD(image, text_start);
SAME_FIELD(image, text_end);
SAME_FIELD(image, load_bias);
SAME_FIELD(image, build_id);
SAME_FIELD(image, build_id_bytes);
SAME_FIELD(image, elsewhere);

struct old_profil_status {
    kprof_u32 rate_hz;
    kprof_u32 active;
    kprof_u32 faults;
    kprof_u32 overflowed_ticks;
    kprof_u32 outside_ticks;
    kprof_u32 reserved[3];
};
SAME_FIELD(profil_status, rate_hz);
SAME_FIELD(profil_status, active);
SAME_FIELD(profil_status, faults);
SAME_FIELD(profil_status, overflowed_ticks);
SAME_FIELD(profil_status, outside_ticks);
SAME_SIZE(profil_status);

SAME_TYPE(((struct kprof_pacer *)0)->due, kprof_u64);

SAME_TYPE(kprof_strerror, const char *(int));
SAME_TYPE(kprof_empty_function, void(void));
SAME_TYPE(kprof_init, int(const struct kprof_config *));
SAME_TYPE(kprof_start, int(unsigned));
SAME_TYPE(kprof_stop, int(void));
SAME_TYPE(kprof_freeze, void(void));
SAME_TYPE(kprof_set_filters, int(const struct kprof_range *, unsigned));
SAME_TYPE(kprof_reset, int(void));
SAME_TYPE(kprof_set_rate, int(unsigned));
SAME_TYPE(kprof_get_status, int(struct kprof_status *));
SAME_TYPE(kprof_write_fn, int(void *, const void *, kprof_size));
SAME_TYPE(kprof_dump, int(kprof_write_fn *, void *));
SAME_TYPE(kprof_put_fn, void(int));
SAME_TYPE(kprof_print, int(kprof_put_fn *));
SAME_TYPE(kprof_control, int(uintfptr_t, int));
SAME_TYPE(profclock, void(int, int, uintfptr_t));
SAME_TYPE(kprof_sample_stack,
          void(int, uintfptr_t, uintfptr_t, uintfptr_t, uintfptr_t, uintfptr_t));
SAME_TYPE(kprof_sample_exception, void(void));
SAME_TYPE(kprof_sample, void(const struct kprof_tick *));
SAME_TYPE(kprof_image_add, int(const struct kprof_image *));
SAME_TYPE(kprof_image_remove, int(uintfptr_t));
SAME_TYPE(kmupetext, int(uintfptr_t));
SAME_TYPE(kprof_inspect_fn, void(void *, void *));
SAME_TYPE(kprof_probe_fn, void(kprof_inspect_fn *, void *));
SAME_TYPE(kprof_check_with, unsigned(kprof_put_fn *, kprof_probe_fn *));
SAME_TYPE(kprof_check_probe, void(kprof_inspect_fn *, void *));
SAME_TYPE(kprof_pacer_start, void(struct kprof_pacer *, kprof_u64, unsigned, kprof_u64));
SAME_TYPE(kprof_pacer_advance, unsigned(struct kprof_pacer *, kprof_u64));
SAME_TYPE(kprof_pit_arm, void(kprof_u32));
SAME_TYPE(kprof_pit_stop, void(void));
SAME_TYPE(kprof_pit_start_nmi, unsigned(volatile void *, unsigned, unsigned));
SAME_TYPE(kprof_mpic_timer_arm, void(volatile void *, kprof_u32));
SAME_TYPE(kprof_mpic_timer_stop, void(volatile void *));
SAME_TYPE(kprof_process_fork, void(struct kprof_process *, const struct kprof_process *, unsigned));
SAME_TYPE(kprof_process_exec, int(struct kprof_process *, unsigned, const struct kprof_image *));
SAME_TYPE(kprof_process_exit, void(struct kprof_process *));
SAME_TYPE(kprof_process_map, int(struct kprof_process *, const struct kprof_image *));
SAME_TYPE(kprof_process_unmap, int(struct kprof_process *, uintfptr_t));
SAME_TYPE(kprof_profil, int(struct kprof_process *, uintfptr_t, kprof_size, uintfptr_t, unsigned));
SAME_TYPE(kprof_profil_query, int(struct kprof_process *, uintfptr_t));
SAME_TYPE(addupc_intr, void(struct kprof_process *, uintfptr_t, unsigned));
SAME_TYPE(addupc_task, void(struct kprof_process *, uintfptr_t, unsigned));
SAME_TYPE(kprof_process_is_profiled, int(const struct kprof_process *));
SAME_TYPE(startprofclock, int(struct kprof_process *));
SAME_TYPE(stopprofclock, void(struct kprof_process *));

#if KPROF_WITH_TRACE
SAME_TYPE(kprof_thread_switch, void(unsigned));
SAME_TYPE(kprof_trap_enter, void(enum kprof_trap_kind, unsigned, int, uintfptr_t));
SAME_TYPE(kprof_trap_leave, void(void));
SAME_TYPE(kprof_mark, void(const char *, kprof_u32));
SAME_TYPE(kprof_thread_name, void(unsigned, const char *));
SAME_TYPE(kprof_thread_exit, void(void));
#endif

KPROF_BEGIN_DECLS
void tell_events(void);
KPROF_END_DECLS

/* Without timing or traces, these vanish. */
void tell_events(void)
{
    kprof_thread_switch(1);
    kprof_trap_enter(KPROF_TRAP, 14, 0, 0);
    kprof_trap_leave();
    kprof_mark("label", 1);
    kprof_thread_name(1, "name");
    kprof_thread_exit();
}
