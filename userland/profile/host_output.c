#include "host_output.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINKS_MAX 40

/* The name holds our process ID, so removing it after the commit harms nothing. */
static char temporary[FILENAME_MAX];

static void remove_temporary(void)
{
    if (temporary[0])
        unlink(temporary);
}

static void end_by_signal(int number)
{
    remove_temporary();
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void watch_endings(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1,
                                SIGUSR2, SIGXCPU, SIGXFSZ, SIGABRT, SIGBUS,  SIGSEGV};
    static bool is_watching;

    if (is_watching)
        return;
    is_watching = true;
    atexit(remove_temporary);
    for (size_t index = 0; index < sizeof fatal / sizeof *fatal; index++) {
        struct sigaction action;

        if (sigaction(fatal[index], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            signal(fatal[index], end_by_signal);
    }
}

bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;

    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int folder_bytes(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (int)(slash + 1 - path) : 0;
}

/* The open file of this process that a link stands for, or -1. */
static int descriptor_of(const char *link)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%.*s.", folder_bytes(link), link);
    return is_same_file(folder, "/proc/self/fd") ? (int)strtol(link + folder_bytes(link), NULL, 10)
                                                 : -1;
}

/* Unlike realpath, it follows a link to a file that is not there yet, and stops at a descriptor. */
static bool follow_links(const char *path, char end[PATH_MAX], int *descriptor)
{
    size_t kept = 0, length = strlen(path);
    char target[PATH_MAX];

    for (int links = 0; kept + length < PATH_MAX; links++) {
        ssize_t got;

        memcpy(end + kept, links ? target : path, length);
        end[kept + length] = 0;
        got = readlink(end, target, sizeof target);
        *descriptor = got > 0 ? descriptor_of(end) : -1;
        if (got <= 0 || *descriptor >= 0)
            return true;
        if (links == LINKS_MAX) {
            errno = ELOOP;
            return false;
        }
        kept = target[0] == '/' ? 0 : (size_t)folder_bytes(end);
        length = (size_t)got;
    }
    errno = ENAMETOOLONG;
    return false;
}

bool would_replace(const char *path)
{
    char end[PATH_MAX];
    struct stat status;
    int descriptor;

    return follow_links(path, end, &descriptor) && descriptor < 0 && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

static const char *reason_to_keep(const char *path)
{
    char magic[SELFMAG];
    FILE *file = fopen(path, "rb");
    bool is_elf;

    if (!file)
        return strerror(errno);
    is_elf = fread(magic, SELFMAG, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
    fclose(file);
    if (is_elf)
        return "it is an ELF file, which is never replaced";
    return access(path, W_OK) == 0 ? NULL : strerror(errno);
}

/* Opening it by name would lose the shell's >>, and fail for a socket. */
static const char *open_descriptor(struct output *output, int descriptor)
{
    int copy = dup(descriptor);

    output->file = copy < 0 ? NULL : fdopen(copy, "wb");
    if (copy >= 0 && !output->file)
        close(copy);
    return output->file ? NULL : strerror(errno);
}

/* No signal may come between making the file and noting its name. */
static bool open_watched(struct output *output, const char *path, unsigned mode)
{
    sigset_t all, before;
    bool is_open;

    watch_endings();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    is_open = output_open(output, path, mode);
    if (is_open)
        memcpy(temporary, output->temporary, sizeof temporary);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_open;
}

/* Only root can give a file away, and some file systems have no modes. Neither is a failure. */
static void inherit(int fd, const struct stat *earlier)
{
    bool has_group = fchown(fd, earlier->st_uid, earlier->st_gid) == 0 ||
                     fchown(fd, (uid_t)-1, earlier->st_gid) == 0;

    fchmod(fd, earlier->st_mode & (has_group ? 0777 : 0707));
}

const char *host_output_open(struct output *output, const char *path, unsigned mode)
{
    static char end[PATH_MAX];
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    const char *problem;
    int descriptor;

    *output = (struct output){.path = path};
    /* The kernel may forbid a link that readlink shows, such as another user's in /tmp. */
    if ((!exists && errno != ENOENT) || !follow_links(path, end, &descriptor))
        return strerror(errno);
    if (descriptor >= 0)
        return open_descriptor(output, descriptor);
    if (exists && !S_ISREG(earlier.st_mode))
        return output_open(output, path, mode) ? NULL : strerror(errno);
    if (exists && (problem = reason_to_keep(end)))
        return problem;
    if (!open_watched(output, end, exists ? 0600 : mode))
        return strerror(errno);
    if (exists)
        inherit(fileno(output->file), &earlier);
    return NULL;
}
