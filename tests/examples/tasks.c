/*
 * A small RTOS for Cortex-M: five tasks on the process stack, which PendSV switches, a system call,
 * and interrupts within interrupts. The tasks use newlib and the FPU.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../qemu/examples/example.h"

#ifndef TURNS
#define TURNS 2000
#endif

#define KEPT static __attribute__((noinline))
#define REGISTER(address) (*(volatile uintfptr_t *)(address))
#define INTERRUPT_CONTROL REGISTER(0xe000ed04)
#define VECTOR_OFFSET REGISTER(0xe000ed08)
#define PENDSV_PRIORITY REGISTER(0xe000ed20)
#define SVC_PRIORITY REGISTER(0xe000ed1c)
#define NVIC_ENABLE REGISTER(0xe000e100)
#define NVIC_PEND REGISTER(0xe000e200)
#define NVIC_PRIORITIES REGISTER(0xe000e400)

#define TASKS 5
#define STACK_WORDS 1024
#define WORDS 24

uintfptr_t *switch_task(uintfptr_t *sp);
void pendsv_handler(void);

static uintfptr_t vectors[64] __attribute__((aligned(256)));
static uintfptr_t stacks[TASKS + 1][STACK_WORDS] __attribute__((aligned(8)));
static uintfptr_t *saved_sp[TASKS + 1];
static volatile unsigned turns;
static volatile long sink;
static volatile float angle = 1;

KEPT void spend(int rounds)
{
    while (rounds--)
        sink = rounds;
}

KEPT void raise_interrupt(unsigned number)
{
    NVIC_PEND = 1u << number;
    __asm__ volatile("dsb; isb");
}

static void inner_handler(void)
{
    spend(150);
    kprof_alloc(1);
    angle = angle * 1.001f;
}

static void outer_handler(void)
{
    spend(100);
    raise_interrupt(1);
    spend(100);
    sink = 0;
}

static void svc_handler(void)
{
    spend(200);
    kprof_alloc(2);
    INTERRUPT_CONTROL = 1 << 28; /* PendSV */
}

KEPT void yield(void)
{
    __asm__ volatile("svc 0" : : : "memory");
    sink = 0;
}

__attribute__((used)) uintfptr_t *switch_task(uintfptr_t *sp)
{
    saved_sp[running_task] = sp;
    running_task = ++turns >= TURNS * TASKS ? 0 : turns % TASKS + 1;
    if (KPROF_WITH_MEASURES)
        kprof_thread_switch(running_task);
    return saved_sp[running_task];
}

/* In the instructions of Cortex-M0. A task's stack gets r4 to r11, lr, and perhaps s16 to s31. */
__asm__(".pushsection .text\n.syntax unified\n.globl pendsv_handler\n"
        ".type pendsv_handler, %function\npendsv_handler:\n"
        "mrs r0, psp\n"
#ifdef __ARM_FP
        "tst lr, #16; it eq; vstmdbeq r0!, {s16-s31}\n"
#endif
        "subs r0, #36; mov r1, r0; stm r1!, {r4-r7}\n"
        "mov r3, r8; mov r4, r9; mov r5, r10; mov r6, r11; mov r7, lr; stm r1!, {r3-r7}\n"
        "push {r0, lr}; bl switch_task; add sp, #8\n"
        "mov r1, r0; adds r1, #16; ldm r1!, {r3-r7}\n"
        "mov r8, r3; mov r9, r4; mov r10, r5; mov r11, r6; mov lr, r7; ldm r0!, {r4-r7}\n"
#ifdef __ARM_FP
        "tst lr, #16; it eq; vldmiaeq r1!, {s16-s31}\n"
#endif
        "msr psp, r1; bx lr\n"
        ".size pendsv_handler, . - pendsv_handler\n.popsection");

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void sorter(void)
{
    static char words[WORDS][12];

    for (unsigned long seed = 1;; yield()) {
        for (int word = 0; word < WORDS; word++) {
            seed = seed * 1103515245 + 12345;
            memcpy(words[word], &seed, sizeof seed);
        }
        qsort(words, WORDS, sizeof *words, compare);
    }
}

static void logger(void)
{
    static char line[80];

    for (;; yield())
        snprintf(line, sizeof line, "%6u %s %lx %f", turns, "turns", (unsigned long)sink,
                 (double)angle);
}

static void parser(void)
{
    for (;; yield()) {
        char *end;

        sink = strtol("123456789", &end, 10) / (long)(turns + 1) + (long)strtod("3.14159e3", &end);
        sink =
            strstr("the quick brown fox jumps over the lazy dog", turns & 1 ? "lazy" : "cat") != 0;
    }
}

/* Only r7 shows where this frame ends. */
KEPT void smooth(unsigned count)
{
    volatile float *values = __builtin_alloca(count * sizeof *values);

    for (unsigned index = 0; index < count; index++)
        angle = values[index] = sinf(angle) + sqrtf((float)index) + (float)exp((double)angle / 8);
}

static void filter(void)
{
    for (;; yield())
        smooth(turns % 4 + 1);
}

static void driver(void)
{
    for (;; yield())
        for (int round = 0; round < 2; round++)
            raise_interrupt(0);
}

KEPT void task_exit(void)
{
    for (;;)
        continue;
}

KEPT void add_task(unsigned number, void (*entry)(void), const char *name, uintfptr_t returns_to)
{
    uintfptr_t *frame = stacks[number] + STACK_WORDS - 8;

    frame[5] = returns_to;
    frame[6] = (uintfptr_t)entry & ~1ul;
    frame[7] = 1 << 24;
    frame[-1] = 0xfffffffd;
    saved_sp[number] = frame - 9;
    kprof_thread_name(number, name);
}

/* From here on this runs on the process stack, and handlers on another. */
KEPT void run_tasks(void)
{
    __asm__ volatile(".syntax unified; mov r0, sp; msr psp, r0; mrs r0, control; adds r0, #2\n"
                     "msr control, r0; isb; msr msp, %0"
                     :
                     : "r"(stacks[0] + STACK_WORDS)
                     : "r0", "cc", "memory");
    yield();
    sink = 0;
}

void workload(void)
{
    memcpy(vectors, (const void *)VECTOR_OFFSET, sizeof vectors);
    vectors[11] = (uintfptr_t)svc_handler;
    vectors[14] = (uintfptr_t)pendsv_handler;
    vectors[16] = (uintfptr_t)outer_handler;
    vectors[17] = (uintfptr_t)inner_handler;
    VECTOR_OFFSET = (uintfptr_t)vectors;
    PENDSV_PRIORITY = 0xc0 << 16;
    SVC_PRIORITY = 0x80u << 24;
    NVIC_PRIORITIES = 0x4080;
    NVIC_ENABLE = 3;
    if (kprof_choose_measures("alloc,offcpu") == 0)
        kprof_start(KPROF_MEASURES);

    /* Kernels differ in what a task would return to. */
    add_task(1, sorter, "Sort", (uintfptr_t)task_exit);
    add_task(2, logger, "Log", 0);
    add_task(3, parser, "Parse", 0xffffffff);
    add_task(4, filter, "Filter", (uintfptr_t)task_exit);
    add_task(5, driver, "Driver", (uintfptr_t)task_exit);
    run_tasks();
    sink = 0;
}
