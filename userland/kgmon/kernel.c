/* Requests to the running kernel. */
#include <stddef.h>
#include <string.h>

#include "kgmon.h"

#define FIRST_GUESS_BYTES (256u << 10)
#define EVENT_GUESS_BYTES 4

static const char *advice_for(int error)
{
    switch (error) {
    case KPROF_EPERM:
        return "; run kgmon as the privileged user";
    case KPROF_ERATE:
    case KPROF_EMIXED:
        return ", by adding -r";
    case KPROF_ENOEXIT:
        return "; build it with PROFILE=timing, or see porting-timing.md in the manual";
    default:
        return "";
    }
}

static bool succeeded(int error, const char *purpose)
{
    return !error || complain("cannot %s: %s%s", purpose, kprof_strerror(error), advice_for(error));
}

bool kernel_set_filters(const struct kprof_range *ranges, unsigned count)
{
    struct kprof_request request = {
        .op = KPROF_OP_SET_FILTERS, .buffer = (uintptr_t)ranges, .length = count * sizeof *ranges};

    return succeeded(kprof_call(&request), "set up the trace");
}

bool kernel_choose_measures(const char *names)
{
    char known[1024] = "";
    struct kprof_request choice = {
        .op = KPROF_OP_CHOOSE_MEASURES, .buffer = (uintptr_t)names, .length = strlen(names)};
    struct kprof_request listing = {
        .op = KPROF_OP_LIST_MEASURES, .buffer = (uintptr_t)known, .length = sizeof known - 1};
    int error = kprof_call(&choice);

    if (error == KPROF_ENOMEASURE && kprof_call(&listing) == 0)
        return complain("cannot record %s: this kernel's measures are %s", names, known);
    /* Release 1.0 does not know the request. */
    return succeeded(error == KPROF_EINVAL ? KPROF_ENOTSUP : error, "record measures");
}

bool kernel_command(enum kprof_op op, unsigned value, const char *purpose)
{
    struct kprof_request request = {.op = op, .value = value};

    return succeeded(kprof_call(&request), purpose);
}

/* Finding every loss takes a search of the trace. */
bool kernel_status(struct kprof_status *status, bool with_losses)
{
    struct kprof_request request = {
        .op = KPROF_OP_STATUS,
        .buffer = (uintptr_t)status,
        .length = with_losses ? sizeof *status : offsetof(struct kprof_status, outside_events)};

    *status = (struct kprof_status){0};
    return succeeded(kprof_call(&request), "read the state");
}

uint8_t *kernel_dump(enum kprof_op op, size_t *length)
{
    struct kprof_request request = {.op = op, .length = FIRST_GUESS_BYTES};
    struct kprof_status status;
    uint8_t *dump = NULL;
    int error;

    if (!kernel_status(&status, false))
        return NULL;
    request.length += *length ? *length + *length / 2 : status.events * EVENT_GUESS_BYTES;
    do {
        /* With room to spare, since recording may be on. */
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
