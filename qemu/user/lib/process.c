/* What newlib asks of the system for processes, memory and time, and a little more of POSIX. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

#define NS_PER_SECOND 1000000000

#define SAME_AS_NEWLIB(name, number) _Static_assert((name) == (number), #name);
ABI_ERRORS(SAME_AS_NEWLIB)

long checked_syscall(enum syscall_number number, uintptr_t a, uintptr_t b, uintptr_t c)
{
    long result = raw_syscall(number, a, b, c, 0);

    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

void _exit(int status)
{
    for (;;)
        checked_syscall(SYS_EXIT, (uintptr_t)status, 0, 0);
}

pid_t fork(void)
{
    return (pid_t)checked_syscall(SYS_FORK, 0, 0, 0);
}

pid_t waitpid(pid_t pid, int *status, int options)
{
    if (options) {
        errno = EINVAL;
        return -1;
    }
    return (pid_t)checked_syscall(SYS_WAIT, (uintptr_t)pid, (uintptr_t)status, 0);
}

pid_t wait(int *status)
{
    return waitpid(-1, status, 0);
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    return (int)checked_syscall(SYS_EXEC, (uintptr_t)path, (uintptr_t)argv, (uintptr_t)envp);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

/* The search path is /bin. */
int execvp(const char *name, char *const argv[])
{
    char path[PATH_BYTES + 1];

    sniprintf(path, sizeof path, "%s%s", strchr(name, '/') ? "" : "/bin/", name);
    return execv(path, argv);
}

int kill(pid_t pid, int signal)
{
    return (int)checked_syscall(SYS_KILL, (uintptr_t)pid, (uintptr_t)signal, 0);
}

pid_t getpid(void)
{
    return (pid_t)checked_syscall(SYS_GETPID, 0, 0, 0);
}

uid_t getuid(void)
{
    return (uid_t)checked_syscall(SYS_GETUID, 0, 0, 0);
}

int setuid(uid_t uid)
{
    return (int)checked_syscall(SYS_SETUID, uid, 0, 0);
}

void *sbrk(ptrdiff_t change)
{
    return (void *)checked_syscall(SYS_SBRK, (uintptr_t)change, 0, 0);
}

int usleep(useconds_t microseconds)
{
    return (int)checked_syscall(SYS_SLEEP, microseconds / 1000 + (microseconds % 1000 != 0), 0, 0);
}

unsigned sleep(unsigned seconds)
{
    checked_syscall(SYS_SLEEP, (uintptr_t)seconds * 1000, 0, 0);
    return 0;
}

uint64_t uptime_ns(void)
{
    uint64_t now = 0;

    checked_syscall(SYS_CLOCK, (uintptr_t)&now, 0, 0);
    return now;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    uint64_t now = uptime_ns();

    (void)zone;
    time->tv_sec = (time_t)(now / NS_PER_SECOND);
    time->tv_usec = (suseconds_t)(now % NS_PER_SECOND / 1000);
    return 0;
}

/* The kernel keeps no CPU times, so clock() gives the time since boot. */
clock_t times(struct tms *spent)
{
    *spent = (struct tms){.tms_utime = (clock_t)(uptime_ns() / (NS_PER_SECOND / CLOCKS_PER_SEC))};
    return spent->tms_utime;
}
