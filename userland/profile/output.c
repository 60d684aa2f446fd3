#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_destination(struct output *output, unsigned mode)
{
    struct stat status;
    int length;

    if (stat(output->path, &status) == 0 && !S_ISREG(status.st_mode))
        return open(output->path, O_WRONLY);
    length = snprintf(output->temporary, sizeof output->temporary, "%s.%ld.tmp", output->path,
                      (long)getpid());
    if (length < 0 || (size_t)length >= sizeof output->temporary) {
        errno = ENAMETOOLONG;
        return -1;
    }
    unlink(output->temporary);
    return open(output->temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
}

bool output_open(struct output *output, const char *path, unsigned mode)
{
    int fd;

    output->file = NULL;
    output->path = path;
    output->temporary[0] = 0;
    fd = open_destination(output, mode);
    if (fd < 0)
        return false;
    output->file = fdopen(fd, "wb");
    if (!output->file) {
        close(fd);
        output_discard(output);
    }
    return output->file;
}

void output_discard(struct output *output)
{
    int cause = errno;

    if (output->file)
        fclose(output->file);
    output->file = NULL;
    if (output->temporary[0])
        unlink(output->temporary);
    errno = cause;
}

bool output_commit(struct output *output)
{
    bool whole = fflush(output->file) == 0 && !ferror(output->file);

    if (whole) {
        whole = fclose(output->file) == 0;
        output->file = NULL;
    }
    if (whole && (!output->temporary[0] || rename(output->temporary, output->path) == 0))
        return true;
    output_discard(output);
    return false;
}
