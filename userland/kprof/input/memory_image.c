#include "memory_image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "../../postmortem/postmortem.h"
#include "../base/text.h"
#include "choice.h"
#include "spool.h"

/* A damaged arena keeps its number, as an empty dump, and is fatal only if it must be used. */
static char *dump_arenas(struct input_file *input, const uint8_t *image, size_t length,
                         const size_t *offsets, size_t count, size_t wanted)
{
    found_dumps dumps = {0};
    struct spool spool;
    char *problem = NULL, *spool_problem;

    spool_open(&spool);
    for (size_t index = 0; index < count && !problem && !spool.problem; index++) {
        struct found_dump dump = {.offset = spool.source.length};

        if (!wanted || wanted == index + 1)
            problem =
                postmortem_dump(image + offsets[index], length - offsets[index], spool.file, NULL);
        dump.length = spool.source.length - dump.offset;
        PUSH(dumps, dump);
        if (problem && !wanted && count > 1 && !spool.problem) {
            warn("%s: number %zu: %s", input->path, index + 1, problem);
            free(problem);
            problem = NULL;
        }
    }
    spool_problem = spool_close(&spool, &input->source);
    if (spool_problem) {
        free(problem);
        problem = spool_problem;
    }
    if (!problem)
        problem = wanted || input->source.length ? choose_dump(input, &dumps, wanted)
                                                 : format_text("none of its arenas can be read");
    free(dumps.items);
    return problem;
}

bool read_memory_image(struct input_file *input, int fd, size_t length, size_t wanted,
                       char **problem)
{
    uint8_t *image = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);
    size_t offsets[ARENAS_MAX + 1], count;

    if (image == MAP_FAILED) {
        *problem = format_text("cannot map it to look for an arena: %s", strerror(errno));
        return false;
    }
    count = postmortem_find(image, length, offsets, ARENAS_MAX + 1, problem);
    if (count > ARENAS_MAX)
        *problem = format_text("it holds more than %d arenas, the limit; have a debugger save the"
                               " one that you want",
                               ARENAS_MAX);
    else if (count)
        *problem = dump_arenas(input, image, length, offsets, count, wanted);
    munmap(image, length);
    return count;
}
