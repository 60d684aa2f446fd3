/* A Linux program that samples a workload on the real CPU, from a timer's signal. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <ucontext.h>

#include "../../qemu/examples/example.h"

extern char __executable_start[], etext[];
static kprof_u64 arena[1 << 18];
static uintfptr_t end_of_stack;
static volatile unsigned samples;

static void on_timer(int number, siginfo_t *about, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)number, (void)about;
    kprof_sample_stack(0, (uintfptr_t)registers[REG_RIP], (uintfptr_t)registers[REG_RSP],
                       (uintfptr_t)registers[REG_RBP], 0, end_of_stack);
    samples++;
}

static void put(int character)
{
    putchar(character);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};

    (void)argc;
    end_of_stack = (uintfptr_t)argv;
    kprof_init(&(struct kprof_config){.arena = arena,
                                      .arena_bytes = sizeof arena,
                                      .text_start = (uintfptr_t)__executable_start,
                                      .text_end = (uintfptr_t)etext});
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    kprof_start(KPROF_SAMPLES | KPROF_STACKS);
    while (samples < 3000)
        workload();
    kprof_stop();
    return kprof_print(put);
}
