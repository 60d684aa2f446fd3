/* Opens an input so that it can be read many times, without holding a large dump in memory. */
#ifndef SOURCE_FILE_H
#define SOURCE_FILE_H

#include "../../profile/console/console.h"

enum source_kind {
    SOURCE_DUMP,
    SOURCE_FOUND_DUMP, /* in a console log or a memory image */
    SOURCE_GMON,       /* always in memory */
    SOURCE_ELF         /* not read */
};

struct input_file {
    const char *path; /* standard input is "-" */
    enum source_kind kind;
    struct dump_source source;

    struct time_range range; /* set before opening: of its stream, if it has one */
    bool has_stream;
    bool lists_dumps;  /* set before opening: choose none of a log's dumps */
    found_dumps dumps; /* but list them here, to free */

    /* For one of those dumps. */
    bool is_borrowed;          /* the source stays its file's */
    size_t number;             /* from 1; 0 if it is the only one */
    struct damage lost_beside; /* other dumps of its file, which could not be read */
};

/*
 * Tells the kind of the file at input->path by its content. Of several dumps it takes the one
 * `wanted`, counted from 1, or for 0 the best. Returns null, or a message to free.
 */
char *source_open(struct input_file *input, size_t wanted);

/* Also after a failure, or twice. */
void source_close(struct dump_source *source);

#endif
