/* Reads an arena's header, and checks it against the bytes that there are. */
#ifndef HEADER_H
#define HEADER_H

#include "foreign.h"

enum header_result {
    HEADER_USABLE,
    HEADER_UNUSABLE, /* *problem is a message to free */
    HEADER_ABSENT    /* the magic number stands there by chance */
};

/* Fills *foreign. If the header is usable, every table that it names lies within the bytes. */
enum header_result read_header(struct foreign *foreign, const uint8_t *bytes, size_t available,
                               char **problem);

#endif
