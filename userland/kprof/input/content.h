/* What a file holds, found without reading it as a profile and without a message. */
#ifndef CONTENT_H
#define CONTENT_H

enum content {
    CONTENT_OTHER,
    CONTENT_UNREADABLE,
    CONTENT_ELF,
    CONTENT_DUMP,
    CONTENT_GMON,
    CONTENT_LOG,
    CONTENT_MEMORY
};

/* Of a regular file. A damaged profile counts too, as does one of a newer version. */
enum content content_of(const char *path);

#endif
