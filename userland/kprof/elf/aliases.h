/* Several names at one address: one function with aliases, or several functions? */
#ifndef ALIASES_H
#define ALIASES_H

#include "namesakes.h"

/* Why an address cannot tell which function ran. */
enum doubt {
    DOUBT_NONE,
    DOUBT_UNEXPLAINED, /* the file does not show whether they are aliases */
    DOUBT_FOLDED,      /* several functions of the source have the same code */
    DOUBT_OVERLAY      /* several sections have the same addresses */
};

/* Names are indexes of the file's. */
struct identity {
    uint32_t name; /* the function's own */
    enum doubt doubt;
    VECTOR(uint32_t) rivals; /* the other functions that it may be; to free */
};

struct identity identify(struct namesakes *all, const struct symbol *symbol);

#endif
