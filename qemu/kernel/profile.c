/* The port: all that this kernel gives kprof, besides the clock and the markers. */
#include <kprof/kprof.h>

#include "kernel.h"

#define DEFAULT_SAMPLE_SLOTS 32768
#define DEFAULT_ARC_SLOTS 16384
#define DEFAULT_STACK_SLOTS 65536
#define DEFAULT_BILL_SLOTS 8192
#define DEFAULT_RING_SLOTS (KPROF_WITH_TIMING ? 17u << 16 : 1u << 16)
#define TABLE_BYTES ((KPROF_WITH_TIMING ? 30u : 54u) << 20)
#define QUIESCE_MS 200

extern char user[], btrap[], bintr[], eintr[];
extern char entry_sites_start[], entry_sites_end[], exit_sites_start[], exit_sites_end[];
extern char gcov_info_start[], gcov_info_end[], gcov_counters_start[], gcov_counters_end[];

struct mutex profile_mutex;

static KPROF_UNTRACED unsigned current_cpu(void)
{
    struct cpu *cpu;

    READ_CPU_FIELD(cpu, CPU_SELF);
    return cpu->id;
}

static KPROF_UNTRACED struct proc *running_proc(void)
{
    struct proc *proc;

    READ_CPU_FIELD(proc, CPU_PROC);
    return proc;
}

static KPROF_UNTRACED unsigned current_thread(void)
{
    struct proc *proc = running_proc();

    return proc ? (unsigned)proc->pid : 0;
}

static KPROF_UNTRACED struct kprof_process *current_process(void)
{
    struct proc *proc = running_proc();

    return proc ? &proc->profil : NULL;
}

/* Only a process can be preempted, so on a CPU's own stack this stays on that CPU. */
static KPROF_UNTRACED uintfptr_t stack_end(uintfptr_t sp)
{
    struct proc *proc = running_proc();
    uintptr_t end;

    if (proc && sp - (uintptr_t)proc->stack < STACK_BYTES)
        return (uintptr_t)proc->stack + STACK_BYTES;
    end = cpus[current_cpu()].stack_end;
    return end - sp <= STACK_BYTES ? end : 0;
}

#ifdef KPROF_CPU_SLOT
static uintfptr_t *cpu_slot(unsigned cpu)
{
    return &cpus[cpu].kprof_slot;
}
#endif

static bool changes_in_time(const volatile unsigned *word, unsigned from, unsigned *patience)
{
    for (; *word == from; --*patience) {
        if (*patience == 0)
            return false;
        sleep_ms(1);
    }
    return true;
}

/*
 * A hook that began with interrupts on is over once its process has slept or left the kernel.
 * One that began with them off is over once its CPU has taken a tick.
 */
static int quiesce(void)
{
    unsigned patience = QUIESCE_MS;

    for (struct proc *proc = procs; proc < procs + PROCS_MAX; proc++) {
        unsigned phase = proc->phase;

        if (proc != this_proc() && phase % 2 && !changes_in_time(&proc->phase, phase, &patience))
            return 0;
    }
    for (struct cpu *cpu = cpus; cpu < cpus + cpu_count; cpu++)
        if (!changes_in_time(&cpu->ticks, cpu->ticks, &patience))
            return 0;
    return 1;
}

KPROF_UNTRACED void profile_read_frame(const struct frame *frame, struct kprof_registers *registers)
{
    frame_read(frame, registers);
    /* An exiting process has no user stack any more. That is its end, not damage. */
    if (registers->is_user && running_proc() && !running_proc()->space.root)
        registers->fp = 0;
}

/* Every trap frame is on the stack of the code that it interrupted, or is that stack's first. */
static KPROF_UNTRACED int read_trap_frame(uintfptr_t stub_sp, struct kprof_registers *registers)
{
    const struct frame *frame;

    if (stub_sp > registers->stack_end - sizeof *frame)
        return -1;
    frame = frame_of_stub(stub_sp);
    if (!frame || (uintptr_t)(frame + 1) > registers->stack_end)
        return -1;
    profile_read_frame(frame, registers);
    return 0;
}

void profile_init(void)
{
    unsigned ring_slots = KPROF_WITH_TRACE ? bootarg_number("events", DEFAULT_RING_SLOTS) : 0;
    size_t arena_bytes = TABLE_BYTES + (size_t)MIN(ring_slots, MODULE_MEMORY / 8) * 8 * cpu_count;
    struct kprof_config config = {
        .arena = boot_alloc(arena_bytes),
        .arena_bytes = arena_bytes,
        .text_start = (uintfptr_t)text_start,
        .text_end = (uintfptr_t)text_end,
        .build_id = &build_id_note[4],
        .build_id_bytes = build_id_note[1],
        .cpus = cpu_count,
        .sample_slots = bootarg_number("samples", DEFAULT_SAMPLE_SLOTS),
        .arc_slots = bootarg_number("arcs", DEFAULT_ARC_SLOTS),
        .stack_slots = bootarg_number("stacks", DEFAULT_STACK_SLOTS),
        .process_slots = 512,
        .image_slots = 8,
        .user = (uintfptr_t)user,
        .btrap = (uintfptr_t)btrap,
        .bintr = (uintfptr_t)bintr,
        .eintr = (uintfptr_t)eintr,
        .user_start = USER_START,
        .user_end = USER_END,
        .set_clock = profclock_set_rate,
        .current_cpu = current_cpu,
#ifdef KPROF_CPU_SLOT
        .cpu_slot = cpu_slot,
#endif
        .quiesce = quiesce,
        .copy_in = copy_from_user,
        .copy_out = copy_to_user,
        .peek_user = peek_user,
        .read_trap_frame = read_trap_frame,
        .empty_function = kprof_empty_function,
        .cycles_hz = cycles_hz,
        .event_slots = ring_slots,
        .label_slots = 64,
        .thread_slots = 1024,
        .current_thread = current_thread,
        .current_process = current_process,
        .stack_end = stack_end,
        .bill_slots = bootarg_number("bills", DEFAULT_BILL_SLOTS),
        .gcov_info = {gcov_info_start, gcov_info_end},
        .gcov_counters = {gcov_counters_start, gcov_counters_end},
        .value_slots = bootarg_number("values", 0),
#if KPROF_WITH_PATCHING
        .entry_sites = {entry_sites_start, entry_sites_end},
        .exit_sites = {exit_sites_start, exit_sites_end},
        .patch_text = bootarg_is("patch", "0") ? NULL : machine_patch_text,
#endif
    };
    int error = kprof_init(&config);

    if (error)
        panic("kprof_init: %s", kprof_strerror(error));
    machine_name_interrupts();
}

long profile_control(uintptr_t request)
{
    int result;

    mutex_lock(&profile_mutex);
    result = kprof_control(request, this_proc()->uid == 0);
    mutex_unlock(&profile_mutex);
    return result;
}
