/* Runs a case's threads, in an order that a seed chooses or else in parallel. */
#ifndef RACES_SCHEDULER_H
#define RACES_SCHEDULER_H

#define THREADS_MAX 6

/* Planted in the core by the variable RACE_FAULT, to show that the cases can fail. */
enum race_fault {
    FAULT_NONE,
    FAULT_UNORDERED, /* every operation is relaxed */
    FAULT_DIVIDED    /* additions, swaps and exchanges are a load and then a store */
};
extern enum race_fault race_fault;

/* Calls `round` again and again, each time with another schedule. RACE_ROUNDS says how often. */
void run_rounds(void (*round)(void));

/* Runs each function in a thread of its own, and waits for them all. The list ends with null. */
void run_threads(void (*const *functions)(void));
#define RUN_TOGETHER(...) run_threads((void (*const[])(void)){__VA_ARGS__, 0})

/* The caller's place in that list. Outside run_threads it is 0. */
extern __thread unsigned this_thread;

/* Neither orders any memory access, as ThreadSanitizer sees it. The second is for waiting. */
void maybe_switch(void);
void give_way(void);

/* Calls `interrupt` in this thread, once, after that many more atomic operations. */
void interrupt_after(unsigned steps, void (*interrupt)(void));

/* Returns whether it had yet to come. */
int cancel_interrupt(void);

/* A number below the limit, from the round's seed and the thread's. */
unsigned choose(unsigned limit);

#endif
