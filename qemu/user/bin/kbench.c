/* Kernel benchmarks: kbench [-j N] [WORKLOAD [n]] */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

#define PAGE_BYTES 4096L
#define PAGES_AT_ONCE 64
#define FILE_PAGES 32
#define JOBS_MAX 24
#define EXIT_USAGE 2

static void check(bool ok, const char *what)
{
    if (!ok)
        exit(report_errno(what));
}

static void check_child(pid_t pid)
{
    int status;

    check(pid > 0, "fork");
    check(waitpid(pid, &status, 0) == pid, "wait");
    if (status)
        exit(EXIT_FAILURE);
}

static void bench_syscall(long n)
{
    for (long round = 0; round < n; round++)
        getpid();
}

static void bench_pipe(long n)
{
    static char message[512];
    int there[2], back[2];
    pid_t pid;

    check(pipe(there) == 0 && pipe(back) == 0, "pipe");
    pid = fork();
    check(pid >= 0, "fork");
    close(pid ? there[0] : there[1]);
    close(pid ? back[1] : back[0]);
    if (pid == 0) {
        while (read(there[0], message, sizeof message) > 0)
            check(write(back[1], message, 1) == 1, "write");
        _exit(0);
    }
    for (long round = 0; round < n; round++) {
        check(write(there[1], message, sizeof message) == sizeof message, "write");
        check(read(back[0], message, 1) == 1, "read");
    }
    close(there[1]);
    check_child(pid);
    close(back[0]);
}

static void bench_fork(long n)
{
    static char name[] = "true";
    char *const argv[] = {name, NULL};

    for (long round = 0; round < n; round++) {
        pid_t pid = fork();

        if (pid == 0)
            check(execv("/bin/true", argv) == 0, "/bin/true");
        check_child(pid);
    }
}

static void bench_fault(long n)
{
    check(sbrk((ptrdiff_t)(-(uintptr_t)sbrk(0) % PAGE_BYTES)) != (void *)-1, "sbrk");
    for (long pages; n > 0; n -= pages) {
        volatile char *memory;

        pages = n < PAGES_AT_ONCE ? n : PAGES_AT_ONCE;
        memory = sbrk(pages * PAGE_BYTES);
        check(memory != (void *)-1, "sbrk");
        for (long page = 0; page < pages; page++)
            memory[page * PAGE_BYTES] = 1;
        sbrk(-pages * PAGE_BYTES);
    }
}

static void bench_file(long n)
{
    static long page[PAGE_BYTES / sizeof(long)];
    char path[32];

    sniprintf(path, sizeof path, "/tmp/kbench.%d", (int)getpid());
    for (long round = 0; round < n; round++) {
        int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);

        check(fd >= 0, path);
        for (page[0] = 0; page[0] < FILE_PAGES; page[0]++)
            check(write(fd, page, sizeof page) == sizeof page, path);
        check(lseek(fd, 0, SEEK_SET) == 0, path);
        for (long index = 0; index < FILE_PAGES; index++)
            check(read(fd, page, sizeof page) == sizeof page && page[0] == index, path);
        check(close(fd) == 0 && unlink(path) == 0, path);
    }
}

static void call_kernel(enum kbench_target target, long n, const char *name, const char *if_absent)
{
    long result = 0;

    if (checked_syscall(SYS_KBENCH, target, (uintptr_t)n, (uintptr_t)&result) < 0) {
        fiprintf(stderr, "kbench: %s\n", if_absent);
        exit(EXIT_FAILURE);
    }
    iprintf("%s = %ld\n", name, result);
}

static void bench_extra(long n)
{
    call_kernel(KBENCH_EXTRA, n, "extra", "this kernel has no kbench_extra; set KERNEL_SRC");
}

static void bench_module(long n)
{
    call_kernel(KBENCH_MODULE, n, "module", "no module is loaded; try `modload crc.ko`");
}

static const struct workload {
    const char *name;
    void (*run)(long n);
    long n;
    bool standard;
} workloads[] = {
    {"syscall", bench_syscall, 100000, true}, {"pipe", bench_pipe, 4000, true},
    {"fork", bench_fork, 150, true},          {"fault", bench_fault, 8000, true},
    {"file", bench_file, 100, true},          {"extra", bench_extra, 1, false},
    {"module", bench_module, 100, false},     {NULL, NULL, 0, false},
};

static void run_workload(const struct workload *workload, long n, long jobs)
{
    uint64_t start = uptime_ns();
    pid_t pids[JOBS_MAX];

    fflush(stdout);
    for (long job = 1; job < jobs; job++) {
        pids[job] = fork();
        if (pids[job] == 0) {
            workload->run(n);
            exit(EXIT_SUCCESS);
        }
    }
    workload->run(n);
    for (long job = 1; job < jobs; job++)
        check_child(pids[job]);
    if (workload->standard)
        iprintf("kbench: %-7s %7ld rounds in %7lu us\n", workload->name, n * jobs,
                (unsigned long)((uptime_ns() - start) / 1000));
}

static _Noreturn void bad_usage(void)
{
    fiprintf(stderr, "usage: kbench [-j 1..%d] [WORKLOAD [n]]\nworkloads:", JOBS_MAX);
    for (const struct workload *workload = workloads; workload->name; workload++)
        fiprintf(stderr, " %s", workload->name);
    fputc('\n', stderr);
    exit(EXIT_USAGE);
}

static long parse_number(const char *text)
{
    char *end;
    long number;

    errno = 0;
    number = strtol(text, &end, 10);
    if (errno || end == text || *end)
        bad_usage();
    return number;
}

int main(int argc, char **argv)
{
    bool ran = false;
    long jobs = 1;

    for (argv++; *argv && strncmp(*argv, "-j", 2) == 0; argv++, argc--) {
        if (!argv[0][2] && argv[1]) {
            argc--;
            jobs = parse_number(*++argv);
        } else {
            jobs = parse_number(*argv + 2);
        }
    }
    if (jobs < 1 || jobs > JOBS_MAX || argc > 3)
        bad_usage();
    for (const struct workload *workload = workloads; workload->name; workload++) {
        if (argv[0] ? strcmp(argv[0], workload->name) == 0 : workload->standard) {
            run_workload(workload, argc > 2 ? parse_number(argv[1]) : workload->n, jobs);
            ran = true;
        }
    }
    if (!ran)
        bad_usage();
    return EXIT_SUCCESS;
}
