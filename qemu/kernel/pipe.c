/* Pipes. Each lives in one page. */
#include "kernel.h"

#define PIPE_BYTES 2048

struct pipe {
    struct spinlock lock;
    bool has_reader, has_writer;
    size_t read, written;
    char data[PIPE_BYTES];
};

struct pipe *pipe_create(void)
{
    struct pipe *pipe = page_alloc();

    if (pipe) {
        pipe->has_reader = pipe->has_writer = true;
        kprof_key_name((uintfptr_t)pipe, "pipe"); /* its lock has the same address */
    }
    return pipe;
}

void pipe_close(struct pipe *pipe, bool writer)
{
    bool unused;

    spin_lock(&pipe->lock);
    *(writer ? &pipe->has_writer : &pipe->has_reader) = false;
    unused = !pipe->has_reader && !pipe->has_writer;
    wakeup(pipe);
    spin_unlock(&pipe->lock);
    if (unused)
        page_free(pipe);
}

long pipe_read(struct pipe *pipe, uintptr_t to, size_t bytes)
{
    size_t start;
    int error;

    spin_lock(&pipe->lock);
    while (bytes && pipe->read == pipe->written && pipe->has_writer && !this_proc()->signal)
        sleep_on(pipe, &pipe->lock);
    start = pipe->read % PIPE_BYTES;
    bytes = MIN(bytes, pipe->written - pipe->read);
    bytes = MIN(bytes, PIPE_BYTES - start);
    error = copy_to_user(to, pipe->data + start, bytes);
    if (!error)
        pipe->read += bytes;
    wakeup(pipe);
    spin_unlock(&pipe->lock);
    return error ? error : (long)bytes;
}

long pipe_write(struct pipe *pipe, uintptr_t from, size_t bytes)
{
    size_t done = 0;
    int error = 0;

    spin_lock(&pipe->lock);
    while (done < bytes && !error) {
        size_t start = pipe->written % PIPE_BYTES;
        size_t room = PIPE_BYTES - (pipe->written - pipe->read);
        size_t chunk = MIN(bytes - done, MIN(room, PIPE_BYTES - start));

        if (!pipe->has_reader || this_proc()->signal) {
            error = -EPIPE;
        } else if (chunk == 0) {
            sleep_on(pipe, &pipe->lock);
        } else if ((error = copy_from_user(pipe->data + start, from + done, chunk)) == 0) {
            pipe->written += chunk;
            done += chunk;
            wakeup(pipe);
        }
    }
    spin_unlock(&pipe->lock);
    return done ? (long)done : error;
}
