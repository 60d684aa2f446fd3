/*
 * A riscv64 kernel in supervisor mode, with paging, that masks interrupts for all of its work. Its
 * stack is two scattered pages at a high address, and `thirty` runs at a second address.
 */
#include "kprof.h"

#define CLINT ((void *)0x2000000)
#define MTIME (*(volatile kprof_u64 *)0x200bff8)
#define UART (*(volatile char *)0x10000000)
#define FINISHER (*(volatile unsigned *)0x100000)
#define HIGH 0x3fc0000000ul /* a hole, the stack, another hole, and then thirty's page */
#define PAGE 4096ul
#define HARTS 2
#ifndef CPUS
#define CPUS 1
#endif

#define KEPT __attribute__((noinline, used))
#define WRITE(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"(value))
#define ENTRY(address, bits) ((uintfptr_t)(address) >> 2 | (bits))
#define BURN(rounds)                             \
    for (long left = (rounds); left > 0; left--) \
    __asm__ volatile("nop; nop")

extern char text_start[], text_end[];
void start(unsigned long hart);
void kernel_main(unsigned long hart);

static uintfptr_t tables[3][512] __attribute__((aligned(4096)));
static char pages[2 * HARTS][PAGE] __attribute__((aligned(4096)));
static kprof_u64 arena[32768];
static volatile int is_ready, finished;

/* clang-format off */
__asm__(".pushsection .text.boot, \"ax\"\n.globl boot\n.type boot, @function\n"
        "boot: csrr a0, mhartid; lla sp, stack_end; slli t0, a0, 12; sub sp, sp, t0; call start\n"
        ".type enter, @function\n"
        "enter: mv sp, a1; li s0, 0; li gp, -1; li tp, -1; call kernel_main\n"
        "1: j 1b\n.popsection");
/* clang-format on */

static void put(int character)
{
    UART = (char)character;
}

static KEPT void seventy(void)
{
    BURN(70000);
}

static KEPT __attribute__((aligned(64))) void thirty(void)
{
    BURN(30000);
}

/* Its frame reaches into the stack's second page. */
static KEPT void work(void)
{
    volatile char room[PAGE];

    room[0] = 0;
    seventy();
    ((void (*)(void))(HIGH + 8 * PAGE + (uintfptr_t)thirty % PAGE))();
    room[1] = room[0];
}

/* The frame pointer leads to the hole above the stack. */
static KEPT void wander(uintfptr_t hole)
{
    __asm__ volatile(
        "mv t0, s0; mv s0, %0; li t1, 200000; 1: addi t1, t1, -1; bnez t1, 1b; mv s0, t0"
        :
        : "r"(hole + 64)
        : "t0", "t1");
}

/* Prints a dot for each tick that came. */
static KEPT void wait_for_ticks(kprof_u64 counts)
{
    uintfptr_t pending;

    __asm__ volatile("csrci sip, 2");
    for (kprof_u64 end = MTIME + counts; MTIME < end;) {
        __asm__ volatile("csrr %0, sip" : "=r"(pending));
        if (pending & 2) {
            __asm__ volatile("csrci sip, 2");
            put('.');
        }
    }
    put('\n');
}

void kernel_main(unsigned long hart)
{
    for (int round = 0; round < 100; round++)
        work();
    wander(HIGH + (3 * hart + 3) * PAGE);
    __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    if (hart)
        __asm__ volatile("1: wfi; j 1b");
    while (finished < CPUS)
        continue;
    kprof_stop();
    wait_for_ticks(20 * 5000);
    kprof_print(put);
    FINISHER = 0x5555;
}

static void prepare(void)
{
    static struct kprof_config config = {
        .arena = arena,
        .arena_bytes = sizeof arena,
        .text_start = (uintfptr_t)text_start,
        .text_end = (uintfptr_t)text_end,
        .rate_hz = 50000,
        .cpus = CPUS,
    };

    tables[0][0] = ENTRY(0, 0xc7);
    tables[0][2] = ENTRY(0x80000000, 0xcf);
    tables[0][HIGH >> 30] = ENTRY(tables[1], 1);
    tables[1][0] = ENTRY(tables[2], 1);
    for (int page = 0; page < 2 * HARTS; page++)
        tables[2][1 + page + page / 2] = ENTRY(pages[2 * HARTS - 1 - page], 0xc7);
    tables[2][8] = ENTRY((uintfptr_t)thirty & -PAGE, 0x49);
    kprof_init(&config);
    kprof_start(KPROF_SAMPLES | KPROF_STACKS);
    is_ready = 1;
}

void start(unsigned long hart)
{
    if (hart == 0)
        prepare();
    while (!is_ready)
        continue;
    WRITE(pmpaddr0, ~0ul);
    WRITE(pmpcfg0, 0xful);
    WRITE(mideleg, 2ul);
    WRITE(satp, 8ul << 60 | (uintfptr_t)tables[0] / PAGE);
    WRITE(mstatus, 1ul << 11);
    if (kprof_clint_start(CLINT, 0, 0) == KPROF_EINVAL && kprof_clint_start(CLINT, 200, 5000) == 0)
        __asm__ volatile("lla t0, enter; csrw mepc, t0; mv a0, %0; mv a1, %1; mret"
                         :
                         : "r"(hart), "r"(HIGH + (3 * hart + 3) * PAGE)
                         : "t0", "a0", "a1", "memory");
}
