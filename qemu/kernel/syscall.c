/* Unpacks the arguments of system calls. */
#include "kernel.h"

#pragma weak kbench_extra

static long with_paths(enum syscall_number number, const uintptr_t *argument)
{
    char path[PATH_BYTES], second[PATH_BYTES];
    long length = copy_string_from_user(path, argument[0], sizeof path);

    if (length < 0)
        return length;
    switch (number) {
    case SYS_EXEC:
        return exec_user(path, argument[1], argument[2]);
    case SYS_OPEN:
        return fd_open(path, (unsigned)argument[1], (unsigned)argument[2]);
    case SYS_UNLINK:
        return disk_unlink(path);
    case SYS_RENAME:
        length = copy_string_from_user(second, argument[1], sizeof second);
        return length < 0 ? length : disk_rename(path, second);
    default:
        if (this_proc()->uid != 0)
            return -EPERM;
        return number == SYS_MODLOAD ? module_load(path) : module_unload(path);
    }
}

static long set_uid(unsigned uid)
{
    if (this_proc()->uid != 0 && this_proc()->uid != uid)
        return -EPERM;
    this_proc()->uid = uid;
    return 0;
}

static long list_files(unsigned index, uintptr_t to)
{
    struct file_info info;
    int next = disk_list(index, &info);

    return next > 0 && copy_to_user(to, &info, sizeof info) ? -EFAULT : next;
}

static long read_clock(uintptr_t to)
{
    uint64_t now = cycles();
    uint64_t nanoseconds = now / cycles_hz * 1000000000 + now % cycles_hz * 1000000000 / cycles_hz;

    return copy_to_user(to, &nanoseconds, sizeof nanoseconds);
}

static long run_kbench(uintptr_t target, long n, uintptr_t to)
{
    long result = 0, error = 0;

    if (target == KBENCH_MODULE)
        error = module_run(n, &result);
    else if (kbench_extra)
        result = kbench_extra(n);
    else
        error = -ENOSYS;
    return error ? error : copy_to_user(to, &result, sizeof result);
}

long syscall_dispatch(struct frame *frame)
{
    uintptr_t argument[4];
    uintptr_t number = frame_syscall(frame, argument);

    switch (number) {
    case SYS_EXIT:
        proc_exit((int)(argument[0] & 0xff) << 8);
    case SYS_FORK:
        return proc_fork();
    case SYS_WAIT:
        return proc_wait((int)argument[0], argument[1]);
    case SYS_KILL:
        return proc_kill((int)argument[0], (int)argument[1]);
    case SYS_GETPID:
        return this_proc()->pid;
    case SYS_GETUID:
        return (long)this_proc()->uid;
    case SYS_SETUID:
        return set_uid((unsigned)argument[0]);
    case SYS_SBRK:
        return space_sbrk(&this_proc()->space, (long)argument[0]);
    case SYS_CLOSE:
        return fd_close((unsigned)argument[0]);
    case SYS_READ:
        return fd_read((unsigned)argument[0], argument[1], argument[2]);
    case SYS_WRITE:
        return fd_write((unsigned)argument[0], argument[1], argument[2]);
    case SYS_SEEK:
        return fd_seek((unsigned)argument[0], (long)argument[1], (unsigned)argument[2]);
    case SYS_FILE_INFO:
        return fd_info((unsigned)argument[0], argument[1]);
    case SYS_LIST:
        return list_files((unsigned)argument[0], argument[1]);
    case SYS_PIPE:
        return fd_pipe(argument[0]);
    case SYS_DUP2:
        return fd_dup2((unsigned)argument[0], (unsigned)argument[1]);
    case SYS_SLEEP:
        sleep_ms((unsigned)argument[0]);
        return 0;
    case SYS_CLOCK:
        return read_clock(argument[0]);
    case SYS_KPROF:
        return profile_control(argument[0]);
    case SYS_PROFIL:
        return kprof_profil(&this_proc()->profil, argument[0], argument[1], argument[2],
                            (unsigned)argument[3]);
    case SYS_PROFIL_QUERY:
        return kprof_profil_query(&this_proc()->profil, argument[0]);
    case SYS_KBENCH:
        return run_kbench(argument[0], (long)argument[1], argument[2]);
    case SYS_EXEC:
    case SYS_OPEN:
    case SYS_UNLINK:
    case SYS_RENAME:
    case SYS_MODLOAD:
    case SYS_MODUNLOAD:
        return with_paths((enum syscall_number)number, argument);
    default:
        return -ENOSYS;
    }
}
