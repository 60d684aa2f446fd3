/*
 * kprof: kernel profiling. A first port calls kprof_init and kprof_start at boot, profclock from a
 * timer, and kprof_print. The manual's api.md lists every call and macro.
 *
 * "Thread" marks a control function. Those exclude each other without waiting: the second caller
 * gets KPROF_EBUSY. A kernel that would rather wait puts its own mutex around them.
 * Later releases may add fields at the end of any struct, for which zero will be right.
 * "Anywhere" means thread, interrupt or NMI, on any CPU, even before kprof_init.
 */
#ifndef KPROF_KPROF_H
#define KPROF_KPROF_H

#include "base.h"

KPROF_BEGIN_DECLS

struct kprof_image;
struct kprof_process;
struct kprof_range;
struct kprof_status;

/* The state of interrupted code, for following its stack. Zero the fields that you do not know. */
struct kprof_registers {
    uintfptr_t pc, sp;
    uintfptr_t fp;                     /* rbp, ebp, s0, x29, r7; r1 on powerpc */
    uintfptr_t link[2];                /* ra, x30 or lr; then t0 or ctr, or 0 */
    uintfptr_t stack_start, stack_end; /* in kernel mode: all that the walk may read */
    int is_user;                       /* for read_trap_frame to set */
#if KPROF_MACHINE_HARTS
    uintfptr_t page_table; /* satp, if the sample is taken in machine mode */
#endif
};

/* What the linker has gathered into [start, end). */
struct kprof_section {
    const void *start, *end;
};

/* A module's calls to the hooks, for kprof_image_patch. */
struct kprof_sites {
    uintfptr_t text_start;                        /* as kprof_image_add was told */
    struct kprof_section entry_sites, exit_sites; /* as in struct kprof_config */
    uintfptr_t alias; /* in patch_text, its text is written at its address plus this */

    /* kprof's own. */
    uintfptr_t text_end;
    struct kprof_sites *next;
};

/* Only the first four fields are required. Zero in any other selects its default. */
struct kprof_config {
    void *arena;            /* aligned to 8 bytes; kprof's from now on */
    kprof_size arena_bytes; /* at most 2 GiB of it is used */
    uintfptr_t text_start;  /* the kernel's code is [text_start, text_end) */
    uintfptr_t text_end;

    const char *name;     /* default "kernel" */
    uintfptr_t load_bias; /* run-time address minus link address */
    const void *build_id; /* lets the host refuse the wrong ELF file */
    unsigned build_id_bytes;

    /* Slot counts are rounded up to a power of two. */
    unsigned cpus;         /* sets of tables; default 1, which any number of CPUs may share */
    unsigned sample_slots; /* distinct PCs for each CPU; default: what fits */
    unsigned arc_slots;    /* distinct (call site, callee) pairs for each CPU; default: what fits */
    unsigned coarse_bins;  /* for each image and CPU; default 16 to 256, by arena size */
    unsigned image_slots;  /* the kernel and its modules, 255 with stacks; default 1 */
    unsigned retired_slots; /* PCs and arcs of removed images; default 256 for each module slot */
    unsigned stack_slots;   /* distinct frames for each CPU; default: what fits */
    unsigned
        process_slots; /* sampled processes, before the rest merge as "other"; default 4 to 256 */
    unsigned program_slots; /* their distinct programs and libraries, up to 255; default 2 to 32 */

    /* Addresses of the KPROF_MARKERs around the entry stubs. */
    uintfptr_t user, btrap, bintr, eintr;

    /* User space. Calls from it come from `user`. Profil buffers and user stacks must lie in it. */
    uintfptr_t user_start, user_end;

    /*
     * With set_clock, the rate to start at (default KPROF_DEFAULT_RATE_HZ).
     * Without, the fixed rate at which the kernel calls profclock.
     */
    unsigned rate_hz;

    /*
     * Runs the profiling clock on every CPU at about hz, or stops it for 0. Returns the true mean
     * rate, or 0 if it cannot. Calls never overlap. It must not sleep.
     */
    unsigned (*set_clock)(unsigned hz);

    /* Tells profclock which CPU it runs on. Default: CPU 0. */
    unsigned (*current_cpu)(void);

    /*
     * Returns the address of the word that the hooks of that CPU read as KPROF_CPU_SLOT.
     * kprof_init fills each one. Without the two, all CPUs count calls in one table.
     */
    uintfptr_t *(*cpu_slot)(unsigned cpu);

    /*
     * Called by kprof_reset, with recording off. Returns nonzero once every hook and sample that
     * had begun has finished, or 0 if unsure. Only then are table slots freed, rather than zeroed.
     */
    int (*quiesce)(void);

    /* Copy from and to the calling process, for kgmon and profil. Return 0, or nonzero on a fault.
     */
    int (*copy_in)(void *to, uintfptr_t from, kprof_size bytes);
    int (*copy_out)(uintfptr_t to, const void *from, kprof_size bytes);

    /*
     * For stacks, from the clock's interrupt. Reads an aligned word of the running process without
     * faulting or waiting. Returns 0, or nonzero if it cannot. The process chooses the address, so
     * without user_start and user_end this must refuse the kernel's.
     */
    int (*peek_user)(uintfptr_t address, uintfptr_t *word);

    /*
     * Likewise, when the walk returns into an entry stub. stub_sp is the stub's stack pointer at
     * its call, and as untrusted as any frame pointer. Replaces *registers with those that the stub
     * saved and returns 0, or leaves them alone and returns nonzero.
     */
    int (*read_trap_frame)(uintfptr_t stub_sp, struct kprof_registers *registers);

    /*
     * For timing and traces: kprof_empty_function, from a file that has the hooks. kprof
     * calls it to see that there are exit hooks. A kernel with no hooks can trace its switches,
     * traps and marks, given this or event_slots. With several CPUs, also give `cpus`, and either
     * cpu_slot or current_cpu.
     */
    void (*empty_function)(void);
    kprof_u64 cycles_hz;            /* with samples too: it shows when ticks are missing */
    kprof_u64 (*read_cycles)(void); /* anywhere; default: the CPU's own, which is faster */
    unsigned event_slots;           /* in each ring; default: half the arena, 1/4 with streams */
    unsigned label_slots;           /* labels of marks and names of traps; default 16 */
    unsigned thread_slots;          /* threads with a name, and with samples; default: up to 64 */

    /*
     * For patching: the kernel's calls to the entry and exit hooks, which powerpc finds by itself,
     * and a callback that parks the other CPUs, silences interrupts and NMIs, calls rewrite, and
     * makes every CPU serialize: cpuid, isync, isb or fence.i. Text is written at its address plus
     * `alias`. Returns 0, or nonzero if it did not call.
     */
    struct kprof_section entry_sites, exit_sites;
    int (*patch_text)(void (*rewrite)(uintfptr_t alias));

    /* For coverage: -fprofile-info-section's section, and the counters, which a reset zeroes. */
    struct kprof_section gcov_info, gcov_counters;
    unsigned value_slots; /* distinct values at all sites together; default 4096 */

    /*
     * Nonzero promises that no work runs in step with the profiling clock, as it does with the
     * scheduler's tick. Using kprof_jitter or a pacer says the same. Otherwise reports warn.
     */
    int clock_is_independent;

    /*
     * For a read_cycles that wraps: its greatest value, and whether it counts down from there. It
     * must be read at least once in each lap; see kprof_read_cycles. By default it counts up, and
     * has 32 bits until it returns a value with more.
     */
    int cycles_count_down;
    kprof_u64 cycles_max;

    /*
     * For the ready-made handlers, and for measures; so from anywhere. The first gives the running
     * thread's number, or 0; kprof_sample_stack asks it too. The second gives the end of the stack
     * that holds sp, or of the RAM that does, or 0 if unsure. A walk reads only between those two.
     */
    unsigned (*current_thread)(void);
    uintfptr_t (*stack_end)(uintfptr_t sp);

    /* For measures. */
    struct kprof_process *(*current_process)(void); /* anywhere; it may give null */
    unsigned measure_slots; /* measures in one profile; default 4 to 16, by arena size */
    unsigned bill_slots; /* distinct (measure, stack, key) for each CPU; default: by arena size */
    unsigned wait_slots; /* threads that wait at one time; default 8 to 1024 */
    unsigned key_slots;  /* names of keys; default 4 to 256 */
};

/* For empty_function. It is here so that it is compiled with the kernel's flags. */
static inline void kprof_empty_function(void)
{
}

/* Thread, once. Leaves profiling off. It keeps no pointer to config. */
int kprof_init(const struct kprof_config *config);

/*
 * Thread, once, in place of kprof_init: for a language that cannot read this header. The arguments
 * are the fields of those names. This and kprof_configure need KPROF_WITH_SCALARS.
 */
int kprof_init_scalars(void *arena, kprof_size arena_bytes, uintfptr_t text_start,
                       uintfptr_t text_end, unsigned rate_hz);

/*
 * Thread, before kprof_init_scalars. Sets any other field by its name, such as "cpus" or
 * "gcov_info.start". Give a pointer or a callback as its address. Returns KPROF_EINVAL if there is
 * no such field, or the value does not fit; kprof_init_scalars then fails too, and says why.
 */
int kprof_configure(const char *field, kprof_u64 value);

/*
 * Thread. Records what the bits of mode name, adding to what there is so far:
 *
 *     KPROF_SAMPLES, with or without KPROF_STACKS; or else KPROF_TIMING
 *     KPROF_ARCS; or else KPROF_TRACE, with or without KPROF_OVERWRITE
 *     KPROF_MEASURES, for those that kprof_choose_measures has named
 *
 * Timing and a trace exclude each other.
 */
int kprof_start(unsigned mode);

/* Thread. A hook or sample that has already begun may still add its count. */
int kprof_stop(void);

/* Anywhere, for a panic handler. Stops all recording at once, until a kprof_start succeeds. */
void kprof_freeze(void);

/* Thread. Traces only the functions in up to KPROF_FILTERS_MAX ranges; with none, all of them. */
int kprof_set_filters(const struct kprof_range *ranges, unsigned count);

/* Thread. Zeroes all counts and forgets removed images. Recording goes on if it was on. */
int kprof_reset(void);

/* Thread. One profile has one rate, so a new rate needs sampling off and no samples. */
int kprof_set_rate(unsigned hz);

/* Thread. */
int kprof_get_status(struct kprof_status *status);

/* Takes all of the bytes and returns 0, or returns nonzero to end the dump. */
typedef int kprof_write_fn(void *context, const void *bytes, kprof_size length);

/*
 * Thread. Writes the dump, and changes nothing. While recording is on, each count in it lies
 * between its values at the start and at the end of this call. A trace pauses meanwhile.
 */
int kprof_dump(kprof_write_fn *write, void *context);

/*
 * Thread. Moves the counts into the dump: recording goes on, and each count is in this dump or the
 * next. No table slot is freed. If `write` fails, only the counts that it was given are gone.
 */
int kprof_dump_and_reset(kprof_write_fn *write, void *context);

/* Sends one character to the console: printable ASCII or a newline. */
typedef void kprof_put_fn(int character);

/*
 * Anywhere, even with interrupts off or in a panic. Prints the dump as lines of text, which the
 * host finds in a terminal's log. It does not wait for another control call; the dump then says so,
 * and a trace is frozen. Except at -Os, it also tells why kprof_init or kprof_start failed.
 */
int kprof_print(kprof_put_fn *put);

/* Takes as many of the bytes as it can without waiting, which may be none, and returns how many. */
typedef kprof_size kprof_send_fn(const void *bytes, kprof_size length);

enum kprof_stream_state {
    KPROF_STREAM_IDLE = 0,   /* nothing is due; after kprof_stop, all has been sent */
    KPROF_STREAM_MORE = 1,   /* another call would get further */
    KPROF_STREAM_BLOCKED = 2 /* `send` left some bytes */
};

/*
 * Anywhere, but meant for an idle loop or a task of low priority. Sends a little of what is new,
 * while recording goes on. It never waits, and changes no count. Returns an enum
 * kprof_stream_state; or KPROF_EBUSY during a reset or another such call. Use one of the two: text
 * is for a console, and offers `send` one line at a time.
 */
int kprof_stream_text(kprof_send_fn *send);
int kprof_stream_binary(kprof_send_fn *send);

/*
 * Thread. kgmon, for a shell inside the kernel; argv[0] is the command's name. Returns 0, or 1 if
 * it failed, or 2 for wrong usage.
 */
int kprof_kgmon(int argc, char *const argv[], kprof_put_fn *put);

/*
 * Thread. Serves kgmon: request is the untrusted address of a struct kprof_request in the calling
 * process. Needs copy_in and copy_out.
 */
int kprof_control(uintfptr_t request, int privileged);

/* Anywhere. Bills cnt ticks of the profiling clock to the interrupted pc. */
void profclock(int cnt, int usermode, uintfptr_t pc);

/*
 * Anywhere. profclock for one tick, with the stack. The registers are the interrupted code's; see
 * struct kprof_registers, and give 0 for link on x86. It reads nothing outside [sp, stack_end).
 */
void kprof_sample_stack(int usermode, uintfptr_t pc, uintfptr_t sp, uintfptr_t fp, uintfptr_t link,
                        uintfptr_t stack_end);

/*
 * Cortex-M: a whole handler that takes one sample, with its thread and its stack if those are
 * wanted. Put it in the vector table, or branch to it with lr, sp and r7 as they came.
 */
void kprof_sample_exception(void);

/*
 * Cortex-M, outside any function: defines such a handler, for a timer that needs attention first.
 * After the name come the statements that acknowledge it and set it anew.
 */
#define KPROF_SAMPLE_HANDLER(name, ...)                                                \
    KPROF_BEGIN_DECLS                                                                  \
    void name(void);                                                                   \
    void kprof_before_##name(void);                                                    \
    __attribute__((__used__)) KPROF_UNTRACED void kprof_before_##name(void)            \
    {                                                                                  \
        __VA_ARGS__;                                                                   \
    }                                                                                  \
    __attribute__((__naked__)) KPROF_UNTRACED void name(void)                          \
    {                                                                                  \
        __asm__("push {r0, lr}; bl kprof_before_" #name "; pop {r0, r1}; mov lr, r1\n" \
                "ldr r0, =kprof_sample_exception; bx r0; .ltorg");                     \
    }                                                                                  \
    KPROF_END_DECLS

/* Cortex-M, privileged, with stacks: a stack_end for the main stack, which handlers use. */
uintfptr_t kprof_main_stack_end(uintfptr_t sp);

enum kprof_cpu_state {
    KPROF_IN_KERNEL = 0,
    KPROF_IN_USER = 1,
    KPROF_IN_IDLE = 2
};

/* What one interrupt of the profiling clock found. Zero the fields that you do not know. */
struct kprof_tick {
    uintfptr_t pc;
    unsigned state;  /* enum kprof_cpu_state */
    unsigned cpu;    /* counted from 0 */
    unsigned ticks;  /* to bill to pc; 0 means 1, so with none to bill, make no call */
    unsigned missed; /* earlier periods that passed without an interrupt */

    struct kprof_process *process; /* the running one, for profil and for stacks */
    uintfptr_t user_pc;            /* in kernel mode: where that process entered the kernel */

    /* For stacks. Without `registers` the sample has none. */
    const struct kprof_registers *registers;
    const struct kprof_registers *user_registers; /* in kernel mode: the process's own */

    unsigned thread; /* the running one, with or without a process or a stack */
};

/* Anywhere. The long form of profclock. It needs KPROF_WITH_CPUS or _THREADS. */
void kprof_sample(const struct kprof_tick *tick);

/*
 * Thread, before the image's code first runs. Recording may be on. This, kprof_image_remove and
 * kmupetext also give KPROF_EBUSY while a stream makes a packet; sleep before you try again.
 */
int kprof_image_add(const struct kprof_image *image);

/*
 * Thread, after kprof_image_add and before the image's code first runs. Patches its calls to the
 * hooks along with the kernel's. kprof keeps the pointer until kprof_image_remove has succeeded.
 */
int kprof_image_patch(struct kprof_sites *sites);

/* Thread, once no thread is in the image's code. Its counts stay, under its name, until a reset. */
int kprof_image_remove(uintfptr_t text_start);

/* Thread. Raises the end of the kernel's own text to text_end; never lowers it. */
int kmupetext(uintfptr_t text_end);

KPROF_END_DECLS

#include "control.h"
#include "events.h"
#include "format.h"
#include "measure.h"
#include "profil.h"

#endif
