#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ITEMS_BETWEEN_LOOKS 1024
#define QUIET_SECONDS 0.5
#define SECONDS_BETWEEN_LINES 0.1

static bool is_shown;

void progress(const char *task, size_t done, size_t total)
{
    static double next_line;
    struct timespec time;
    double now;

    if (done % ITEMS_BETWEEN_LOOKS != 0)
        return;
    clock_gettime(CLOCK_MONOTONIC, &time);
    now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    if (next_line == 0)
        next_line = now + QUIET_SECONDS;
    if (now < next_line)
        return;
    next_line = now + SECONDS_BETWEEN_LINES;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[Kkprof: %s, %zu%%", task, total ? done * 100 / total : 0);
        is_shown = true;
    }
}

void progress_end(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
