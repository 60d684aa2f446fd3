/* The configuration, and the machine that its callbacks pretend. */
#include "fullest.h"

extern char early_text_end[], user[], btrap[], bintr[], eintr[];
extern char entry_sites[], entry_sites_end[], exit_sites[], exit_sites_end[];

struct asked asked;
int clock_is_free_running;

static kprof_u64 arena[128 * 1024 / 8], user_page[16384 / 8];
static uintfptr_t cpu_areas[2][2];
static struct kprof_tick running;
static struct kprof_registers interrupted;

/* Three periods before the low half wraps. */
static kprof_u64 cycles = 0x100000000 - 3 * CYCLES_HZ / RATE_HZ;

PLAIN void run_on(unsigned cpu, struct kprof_process *process, unsigned thread)
{
    running.cpu = cpu;
    running.process = process;
    running.thread = thread;
    board_set_cpu_area(cpu_areas[cpu]);
    kprof_thread_switch(thread);
}

/* As if the function with that frame had been interrupted at pc. */
static PLAIN void describe(struct kprof_registers *registers, uintfptr_t pc, uintfptr_t fp)
{
    registers->pc = pc;
    registers->sp = registers->fp = fp;
    registers->link[0] = registers->link[1] = 0;
    registers->stack_start = (uintfptr_t)stack_start;
    registers->stack_end = (uintfptr_t)stack_end;
    registers->is_user = 0;
}

PLAIN void spend(unsigned periods, uintfptr_t fp)
{
    static struct kprof_registers registers;

    describe(&registers, ADDRESS(__builtin_return_address(0)), fp);
    running.pc = registers.pc;
    running.registers = &registers;
    running.ticks = periods;
    kprof_sample(&running);
    cycles += periods * (CYCLES_HZ / RATE_HZ);
    for (unsigned left = OWN_COUNTER * periods * 50000; left; left--)
        __asm__ volatile("");
}

PLAIN void take_trap(enum kprof_trap_kind kind, unsigned number, uintfptr_t fp)
{
    describe(&interrupted, ADDRESS(__builtin_return_address(0)), fp);
    kprof_trap_enter(kind, number, 0, interrupted.pc);
    (kind == KPROF_SYSCALL ? syscall_stub : kind == KPROF_TRAP ? trap_stub : interrupt_stub)();
    kprof_trap_leave();
}

PLAIN void *user_memory(uintfptr_t address)
{
    return (char *)user_page + (address - USER_START);
}

static PLAIN int copy(volatile char *to, const char *from, uintfptr_t address, kprof_size bytes)
{
    if (address < USER_START || address + bytes > USER_START + sizeof user_page)
        return 1;
    while (bytes--)
        *to++ = *from++;
    return 0;
}

static PLAIN int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    return copy(to, user_memory(from), from, bytes);
}

static PLAIN int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    return copy(user_memory(to), from, to, bytes);
}

/* A user's stack holds only zeros. */
static PLAIN int peek_user(uintfptr_t address, uintfptr_t *word)
{
    asked.peeks++;
    *word = 0;
    return address < USER_START || address >= USER_END;
}

static PLAIN int read_trap_frame(uintfptr_t stub_sp, struct kprof_registers *registers)
{
    CHECK(stub_sp > (uintfptr_t)stack_start && stub_sp < interrupted.fp);
    asked.trap_frames++;
    describe(registers, interrupted.pc, interrupted.fp);
    return 0;
}

static PLAIN unsigned set_clock(unsigned hz)
{
    return asked.clock_hz = hz;
}

static PLAIN unsigned current_cpu(void)
{
    return running.cpu;
}

static PLAIN int quiesce(void)
{
    asked.quiesces++;
    return 1;
}

#ifdef KPROF_CPU_SLOT
static PLAIN uintfptr_t *cpu_slot(unsigned cpu)
{
    return &cpu_areas[cpu][1];
}
#endif

#if KPROF_WITH_PATCHING
static PLAIN int patch_text(void (*rewrite)(uintfptr_t alias))
{
    asked.patches++;
    rewrite(0);
    return 0;
}
#endif

/* A reading takes a cycle; or, for kprof_check, a whole period and its interrupt. */
static PLAIN kprof_u64 read_cycles(void)
{
    if (clock_is_free_running) {
        clock_is_free_running = 0;
        cycles += CYCLES_HZ / RATE_HZ;
        profclock(1, 0, ADDRESS(work));
        clock_is_free_running = 1;
    }
    return ++cycles;
}

static const struct kprof_config config = {
    .arena = arena,
    .arena_bytes = sizeof arena,
    .text_start = (uintfptr_t)text_start,
    .text_end = (uintfptr_t)early_text_end,
    .name = "kernel",
    .load_bias = 0,
    .build_id = "kernel's",
    .build_id_bytes = 8,
    .cpus = 2,
    .sample_slots = 128,
    .arc_slots = 128,
    .coarse_bins = 32,
    .image_slots = 4,
    .retired_slots = 32,
    .stack_slots = KPROF_WITH_STACKS * 256,
    .process_slots = 8,
    .program_slots = 4,
    .user = (uintfptr_t)user,
    .btrap = (uintfptr_t)btrap,
    .bintr = (uintfptr_t)bintr,
    .eintr = (uintfptr_t)eintr,
    .user_start = USER_START,
    .user_end = USER_END,
    .rate_hz = RATE_HZ,
    .set_clock = set_clock,
    .current_cpu = current_cpu,
#ifdef KPROF_CPU_SLOT
    .cpu_slot = cpu_slot,
#endif
    .quiesce = quiesce,
    .copy_in = copy_in,
    .copy_out = copy_out,
    .peek_user = peek_user,
    .read_trap_frame = read_trap_frame,
    .empty_function = kprof_empty_function,
    .cycles_hz = CYCLES_HZ,
    .read_cycles = OWN_COUNTER ? 0 : read_cycles,
    .event_slots = 512,
    .label_slots = 4,
    .thread_slots = 4,
#if KPROF_WITH_PATCHING
    .entry_sites = {entry_sites, entry_sites_end},
    .exit_sites = {exit_sites, exit_sites_end},
    .patch_text = patch_text,
#endif
};

PLAIN void port_main(void)
{
    run_on(0, 0, 0);
    CHECK(kprof_start(KPROF_SAMPLES) == KPROF_ENOINIT);
    CHECK(kprof_init(&config) == KPROF_OK);
    CHECK(kprof_init(&config) == KPROF_EINITED);
    CHECK(kmupetext((uintfptr_t)text_end) == 0);
    use_services();
    play_scenes();
    CHECK(asked.quiesces > 0);
    CHECK((asked.patches > 0) == KPROF_WITH_PATCHING);
    CHECK((asked.peeks > 0) == KPROF_WITH_STACKS);
    CHECK((asked.trap_frames > 0) == KPROF_WITH_STACKS);
    say("end\n");
}
