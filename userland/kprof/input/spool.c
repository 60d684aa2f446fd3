#include "spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "../base/text.h"

bool read_file_at(int fd, uint64_t offset, uint8_t *to, size_t bytes)
{
    while (bytes) {
        ssize_t got = pread(fd, to, bytes, (off_t)offset);

        if (got <= 0) {
            errno = got ? errno : ENODATA;
            return false;
        }
        to += got;
        offset += (uint64_t)got;
        bytes -= (size_t)got;
    }
    return true;
}

static bool write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t put = write(fd, (const char *)bytes + done, length - done);

        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

static bool move_to_file(struct spool *spool)
{
    char *path = format_text("%s/kprof-XXXXXX", temporary_folder());
    struct dump_source *source = &spool->source;
    bool ok;

    source->read_at = read_file_at;
    source->fd = mkstemp(path);
    ok = source->fd >= 0 && unlink(path) == 0 &&
         write_all(source->fd, spool->held, (size_t)source->length);
    free(path);
    return ok;
}

static ssize_t append(void *cookie, const char *bytes, size_t length)
{
    struct spool *spool = cookie;
    struct dump_source *source = &spool->source;

    if (spool->problem)
        return 0;
    if (!source->read_at && source->length + length <= HELD_BYTES_MAX) {
        spool->held = reallocate(spool->held, (size_t)source->length + length, 1);
        memcpy(spool->held + source->length, bytes, length);
    } else if ((!source->read_at && !move_to_file(spool)) ||
               !write_all(source->fd, bytes, length)) {
        spool->problem =
            format_text("cannot keep a copy in %s: %s; set TMPDIR to a folder with room",
                        temporary_folder(), strerror(errno));
        return 0;
    }
    source->length += length;
    return (ssize_t)length;
}

void spool_open(struct spool *spool)
{
    *spool = (struct spool){0};
    spool->file = fopencookie(spool, "w", (cookie_io_functions_t){.write = append});
    if (!spool->file) {
        warn("out of memory");
        exit(EXIT_FAILURE);
    }
}

char *spool_close(struct spool *spool, struct dump_source *source)
{
    fclose(spool->file);
    *source = spool->source;
    source->bytes = spool->held;
    return spool->problem;
}
