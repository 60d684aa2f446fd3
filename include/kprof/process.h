/* Images and processes: what kprof needs to know for profil, and for stacks in user mode. */
#ifndef KPROF_PROCESS_H
#define KPROF_PROCESS_H

#include "base.h"
#include "format.h"

KPROF_BEGIN_DECLS

/*
 * A module, a program or a shared library: code that is not part of the kernel's ELF file.
 * Zero the fields that you do not use.
 */
struct kprof_image {
    const char *name;      /* at most KPROF_NAME_MAX bytes */
    uintfptr_t text_start; /* its code is [text_start, text_end) */
    uintfptr_t text_end;
    uintfptr_t load_bias;
    const void *build_id;
    unsigned build_id_bytes; /* at most KPROF_BUILD_ID_MAX */

    /*
     * Optional, for a module: a function of it that is never called. In its own gmon.out that
     * stands for callers in other images, which gprof would otherwise drop.
     */
    uintfptr_t elsewhere;
};

/* What a program needs to make sense of its histogram. Counts run from the last exec or fork. */
struct kprof_profil_status {
    kprof_u32 rate_hz; /* what one count is worth; fixed by the first profil after exec */
    kprof_u32 active;
    kprof_u32 faults;           /* times that a bad buffer, or a fork during profil, stopped it */
    kprof_u32 overflowed_ticks; /* found the queue full */
    kprof_u32 outside_ticks;    /* fell beyond the buffer */
    kprof_u32 reserved[3];
};

#define KPROF_QUEUE_SLOTS 16

/* Images in one process. Define it alike for kprof and for the kernel. */
#ifndef KPROF_PROCESS_MAPS
#define KPROF_PROCESS_MAPS 4
#endif

/* One for each process, zeroed at first. Its threads share it. The fields are kprof's. */
struct kprof_process {
    struct kprof_profil_status status;
    kprof_u32 busy;     /* held while the buffer is changed or written */
    kprof_u32 fraction; /* of a tick, left over from converting between rates */
    kprof_u32 scale;
    kprof_u32 changes; /* of the buffer's description; odd during one */
    uintfptr_t buffer, offset;
    kprof_size bytes;
    struct kprof_queued_ticks {
        uintfptr_t pc;
        kprof_u32 ticks;
    } queue[KPROF_QUEUE_SLOTS];

    kprof_u32 id, parent_id, flags;
    kprof_u32 cached_slot;
    struct kprof_map {
        uintfptr_t text_start, load_bias;
        kprof_u32 text_bytes; /* 0 while unused */
        kprof_u32 cached_slot;
        kprof_u32 version; /* odd during a change */
        kprof_u8 build_id_bytes, build_id[KPROF_BUILD_ID_MAX];
        char name[KPROF_NAME_MAX + 1];
    } maps[KPROF_PROCESS_MAPS]; /* the first is the program */
};

/* These are for threads, and never wait. They may be called whether or not profiling is on. */

/* Before the child first runs. It inherits the images and the profil buffer, but no queued tick. */
void kprof_process_fork(struct kprof_process *child, const struct kprof_process *parent,
                        unsigned id);

/*
 * At a successful exec, in the last thread. Stops profil and replaces the images with `program`,
 * which may be null. Here and in kprof_process_map, a name that is too long is cut. Zero the
 * saved user PC first: stacks then have no user part until the new program's registers are set.
 */
int kprof_process_exec(struct kprof_process *process, unsigned id,
                       const struct kprof_image *program);

/* At exit, in the last thread. Stops profil. */
void kprof_process_exit(struct kprof_process *process);

/*
 * A shared library comes or goes. One call at a time for each process, up to KPROF_PROCESS_MAPS.
 * Its other threads may be sampled, or fork, meanwhile.
 */
int kprof_process_map(struct kprof_process *process, const struct kprof_image *image);
int kprof_process_unmap(struct kprof_process *process, uintfptr_t text_start);

KPROF_END_DECLS

#endif
