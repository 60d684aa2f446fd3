/*
 * A tiny RTOS for Cortex-M3. It calls the trace macros where FreeRTOS documents that it does, and
 * has the names that they rely on.
 */
#ifndef RTOS_H
#define RTOS_H

#include <stdint.h>

#define configCPU_CLOCK_HZ 25000000
#define TICK_HZ 500
#include "kprof_freertos.h"

#define REGISTERS(address) ((volatile uint32_t *)(address))
#define STACK_WORDS 512

struct task {
    uint32_t *sp;
    unsigned uxTCBNumber;
    const char *pcTaskName;
    uint32_t *pxStack, *pxEndOfStack;
    enum {
        READY,
        WAITING,
        GONE
    } state;
    unsigned wakes_at;
    uint32_t stack[STACK_WORDS] __attribute__((aligned(8)));
};

struct queue {
    unsigned items;
    struct task *receiver;
};

extern volatile unsigned ticks;

/* Each has a higher priority than those before it. The first is the idle task. */
struct task *task_create(const char *name, void (*entry)(void));
void task_delete(struct task *task);
void task_delay(unsigned duration);
void scheduler_start(void);

void queue_name(struct queue *queue, const char *name);
void queue_send(struct queue *queue);
void queue_receive(struct queue *queue);
void *heap_allocate(unsigned bytes);

#endif
