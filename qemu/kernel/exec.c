/* Replaces a process's program. Its stack begins with a null frame link, argc, argv[] and envp[].
 */
#include "kernel.h"

#define VECTOR_WORDS 128
#define ARGUMENTS_ADDRESS (USER_END - PAGE_BYTES)

/* The top page of the new stack. */
struct arguments {
    uintptr_t vector[VECTOR_WORDS];
    char text[PAGE_BYTES - VECTOR_WORDS * sizeof(uintptr_t)];
};

struct builder {
    struct arguments *page;
    size_t words, text_bytes;
};

static void point_at_text(struct builder *builder, size_t bytes)
{
    builder->page->vector[builder->words++] =
        ARGUMENTS_ADDRESS + offsetof(struct arguments, text) + builder->text_bytes;
    builder->text_bytes += bytes;
}

/* Appends a null-terminated list from user memory, and returns how many strings it held. */
static long append_list(struct builder *builder, uintptr_t list)
{
    for (size_t count = 0; builder->words < VECTOR_WORDS; count++) {
        uintptr_t string = 0;
        long bytes;

        if (list && copy_from_user(&string, list + count * sizeof string, sizeof string))
            return -EFAULT;
        if (!string) {
            builder->words++;
            return (long)count;
        }
        bytes = copy_string_from_user(builder->page->text + builder->text_bytes, string,
                                      sizeof builder->page->text - builder->text_bytes);
        if (bytes < 0)
            return bytes == -EFAULT ? bytes : -E2BIG;
        point_at_text(builder, (size_t)bytes);
    }
    return -E2BIG;
}

static int load_segment(struct space *space, struct inode *inode, const struct segment *segment)
{
    for (size_t done = 0, chunk; done < segment->memory_bytes; done += chunk) {
        uintptr_t address = segment->address + done;
        void *target = space_map(space, address, segment->writable);
        size_t from_file;

        if (!target)
            return -ENOMEM;
        chunk = PAGE_BYTES - address % PAGE_BYTES;
        from_file = done < segment->file_bytes ? MIN(chunk, segment->file_bytes - done) : 0;
        if (inode_read(inode, target, segment->offset + done, from_file) != (long)from_file)
            return -ENOEXEC;
    }
    if (segment->address + segment->memory_bytes > space->heap_start)
        space->heap_start = space->heap_end = PAGE_UP(segment->address + segment->memory_bytes);
    return 0;
}

static int load_program(struct space *space, const char *path, struct elf *elf)
{
    struct inode *inode;
    int error = inode_open(path, 0, 0, &inode);

    if (error)
        return error;
    error = elf_parse(inode, USER_START, USER_END - USER_STACK_BYTES, elf);
    for (unsigned index = 0; !error && index < elf->segment_count; index++)
        error = load_segment(space, inode, &elf->segments[index]);
    inode_close(inode);
    return error;
}

static bool begin_space(struct space *space, struct builder *builder)
{
    *builder = (struct builder){.words = 2};
    if (space_create(space))
        builder->page = space_map(space, ARGUMENTS_ADDRESS, true);
    return builder->page;
}

/* On success, *space becomes the old one. */
static int switch_program(struct proc *proc, struct space *space, const char *path)
{
    struct space old = proc->space;
    struct kprof_image image;
    struct fpu fresh;
    struct elf elf;
    int error = load_program(space, path, &elf);

    if (error)
        return error;
    image = elf_image(&elf, base_name(path));
    /* The saved registers are the old program's, and must not be read as the new one's. */
    frame_init_user(user_frame(proc), 0, 0);
    kprof_process_exec(&proc->profil, (unsigned)proc->pid, &image);
    memcpy(memset(proc->name, 0, sizeof proc->name), image.name,
           MIN(strlen(image.name), sizeof proc->name - 1));
    kprof_thread_name((unsigned)proc->pid, proc->name);
    proc->space = *space;
    *space = old;
    machine_activate(proc);
    frame_init_user(user_frame(proc), elf.entry, ARGUMENTS_ADDRESS);
    fpu_init(&fresh);
    fpu_restore(&fresh);
    return 0;
}

long exec_user(const char *path, uintptr_t argv, uintptr_t envp)
{
    struct builder builder;
    struct space space;
    long result = begin_space(&space, &builder) ? append_list(&builder, argv) : -ENOMEM;

    if (result >= 0) {
        builder.page->vector[1] = (uintptr_t)result;
        result = append_list(&builder, envp);
    }
    if (result >= 0)
        result = switch_program(this_proc(), &space, path);
    space_destroy(&space);
    return result;
}

void exec_first(struct proc *proc)
{
    static const char *const words[] = {"sh", "/etc/rc"};
    struct builder builder;
    struct space space;

    if (!begin_space(&space, &builder))
        panic("no memory for the first process");
    builder.page->vector[1] = LENGTH(words);
    for (size_t index = 0; index < LENGTH(words); index++) {
        memcpy(builder.page->text + builder.text_bytes, words[index], strlen(words[index]));
        point_at_text(&builder, strlen(words[index]) + 1);
    }
    if (switch_program(proc, &space, "/bin/sh"))
        panic("cannot run /bin/sh");
}
