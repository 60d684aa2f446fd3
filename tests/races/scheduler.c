/*
 * In most rounds one thread runs at a time, and a seed decides where it stops and which is next.
 * So a failure repeats, and a busy host finds as much as an idle one. The turn passes through a
 * futex, which ThreadSanitizer does not see: to it, the threads run in parallel. In the other
 * rounds they do.
 */
#include "scheduler.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../hosted/fixture.h"

#define DEFAULT_ROUNDS 200
#define PARALLEL_EVERY 10

static struct thread {
    pthread_t handle;
    sem_t begun, ended;
    void (*function)(void);
    uint32_t has_turn;
    uint32_t mean_run; /* atomic operations between switches */
    bool is_done;
} threads[THREADS_MAX];

static unsigned thread_count, threads_ready;
static uint64_t round_seed;
static bool is_parallel;
static __thread struct thread *self;
static __thread uint64_t seed;
static __thread unsigned steps_left;
static __thread void (*pending_interrupt)(void);

__thread unsigned this_thread;
enum race_fault race_fault;

const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "halt_on_error=1 atexit_sleep_ms=0";
}

unsigned choose(unsigned limit)
{
    return random_below(&seed, limit);
}

static void give_turn(struct thread *thread)
{
    __atomic_store_n(&thread->has_turn, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &thread->has_turn, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void await_turn(void)
{
    while (!__atomic_exchange_n(&self->has_turn, 0, __ATOMIC_ACQUIRE))
        syscall(SYS_futex, &self->has_turn, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
}

/* Returns false if no other thread is left. */
static bool pass_turn(void)
{
    struct thread *others[THREADS_MAX];
    unsigned count = 0;

    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread != self && !thread->is_done)
            others[count++] = thread;
    if (count)
        give_turn(others[choose(count)]);
    return count != 0;
}

void give_way(void)
{
    if (self && is_parallel)
        sched_yield();
    else if (self && pass_turn())
        await_turn();
}

void interrupt_after(unsigned steps, void (*interrupt)(void))
{
    steps_left = steps;
    pending_interrupt = interrupt;
}

int cancel_interrupt(void)
{
    int was_pending = pending_interrupt != NULL;

    pending_interrupt = NULL;
    return was_pending;
}

void maybe_switch(void)
{
    void (*interrupt)(void) = pending_interrupt;

    if (interrupt && steps_left-- == 0) {
        pending_interrupt = NULL;
        interrupt();
    }
    if (self && !is_parallel && choose(self->mean_run) == 0)
        give_way();
}

static void play_part(void)
{
    seed = round_seed + 0x9e3779b97f4a7c15 * (this_thread + 1);
    if (is_parallel) {
        __atomic_fetch_add(&threads_ready, 1, __ATOMIC_RELAXED);
        while (__atomic_load_n(&threads_ready, __ATOMIC_RELAXED) < thread_count)
            sched_yield();
    } else {
        await_turn();
    }
    self->function();
    self->is_done = true;
    if (!is_parallel)
        pass_turn();
}

/* A thread serves every round, since a new one costs more than most rounds do. */
static void *serve(void *thread)
{
    self = thread;
    this_thread = (unsigned)(self - threads);
    while (sem_wait(&self->begun) == 0) {
        play_part();
        sem_post(&self->ended);
    }
    abort();
}

static void prepare_thread(struct thread *thread, void (*function)(void), const cpu_set_t *cpus)
{
    if (!thread->function) {
        assert_ok(sem_init(&thread->begun, 0, 0));
        assert_ok(sem_init(&thread->ended, 0, 0));
        assert_ok(pthread_create(&thread->handle, NULL, serve, thread));
    }
    assert_ok(pthread_setaffinity_np(thread->handle, sizeof *cpus, cpus));
    thread->function = function;
    thread->is_done = false;
    /* Some threads stop at almost every step, while others do whole calls in between. */
    thread->mean_run = 2u << 2 * choose(5);
}

void run_threads(void (*const *functions)(void))
{
    cpu_set_t cpus;

    /* Threads that take turns switch far faster on one CPU. */
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    if (is_parallel)
        assert_ok(sched_getaffinity(0, sizeof cpus, &cpus));
    for (thread_count = threads_ready = 0; functions[thread_count]; thread_count++) {
        assert_true(thread_count < THREADS_MAX);
        prepare_thread(&threads[thread_count], functions[thread_count], &cpus);
    }
    for (unsigned index = 0; index < thread_count; index++)
        assert_ok(sem_post(&threads[index].begun));
    if (!is_parallel)
        pass_turn();
    for (unsigned index = 0; index < thread_count; index++)
        assert_ok(sem_wait(&threads[index].ended));
}

void run_rounds(void (*round)(void))
{
    const char *fault = getenv("RACE_FAULT"), *wanted = getenv("RACE_ROUNDS");
    unsigned long rounds = wanted ? strtoul(wanted, NULL, 10) : DEFAULT_ROUNDS;

    assert_true(rounds > 0);
    if (fault) {
        race_fault = strcmp(fault, "unordered") == 0 ? FAULT_UNORDERED : FAULT_DIVIDED;
        assert_true(race_fault == FAULT_UNORDERED || strcmp(fault, "divided") == 0);
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* so that any thread may assert */
    for (unsigned long number = 1; number <= rounds; number++) {
        seed = round_seed = number * 0xd1342543de82ef95;
        is_parallel = number % PARALLEL_EVERY == 0;
        round();
    }
}
