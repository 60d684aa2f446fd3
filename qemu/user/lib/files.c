/* What newlib asks of the system for files. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system.h"

_Static_assert(O_APPEND == OPEN_APPEND && O_CREAT == OPEN_CREATE && O_TRUNC == OPEN_TRUNCATE &&
                   O_EXCL == OPEN_EXCLUSIVE,
               "open flags");

int open(const char *path, int flags, ...)
{
    va_list arguments;
    unsigned mode;

    va_start(arguments, flags);
    mode = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    return (int)checked_syscall(SYS_OPEN, (uintptr_t)path, (uintptr_t)flags, mode);
}

int close(int fd)
{
    return (int)checked_syscall(SYS_CLOSE, (uintptr_t)fd, 0, 0);
}

_READ_WRITE_RETURN_TYPE read(int fd, void *to, size_t bytes)
{
    return (_READ_WRITE_RETURN_TYPE)checked_syscall(SYS_READ, (uintptr_t)fd, (uintptr_t)to, bytes);
}

_READ_WRITE_RETURN_TYPE write(int fd, const void *from, size_t bytes)
{
    return (_READ_WRITE_RETURN_TYPE)checked_syscall(SYS_WRITE, (uintptr_t)fd, (uintptr_t)from,
                                                    bytes);
}

off_t lseek(int fd, off_t offset, int whence)
{
    return checked_syscall(SYS_SEEK, (uintptr_t)fd, (uintptr_t)offset, (uintptr_t)whence);
}

int fstat(int fd, struct stat *status)
{
    static const mode_t types[] = {
        [FILE_CONSOLE] = S_IFCHR, [FILE_PIPE] = S_IFIFO, [FILE_DISK] = S_IFREG};
    struct file_info info = {0};

    if (checked_syscall(SYS_FILE_INFO, (uintptr_t)fd, (uintptr_t)&info, 0) < 0)
        return -1;
    *status = (struct stat){.st_mode = types[info.kind] | info.mode,
                            .st_size = (off_t)info.size,
                            .st_uid = (uid_t)info.owner};
    return 0;
}

int stat(const char *restrict path, struct stat *restrict status)
{
    int fd = open(path, O_RDONLY), result = fd < 0 ? -1 : fstat(fd, status);

    if (fd >= 0)
        close(fd);
    return result;
}

int isatty(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode);
}

int link(const char *from, const char *to)
{
    (void)from;
    (void)to;
    errno = EMLINK;
    return -1;
}

int unlink(const char *path)
{
    return (int)checked_syscall(SYS_UNLINK, (uintptr_t)path, 0, 0);
}

/* newlib's own goes through link, and so cannot replace a file. */
int rename(const char *from, const char *to)
{
    return (int)checked_syscall(SYS_RENAME, (uintptr_t)from, (uintptr_t)to, 0);
}

int pipe(int fds[2]) /* NOLINT(readability-non-const-parameter) */
{
    return (int)checked_syscall(SYS_PIPE, (uintptr_t)fds, 0, 0);
}

int dup2(int fd, int copy)
{
    return (int)checked_syscall(SYS_DUP2, (uintptr_t)fd, (uintptr_t)copy, 0);
}
