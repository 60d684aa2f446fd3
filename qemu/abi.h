/* What the reference kernel and its programs agree on. Numbers that newlib defines match it. */
#ifndef ABI_H
#define ABI_H

#include <stdint.h>

/* A system call returns a result, or a negated error number. */
enum syscall_number {
    SYS_EXIT,
    SYS_FORK,
    SYS_WAIT,
    SYS_EXEC,
    SYS_KILL,
    SYS_GETPID,
    SYS_GETUID,
    SYS_SETUID,
    SYS_SBRK,
    SYS_OPEN,
    SYS_CLOSE,
    SYS_READ,
    SYS_WRITE,
    SYS_SEEK,
    SYS_FILE_INFO,
    SYS_LIST,
    SYS_UNLINK,
    SYS_RENAME,
    SYS_PIPE,
    SYS_DUP2,
    SYS_SLEEP,
    SYS_CLOCK,
    SYS_KPROF, /* these three return a KPROF_E code instead */
    SYS_PROFIL,
    SYS_PROFIL_QUERY,
    SYS_KBENCH,
    SYS_MODLOAD,
    SYS_MODUNLOAD,
    SYSCALLS
};

/* clang-format off */
#define ABI_ERRORS(X) \
    X(EPERM, 1) X(ENOENT, 2) X(ESRCH, 3) X(EINTR, 4) X(E2BIG, 7) X(ENOEXEC, 8) X(EBADF, 9) \
    X(ECHILD, 10) X(EAGAIN, 11) X(ENOMEM, 12) X(EACCES, 13) X(EFAULT, 14) X(EBUSY, 16) \
    X(EEXIST, 17) X(EINVAL, 22) X(EMFILE, 24) X(EFBIG, 27) X(ENOSPC, 28) X(ESPIPE, 29) \
    X(EPIPE, 32) X(ENOSYS, 88) X(ENAMETOOLONG, 91)
/* clang-format on */

#define OPEN_ACCESS 0x3 /* 0 read, 1 write, 2 both */
#define OPEN_APPEND 0x8
#define OPEN_CREATE 0x200
#define OPEN_TRUNCATE 0x400
#define OPEN_EXCLUSIVE 0x800

#define SIGNAL_ILLEGAL 4
#define SIGNAL_SEGV 11

#define PATH_BYTES 108

enum file_kind {
    FILE_NONE,
    FILE_CONSOLE,
    FILE_PIPE,
    FILE_DISK
};

struct file_info {
    uint32_t kind, size, owner, mode;
    char name[PATH_BYTES];
};

enum kbench_target {
    KBENCH_EXTRA,
    KBENCH_MODULE
};

#endif
