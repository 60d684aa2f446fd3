/*
 * Firmware on Arm's MPS2 that streams for SECONDS of guest time, and then prints a dump too.
 *
 * Each tick, Sensor works for SENSOR_INSTRUCTIONS. On every tenth it first wakes Logger, which
 * allocates 48 bytes and uses newlib. Doomed waits for a queue until it is deleted.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rtos.h"

#ifndef BAUD
#define BAUD 115200
#endif
#ifndef ARENA_BYTES
#define ARENA_BYTES 8192
#endif
#define SENSOR_INSTRUCTIONS 3000
#define SAMPLE_HZ 1000
#define SAMPLE_EXCEPTION (16 + 9)
#define FIFO_BYTES 16
#define CYCLES_A_BYTE ((10 * configCPU_CLOCK_HZ + BAUD - 1) / BAUD)

#define KEPT static __attribute__((noinline))
#define TIMER0 REGISTERS(0x40000000) /* control, value, reload, clear */
#define TIMER1 REGISTERS(0x40001000)
#define UART REGISTERS(0x40004000) /* data, state, control, interrupt, divider */

void boot(void);
void tick_handler(void);
void switch_handler(void);
extern char text_start[], text_end[], stack_end[];

static struct queue readings, nothing;
static struct task *doomed;
static volatile unsigned samples;

KPROF_SAMPLE_HANDLER(sample_handler, samples++; TIMER1[3] = 1;
                     TIMER1[2] = kprof_jitter(configCPU_CLOCK_HZ / SAMPLE_HZ))

__attribute__((used, section(".text.boot"))) static void (*const vectors[32])(void) = {
    (void (*)(void))(void *)stack_end, boot, [14] = switch_handler,
    tick_handler, [SAMPLE_EXCEPTION] = sample_handler};

static void put(int character)
{
    UART[0] = (uint32_t)character;
}

/* QEMU's UART is infinitely fast. This one takes ten bits for a byte, and holds 16 bytes. */
static kprof_size send(const void *bytes, kprof_size length)
{
    static uint32_t backlog, last_time; /* in cycles */
    uint32_t time = ~TIMER0[1];
    kprof_size taken = 0;

    backlog = time - last_time < backlog ? backlog - (time - last_time) : 0;
    last_time = time;
    for (; taken < length && backlog <= (FIFO_BYTES - 1) * CYCLES_A_BYTE; backlog += CYCLES_A_BYTE)
        put(((const uint8_t *)bytes)[taken++]);
    return taken;
}

static inline __attribute__((always_inline)) void spin(unsigned instructions)
{
    __asm__ volatile("1: subs %0, #2; bgt 1b" : "+l"(instructions) : : "cc");
}

KEPT void filter(void)
{
    spin(SENSOR_INSTRUCTIONS);
}

static void sensor(void)
{
    task_delay(1);
    task_delete(doomed);
    for (unsigned turn = 1; turn <= SECONDS * TICK_HZ; turn++) {
        task_delay(1);
        if (turn % 10 == 5)
            queue_send(&readings);
        filter();
    }
    kprof_stop();
    task_delay(~0u);
}

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void logger(void)
{
    static char lines[8][24];

    for (unsigned seed = 1;; qsort(lines, 8, sizeof *lines, compare)) {
        queue_receive(&readings);
        heap_allocate(48);
        heap_allocate(4800);
        for (int line = 0; line < 3; line++) {
            seed = seed * 1103515245 + 12345;
            snprintf(lines[seed >> 29], sizeof *lines, "%x %g", seed, (double)seed / 7);
        }
    }
}

static void wait_for_ever(void)
{
    queue_receive(&nothing);
}

/* Under icount, QEMU wakes from a real wfi one timer too late. */
KEPT void wait_for_interrupt(void)
{
    for (unsigned seen = ticks + samples; ticks + samples == seen;)
        spin(400);
}

static void idle(void)
{
    while (ticks < SECONDS * TICK_HZ + 3) {
        while (kprof_stream_binary(send) == KPROF_STREAM_MORE)
            continue;
        wait_for_interrupt();
    }
    while (kprof_stream_binary(send) > 0)
        continue;
    kprof_print(put);
    *REGISTERS(0xe000ed0c) = 0x05fa0004; /* a reset, which ends QEMU */
}

void boot(void)
{
    static kprof_u64 arena[ARENA_BYTES / 8];
    static uintfptr_t traced_vectors[32] __attribute__((aligned(128)));
    static struct kprof_config config = {.arena = arena,
                                         .arena_bytes = sizeof arena,
                                         .text_start = (uintfptr_t)text_start,
                                         .text_end = (uintfptr_t)text_end,
                                         .rate_hz = SAMPLE_HZ};

    UART[4] = configCPU_CLOCK_HZ / BAUD;
    UART[2] = 1;
    TIMER0[2] = UINT32_MAX;
    TIMER0[0] = 1;
    if (kprof_freertos_init(&config) ||
        kprof_trace_interrupts(traced_vectors, 32, SAMPLE_EXCEPTION) ||
        (KPROF_WITH_MEASURES && kprof_choose_measures("offcpu,alloc")) || kprof_start(MODE))
        kprof_print(put);
    task_create("Idle", idle);
    task_create("Logger", logger);
    doomed = task_create("Doomed", wait_for_ever);
    task_create("Sensor", sensor);
    queue_name(&readings, "sensor readings");
    TIMER1[2] = configCPU_CLOCK_HZ / SAMPLE_HZ;
    TIMER1[0] = 9;
    *REGISTERS(0xe000e100) = 1 << (SAMPLE_EXCEPTION - 16);
    scheduler_start();
}
