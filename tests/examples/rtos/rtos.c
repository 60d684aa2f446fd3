#include "rtos.h"

#define TASKS_MAX 5
#define SYSTICK REGISTERS(0xe000e010)
#define INTERRUPT_CONTROL REGISTERS(0xe000ed04)
#define HANDLER_PRIORITIES REGISTERS(0xe000ed20)
#define LOWEST_PRIORITY 0xe0u

void tick_handler(void);
void switch_handler(void);
uint32_t *choose_task(uint32_t *sp);

volatile unsigned ticks;
static struct task tasks[TASKS_MAX], *pxCurrentTCB;
static unsigned task_count;

static struct task *xTaskGetIdleTaskHandle(void)
{
    return tasks;
}

/* The sampling timer has a higher priority, and so is not kept out. */
static void enter_critical(void)
{
    __asm__ volatile("msr basepri, %0" : : "r"(LOWEST_PRIORITY) : "memory");
}

static void leave_and_switch(void)
{
    *INTERRUPT_CONTROL = 1 << 28;
    __asm__ volatile("msr basepri, %0; isb" : : "r"(0) : "memory");
}

static void make_ready(struct task *task)
{
    traceMOVED_TASK_TO_READY_STATE(task);
    task->state = READY;
}

struct task *task_create(const char *name, void (*entry)(void))
{
    struct task *task = &tasks[task_count++];

    task->uxTCBNumber = task_count;
    task->pcTaskName = name;
    task->pxStack = task->stack;
    task->pxEndOfStack = &task->stack[STACK_WORDS - 1];
    task->sp = task->stack + STACK_WORDS - 16;
    task->sp[14] = (uint32_t)entry & ~1u;
    task->sp[15] = 1 << 24;
    traceTASK_CREATE(task);
    make_ready(task);
    return task;
}

void task_delete(struct task *task)
{
    enter_critical();
    traceTASK_DELETE(task);
    task->state = GONE;
    leave_and_switch();
}

void task_delay(unsigned duration)
{
    enter_critical();
    traceTASK_DELAY();
    pxCurrentTCB->state = WAITING;
    pxCurrentTCB->wakes_at = ticks + duration;
    leave_and_switch();
}

void queue_name(struct queue *queue, const char *name)
{
    traceQUEUE_REGISTRY_ADD(queue, name);
}

void queue_send(struct queue *queue)
{
    enter_critical();
    queue->items++;
    if (queue->receiver)
        make_ready(queue->receiver);
    queue->receiver = 0;
    leave_and_switch();
}

void queue_receive(struct queue *queue)
{
    for (enter_critical(); !queue->items; enter_critical()) {
        traceBLOCKING_ON_QUEUE_RECEIVE(queue);
        queue->receiver = pxCurrentTCB;
        pxCurrentTCB->state = WAITING;
        pxCurrentTCB->wakes_at = 0;
        leave_and_switch();
    }
    queue->items--;
    leave_and_switch();
}

void *heap_allocate(unsigned bytes)
{
    static char heap[64];
    void *address = bytes <= sizeof heap ? heap : 0;

    traceMALLOC(address, bytes);
    return address;
}

void tick_handler(void)
{
    traceTASK_INCREMENT_TICK(ticks);
    ticks++;
    for (struct task *task = tasks; task < tasks + task_count; task++)
        if (task->state == WAITING && task->wakes_at == ticks)
            make_ready(task);
    *INTERRUPT_CONTROL = 1 << 28;
}

__attribute__((used)) uint32_t *choose_task(uint32_t *sp)
{
    if (pxCurrentTCB)
        pxCurrentTCB->sp = sp;
    for (pxCurrentTCB = &tasks[task_count - 1]; pxCurrentTCB->state != READY;)
        pxCurrentTCB--;
    traceTASK_SWITCHED_IN();
    return pxCurrentTCB->sp;
}

__attribute__((naked)) void switch_handler(void)
{
    __asm__("mrs r0, psp; stmdb r0!, {r4-r11}; push {r0, lr}; bl choose_task; add sp, #8\n"
            "ldmia r0!, {r4-r11}; msr psp, r0; mvn lr, #2; bx lr");
}

void scheduler_start(void)
{
    static uint32_t unused_stack[8];

    *HANDLER_PRIORITIES = LOWEST_PRIORITY << 24 | LOWEST_PRIORITY << 16;
    SYSTICK[1] = configCPU_CLOCK_HZ / TICK_HZ - 1;
    SYSTICK[0] = 7;
    __asm__ volatile("msr psp, %0" : : "r"(unused_stack + 8));
    leave_and_switch();
}
