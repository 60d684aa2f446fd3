/* app WORKLOAD n: a program with a known profile, to be built with -pg. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/gmon.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "spin.h"
#include "split.h"

KEPT void spin(long milliseconds)
{
    SPIN_MS(milliseconds);
}

KEPT double weigh(double a, double b, double c, double d, double e, double f, double g, double h)
{
    return a + 2 * b + 4 * c + 8 * d + 16 * e + 32 * f + 64 * g + 128 * h;
}

KEPT double add_up(int count, ...)
{
    va_list arguments;
    double sum = 0;

    va_start(arguments, count);
    while (count--)
        sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

KEPT void floats(long n)
{
    double sum = 0;

    while (n-- > 0)
        sum += weigh(0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5) + add_up(3, 0.25, 0.5, 1.0);
    printf("sum = %.2f\n", sum);
}

KEPT void paused(long n)
{
    run_calls(n);
    spin(100);
    moncontrol(0);
    run_calls(10 * n);
    spin(300);
    moncontrol(1);
    run_calls(n);
    spin(100);
}

KEPT void forked(long n)
{
    run_calls(n);
    if (fork() == 0) {
        run_calls(10 * n);
        spin(200);
    } else {
        wait(NULL);
    }
}

/* One system call that takes that long, with masked.c in the kernel. */
KEPT void in_kernel(long milliseconds)
{
    long result;

    checked_syscall(SYS_KBENCH, KBENCH_EXTRA, (uintptr_t)milliseconds / 2, (uintptr_t)&result);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long n);
    } workloads[] = {{"split", run_split}, {"spin", spin},   {"floats", floats},
                     {"paused", paused},   {"fork", forked}, {"kernel", in_kernel}};
    long n = argc == 3 ? strtol(argv[2], NULL, 10) : 1000;

    for (size_t index = 0; argc == 3 && index < sizeof workloads / sizeof *workloads; index++)
        if (strcmp(argv[1], workloads[index].name) == 0) {
            workloads[index].run(n);
            return 0;
        }
    return run_calls(n) != 8 * n;
}
