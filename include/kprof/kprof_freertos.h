/*
 * kprof for FreeRTOS on one core. Include this at the end of FreeRTOSConfig.h, and call
 * kprof_freertos_init before any task is created. It fills in FreeRTOS's trace macros, so it
 * excludes any other tracer. Each part costs nothing unless its feature of kprof is compiled in.
 */
#ifndef KPROF_FREERTOS_H
#define KPROF_FREERTOS_H

/* With these, each task has a number and a known stack, and the idle task can be told. */
#undef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#undef INCLUDE_xTaskGetIdleTaskHandle
#define INCLUDE_xTaskGetIdleTaskHandle 1

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "kprof_freertos.h is for one core"
#endif

#ifndef __ASSEMBLER__
#include "kprof.h"
#ifndef KPROF_CLOCK_H
#include "clock.h"
#endif

#if !KPROF_WITH_THREADS
#error "for FreeRTOS, define KPROF_WITH_STACKS=1 or KPROF_WITH_THREADS=1, alike for every file"
#endif

KPROF_BEGIN_DECLS

/* kprof's own: the running task. Its definition is weak, so that every file may have it. */
struct kprof_freertos_task {
    unsigned number, is_idle;
    uintfptr_t stack_start, stack_end;
};
extern volatile struct kprof_freertos_task kprof_freertos_task;
__attribute__((__weak__)) volatile struct kprof_freertos_task kprof_freertos_task;

static inline KPROF_UNTRACED unsigned kprof_freertos_thread(void)
{
    return kprof_freertos_task.number;
}

static inline KPROF_UNTRACED uintfptr_t kprof_freertos_stack_end(uintfptr_t sp)
{
    uintfptr_t end = kprof_freertos_task.stack_end;

    if (sp >= kprof_freertos_task.stack_start && sp < end)
        return end;
#if defined(KPROF_ARCH_CORTEX_M) && KPROF_WITH_STACKS
    return kprof_main_stack_end(sp);
#else
    return 0;
#endif
}

/* A sample may come between any two of these stores, and must not see two tasks' bounds mixed. */
static inline KPROF_UNTRACED void kprof_freertos_note_task(unsigned number, unsigned is_idle,
                                                           uintfptr_t stack_start,
                                                           uintfptr_t stack_end)
{
    kprof_freertos_task.stack_end = 0;
    kprof_freertos_task.stack_start = stack_start;
    kprof_freertos_task.stack_end = stack_end;
    kprof_freertos_task.number = number;
    kprof_freertos_task.is_idle = is_idle;
}

/* SysTick can be the cycle counter, unless FreeRTOS stops it for long sleeps. */
#if defined(KPROF_ARCH_CORTEX_M) && KPROF_WITH_DURATION && \
    (!defined(configUSE_TICKLESS_IDLE) || configUSE_TICKLESS_IDLE == 0)
#define KPROF_FREERTOS_CYCLES kprof_systick_cycles
#else
#define KPROF_FREERTOS_CYCLES 0
#endif

static inline int kprof_freertos_configure(struct kprof_config *config, kprof_u64 systick_hz)
{
    kprof_u64 (*systick)(void) = KPROF_FREERTOS_CYCLES;

    config->current_thread = kprof_freertos_thread;
    config->stack_end = kprof_freertos_stack_end;
    if (systick && !config->read_cycles) {
        config->read_cycles = systick;
        config->cycles_hz = systick_hz;
    }
    if (KPROF_WITH_TRACE && !config->empty_function)
        config->empty_function = kprof_empty_function;
    return kprof_init(config);
}

KPROF_END_DECLS

/* kprof_init, after it has added to the configuration what FreeRTOS knows. */
#ifdef configSYSTICK_CLOCK_HZ
#define kprof_freertos_init(...) kprof_freertos_configure((__VA_ARGS__), configSYSTICK_CLOCK_HZ)
#else
#define kprof_freertos_init(...) kprof_freertos_configure((__VA_ARGS__), configCPU_CLOCK_HZ)
#endif

#define KPROF_FREERTOS_NUMBER(task) ((unsigned)(task)->uxTCBNumber)

#define traceTASK_CREATE(task) kprof_thread_name(KPROF_FREERTOS_NUMBER(task), (task)->pcTaskName)

/* The idle task is always ready, and its wait to run would outweigh every other. */
#define traceTASK_SWITCHED_IN()                                                                  \
    do {                                                                                         \
        if (KPROF_FREERTOS_NUMBER(pxCurrentTCB) == kprof_freertos_task.number)                   \
            break;                                                                               \
        kprof_thread_switch(KPROF_FREERTOS_NUMBER(pxCurrentTCB));                                \
        if (KPROF_WITH_MEASURES && kprof_freertos_task.is_idle)                                  \
            kprof_thread_forget(kprof_freertos_task.number);                                     \
        kprof_freertos_note_task(KPROF_FREERTOS_NUMBER(pxCurrentTCB),                            \
                                 KPROF_WITH_MEASURES &&pxCurrentTCB == xTaskGetIdleTaskHandle(), \
                                 (uintfptr_t)pxCurrentTCB->pxStack,                              \
                                 (uintfptr_t)(pxCurrentTCB->pxEndOfStack + 1));                  \
    } while (0)

#define traceTASK_DELETE(task)                            \
    do {                                                  \
        if ((task) == pxCurrentTCB)                       \
            kprof_thread_exit();                          \
        kprof_thread_forget(KPROF_FREERTOS_NUMBER(task)); \
    } while (0)

/* FreeRTOS calls each of these with its scheduler suspended, or in a critical section. */
#define KPROF_FREERTOS_BLOCK(object) kprof_thread_block(kprof_freertos_task.number, object)
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue) KPROF_FREERTOS_BLOCK(queue)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) KPROF_FREERTOS_BLOCK(queue)
#define traceBLOCKING_ON_QUEUE_SEND(queue) KPROF_FREERTOS_BLOCK(queue)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) KPROF_FREERTOS_BLOCK(group)
#define traceEVENT_GROUP_SYNC_BLOCK(group, set, awaited) KPROF_FREERTOS_BLOCK(group)
#define traceTASK_NOTIFY_TAKE_BLOCK(...) KPROF_FREERTOS_BLOCK(0)
#define traceTASK_NOTIFY_WAIT_BLOCK(...) KPROF_FREERTOS_BLOCK(0)
#define traceTASK_DELAY() KPROF_FREERTOS_BLOCK(0)
#define traceTASK_DELAY_UNTIL(tick) KPROF_FREERTOS_BLOCK(0)
#define traceMOVED_TASK_TO_READY_STATE(task) kprof_thread_wake(KPROF_FREERTOS_NUMBER(task))

/* Another task's stack is not ours to take, so its wait is not billed. */
#define traceTASK_SUSPEND(task)                               \
    do {                                                      \
        if ((task) == pxCurrentTCB)                           \
            KPROF_FREERTOS_BLOCK(0);                          \
        else                                                  \
            kprof_thread_forget(KPROF_FREERTOS_NUMBER(task)); \
    } while (0)

#define traceQUEUE_REGISTRY_ADD(queue, name) kprof_key_name((uintfptr_t)(queue), name)

#define traceMALLOC(address, bytes) \
    do {                            \
        if (address)                \
            kprof_alloc(bytes);     \
    } while (0)

/* So that the cycle counter makes no lap unseen. */
#if KPROF_WITH_DURATION
#define traceTASK_INCREMENT_TICK(count) ((void)kprof_read_cycles())
#endif

#endif

#endif
