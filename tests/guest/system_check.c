/* The reference kernel as a newlib program sees it. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int status_of(void (*child)(void))
{
    pid_t pid = fork();
    int status = -1;

    if (pid == 0) {
        child();
        _exit(7);
    }
    assert(waitpid(pid, &status, 0) == pid);
    return status;
}

static volatile int private_copy = 1;

static void change_copy(void)
{
    private_copy = 2;
}

static void touch_kernel(void)
{
    private_copy = *(volatile int *)(intptr_t)(int32_t)0x80100000;
}

static void write_text(void)
{
    *(volatile char *)(uintptr_t)change_copy = 0;
}

/* Two processes add in floating point for many ticks, and a third never yields. */
static void check_preemption(void)
{
    pid_t spinner = fork(), adder;
    double step, sum = 0;
    int status = -1;

    if (spinner == 0)
        for (;;)
            continue;
    adder = fork();
    step = adder ? 0.5 : 0.25;
    for (int round = 0; round < 2000000; round++)
        sum += step;
    assert(sum == 2000000 * step);
    if (adder == 0)
        _exit(0);
    assert(waitpid(adder, &status, 0) == adder && status == 0);
    assert(kill(spinner, SIGKILL) == 0 && wait(&status) == spinner && WTERMSIG(status) == SIGKILL);
}

int main(int argc, char **argv)
{
    assert(WEXITSTATUS(status_of(change_copy)) == 7 && private_copy == 1);
    assert(WTERMSIG(status_of(touch_kernel)) == SIGSEGV);
    assert(WTERMSIG(status_of(write_text)) == SIGSEGV);
    assert(write(STDOUT_FILENO, (void *)(intptr_t)-4096, 1) == -1 && errno == EFAULT);
    assert(!fopen("absent", "r") && errno == ENOENT);
    check_preemption();
    printf("%.4f %s %s\n", sin(argc), argv[1], getenv("GREETING"));
    return 0;
}
