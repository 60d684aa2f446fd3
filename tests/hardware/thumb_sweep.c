/*
 * An interrupt before each instruction of a traced call, on Arm's MPS2. Each replay is a dump of
 * its own, which follows a line with the scene and the interrupted address.
 */
#include "kprof.h"

#define REGISTERS(address) ((volatile kprof_u32 *)(address))
#define SYSTICK REGISTERS(0xe000e010) /* control, reload, value */
#define TIMER0 REGISTERS(0x40000000)  /* control, value, reload */
#define UART REGISTERS(0x40004000)
#define INSTRUCTIONS_PER_CYCLE 40
#define RING_SLOTS 32
#define APART __attribute__((noinline))

enum scene {
    STOPPED,
    FILTERED,
    RUNNING,
    LAST_SLOT,
    LAP_ENDS, /* of the counter, in the interrupt */
    STARTING,
    SCENES
};

extern char text_start[], text_end[], stack_end[];
void wait_instructions(unsigned fewer);
static kprof_u64 arena[512];
static volatile kprof_u32 interrupted, leap, skipped;

/* clang-format off */
__asm__(
    ".thumb_func\n"
    "wait_instructions:\n"
    "    lsls r0, #1\n"
    "    add pc, r0\n"
    "    .rept 100; nop; .endr\n"
    "    bx lr\n");
/* clang-format on */

static KPROF_UNTRACED void put(int character)
{
    UART[0] = (kprof_u32)character;
}

static KPROF_UNTRACED kprof_u64 read_cycles(void)
{
    return TIMER0[1] - skipped;
}

APART void subject(void)
{
}

APART void other(void)
{
}

/* In steps, since kprof must see each lap. */
static KPROF_UNTRACED void skip_cycles(kprof_u32 cycles)
{
    for (int step = 0; step < 2; step++) {
        skipped += cycles / 2;
        kprof_read_cycles();
    }
}

static KPROF_UNTRACED __attribute__((used)) void interrupt(const kprof_u32 *frame)
{
    SYSTICK[0] = 0;
    *REGISTERS(0xe000ed04) = 1 << 25; /* a second tick may be pending */
    interrupted = frame[6];
    skip_cycles(leap);
    other();
}

static KPROF_UNTRACED __attribute__((naked)) void interrupt_stub(void)
{
    __asm__("mov r0, sp; b interrupt");
}

static KPROF_UNTRACED void prepare(enum scene scene)
{
    const struct kprof_range all = {(uintfptr_t)text_start, (uintfptr_t)text_end};

    kprof_stop();
    kprof_reset();
    kprof_set_filters(&all, scene == FILTERED);
    if (scene != STOPPED)
        kprof_start(KPROF_TRACE);
    /* The start and a trap take a slot each. */
    for (int traps = scene == LAST_SLOT ? RING_SLOTS - 2 : scene != STARTING; traps; traps--)
        kprof_trap_leave();
    leap = scene == LAP_ENDS ? ~0u : 0;
}

/* Returns whether the interrupt came before the call had ended. */
static KPROF_UNTRACED APART int replay(unsigned step)
{
    int was_in_time;

    interrupted = 0;
    SYSTICK[1] = step / INSTRUCTIONS_PER_CYCLE + 1;
    SYSTICK[2] = 0;
    SYSTICK[0] = 7;
    wait_instructions(step % INSTRUCTIONS_PER_CYCLE);
    subject();
    was_in_time = interrupted != 0;
    while (!interrupted)
        continue;
    return was_in_time;
}

KPROF_UNTRACED void boot(void)
{
    static const struct kprof_config config = {
        .arena = arena,
        .arena_bytes = sizeof arena,
        .text_start = (uintfptr_t)text_start,
        .text_end = (uintfptr_t)text_end,
        .empty_function = kprof_empty_function,
        .event_slots = RING_SLOTS,
        .read_cycles = read_cycles,
        .cycles_max = 0xffffffff,
        .cycles_count_down = 1,
    };

    UART[4] = 16;
    UART[2] = 1;
    TIMER0[2] = ~0u;
    TIMER0[0] = 1;
    kprof_init(&config);
    for (enum scene scene = 0; scene < SCENES; scene++) {
        for (unsigned step = 0, goes_on = 1; goes_on; step++) {
            prepare(scene);
            goes_on = (unsigned)replay(step);
            put('=');
            put('0' + (int)scene);
            for (int shift = 28; shift >= 0; shift -= 4)
                put("0123456789abcdef"[interrupted >> shift & 15]);
            put('\n');
            kprof_print(put);
        }
    }
    *REGISTERS(0xe000ed0c) = 0x05fa0004; /* a reset, which ends QEMU */
}

__attribute__((section(".text.boot"), used)) static void (*const vectors[])(void) = {
    [0] = (void (*)(void))stack_end, [1] = boot, [15] = interrupt_stub};
