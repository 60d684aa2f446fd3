#include "content.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../postmortem/postmortem.h"
#include "../../profile/console/console.h"
#include "../../profile/dump/dump.h"

static bool has_arena(const uint8_t *bytes, size_t length)
{
    char *problem = NULL;
    size_t offset;
    bool is_found = postmortem_find(bytes, length, &offset, 1, &problem) || problem;

    free(problem);
    return is_found;
}

static bool has_dump_lines(const uint8_t *bytes, size_t length)
{
    /* With no functions, the stream discards what it is given. */
    struct console console = {.to = fopencookie(NULL, "w", (cookie_io_functions_t){0})};
    bool is_found;

    console_read(&console, bytes, length);
    console_finish(&console);
    fclose(console.to);
    is_found = console.dumps.count || console.streams.sessions.count;
    console_free(&console);
    return is_found;
}

static enum content classify(const uint8_t *bytes, size_t length)
{
    if (length >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        return CONTENT_ELF;
    if (is_dump(bytes, length))
        return CONTENT_DUMP;
    if (is_gmon(bytes, length))
        return CONTENT_GMON;
    if (has_arena(bytes, length))
        return CONTENT_MEMORY;
    return has_dump_lines(bytes, length) ? CONTENT_LOG : CONTENT_OTHER;
}

enum content content_of(const char *path)
{
    int fd = open(path, O_RDONLY);
    off_t length = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    void *bytes =
        length > 0 ? mmap(NULL, (size_t)length, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    enum content content = length ? CONTENT_UNREADABLE : CONTENT_OTHER;

    if (bytes != MAP_FAILED) {
        content = classify(bytes, (size_t)length);
        munmap(bytes, (size_t)length);
    }
    if (fd >= 0)
        close(fd);
    return content;
}
