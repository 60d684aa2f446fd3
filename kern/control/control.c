/* The one entry point behind kgmon. Everything that it is given is untrusted. */
#include "../arena/root.h"
#include "../dump/dump.h"

#if KPROF_WITH_CONTROL

/* Room for a dump to grow between being measured and being taken: this, plus half its size. */
#define GROWTH_BYTES 65536

/* The caller's buffer. Bytes beyond its end are counted, so that it learns the size it needs. */
struct reply {
    uintfptr_t buffer;
    kprof_u64 room, length;
};

static int append_reply(void *context, const void *bytes, kprof_size length)
{
    struct reply *reply = context;
    kprof_u64 offset = reply->length;

    reply->length += length;
    if (offset >= reply->room)
        return 0;
    if (length > reply->room - offset)
        length = (kprof_size)(reply->room - offset);
    return kprof_core.copy_out(reply->buffer + (uintfptr_t)offset, bytes, length);
}

/* A short buffer gets the fields that its program knows of. */
static KPROF_NOINLINE int reply_with_status(struct reply *reply)
{
    struct kprof_status status;
    int error = kprof_read_status(
        &status, reply->room > __builtin_offsetof(struct kprof_status, outside_events));

    if (error)
        return error;
    return append_reply(reply, &status, sizeof status) ? KPROF_EFAULT : 0;
}

static int reply_with_dump(struct reply *reply)
{
    int error = kprof_dump(append_reply, reply);

    if (error)
        return error == KPROF_EWRITE ? KPROF_EFAULT : error;
    return reply->length > reply->room ? KPROF_ESPACE : 0;
}

static int append_or_fail(void *context, const void *bytes, kprof_size length)
{
    struct reply *reply = context;

    return append_reply(reply, bytes, length) || reply->length > reply->room;
}

/*
 * Counts that were zeroed cannot be put back. So a plain dump goes first, to show that the buffer
 * is writable and large enough.
 */
static int reply_and_reset(struct reply *reply)
{
    int error = reply_with_dump(reply);

    if (error && error != KPROF_ESPACE)
        return error;
    reply->length += reply->length / 2 + GROWTH_BYTES;
    if (reply->length > reply->room)
        return KPROF_ESPACE;
    reply->length = 0;
    return kprof_dump_and_reset(append_or_fail, reply);
}

static int reply_with_measures(KPROF_UNUSED struct reply *reply)
{
#if KPROF_WITH_MEASURES
    for (const struct kprof_measure *measure = kprof_ready_made; measure;
         measure = KPROF_ACQUIRE(&measure->next)) {
        if (reply->length && append_reply(reply, ",", 1))
            return KPROF_EFAULT;
        for (const char *letter = measure->name; *letter; letter++)
            if (append_reply(reply, letter, 1))
                return KPROF_EFAULT;
    }
#endif
    return KPROF_WITH_MEASURES ? 0 : KPROF_ENOTSUP;
}

static int serve_query(uintfptr_t address, const struct kprof_request *request)
{
    struct reply reply = {(uintfptr_t)request->buffer, request->length, 0};
    int error;

    if (reply.buffer != request->buffer || reply.room > (uintfptr_t)-1 - reply.buffer)
        return KPROF_EFAULT;
    error = request->op == KPROF_OP_STATUS          ? reply_with_status(&reply)
            : request->op == KPROF_OP_DUMP          ? reply_with_dump(&reply)
            : request->op == KPROF_OP_LIST_MEASURES ? reply_with_measures(&reply)
                                                    : reply_and_reset(&reply);
    if ((!error || error == KPROF_ESPACE) &&
        kprof_core.copy_out(address + __builtin_offsetof(struct kprof_request, length),
                            &reply.length, sizeof reply.length))
        return KPROF_EFAULT;
    return error;
}

static KPROF_NOINLINE int serve_filters(const struct kprof_request *request)
{
    struct kprof_range ranges[KPROF_FILTERS_MAX];
    kprof_size bytes = (kprof_size)request->length;

    if (request->length > sizeof ranges || bytes % sizeof *ranges != 0)
        return KPROF_EINVAL;
    if (request->buffer > (uintfptr_t)-1 - bytes ||
        (bytes && kprof_core.copy_in(ranges, (uintfptr_t)request->buffer, bytes)))
        return KPROF_EFAULT;
    return kprof_set_filters(bytes ? ranges : 0, (unsigned)(bytes / sizeof *ranges));
}

static KPROF_NOINLINE int serve_choice(const struct kprof_request *request)
{
    char names[KPROF_CHOICE_MAX + 1];
    kprof_size bytes = (kprof_size)request->length;

    if (!KPROF_WITH_MEASURES)
        return KPROF_ENOTSUP;
    if (request->length > KPROF_CHOICE_MAX)
        return KPROF_EINVAL;
    if (request->buffer > (uintfptr_t)-1 - bytes ||
        (bytes && kprof_core.copy_in(names, (uintfptr_t)request->buffer, bytes)))
        return KPROF_EFAULT;
    names[bytes] = 0;
    return kprof_choose_measures(names);
}

static int is_well_formed(const struct kprof_request *request)
{
    int takes_value = request->op == KPROF_OP_START || request->op == KPROF_OP_SET_RATE;
    int takes_buffer = request->op == KPROF_OP_STATUS || request->op >= KPROF_OP_DUMP;

    return !(request->reserved[0] | request->reserved[1] | request->reserved[2]) &&
           (takes_value || !request->value) &&
           (takes_buffer || !(request->buffer | request->length));
}

int kprof_control(uintfptr_t request, int privileged)
{
    struct kprof_request copy;
    int error = kprof_can_copy();

    if (error)
        return error;
    if (request > (uintfptr_t)-1 - sizeof copy || kprof_core.copy_in(&copy, request, sizeof copy))
        return KPROF_EFAULT;
    if (!privileged && copy.op != KPROF_OP_STATUS)
        return KPROF_EPERM;
    if (!is_well_formed(&copy))
        return KPROF_EINVAL;

    switch (copy.op) {
    case KPROF_OP_STATUS:
    case KPROF_OP_DUMP:
    case KPROF_OP_DUMP_AND_RESET:
    case KPROF_OP_LIST_MEASURES:
        return serve_query(request, &copy);
    case KPROF_OP_START:
        return kprof_start(copy.value);
    case KPROF_OP_STOP:
        return kprof_stop();
    case KPROF_OP_RESET:
        return kprof_reset();
    case KPROF_OP_SET_RATE:
        return KPROF_WITH_CLOCK ? kprof_set_rate(copy.value) : KPROF_ECLOCK;
    case KPROF_OP_SET_FILTERS:
        return serve_filters(&copy);
    case KPROF_OP_CHOOSE_MEASURES:
        return serve_choice(&copy);
    default:
        return KPROF_EINVAL;
    }
}

#endif
