/* Requests to the running kernel. */
#include <stdarg.h>
#include <stdio.h>

#include "kgmon.h"

#define FIRST_GUESS_BYTES (256u << 10)

bool complain(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("kgmon: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

static bool succeeded(int error, const char *purpose)
{
    const char *advice = error == KPROF_EPERM   ? "; run kgmon as the privileged user"
                         : error == KPROF_ERATE ? ", by adding -r"
                                                : "";

    return !error || complain("cannot %s: %s%s", purpose, kprof_strerror(error), advice);
}

bool kernel_command(enum kprof_op op, unsigned value, const char *purpose)
{
    struct kprof_request request = {.op = op, .value = value};

    return succeeded(kprof_call(&request), purpose);
}

bool kernel_status(struct kprof_status *status)
{
    struct kprof_request request = {
        .op = KPROF_OP_STATUS, .buffer = (uintptr_t)status, .length = sizeof *status};

    *status = (struct kprof_status){0};
    return succeeded(kprof_call(&request), "read the state");
}

uint8_t *kernel_dump(size_t *length)
{
    struct kprof_request request = {.op = KPROF_OP_DUMP, .length = FIRST_GUESS_BYTES};
    uint8_t *dump = NULL;
    int error;

    do {
        /* With room to spare, in case someone else restarts profiling meanwhile. */
        request.length += request.length / 8;
        free(dump);
        dump = reallocate(NULL, (size_t)request.length, 1);
        request.buffer = (uintptr_t)dump;
        error = kprof_call(&request);
    } while (error == KPROF_ESPACE);
    *length = (size_t)request.length;
    if (succeeded(error, "read the profile"))
        return dump;
    free(dump);
    return NULL;
}
