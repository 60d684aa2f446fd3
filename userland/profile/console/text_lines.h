/* Finds the lines of docs/format.md, "As text", in whatever a terminal made of them. */
#ifndef TEXT_LINES_H
#define TEXT_LINES_H

#include <kprof/format.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_LINE_CHARACTERS 78

struct text_line {
    unsigned version; /* of a newer one than ours, nothing else is known */
    uint16_t number;
    bool is_last, is_streamed;
    uint8_t bytes[KPROF_TEXT_LINE_BYTES];
};

enum escape {
    ESCAPE_NONE,
    ESCAPE_BEGUN,
    ESCAPE_PARAMETERS
};

struct partial_line {
    unsigned used; /* 0 if there is none */
    uint8_t text[TEXT_LINE_CHARACTERS];
};

/* Zeroed at the start of a log. */
struct line_finder {
    unsigned longest; /* characters of any line, intact or not, that got beyond its number */

    enum escape escape;
    struct partial_line current; /* began in this row */
    bool is_in_margin;           /* and something else has followed it */
    struct partial_line held;    /* reached the end of an earlier row */
    unsigned row_used;
    uint8_t row[256]; /* while one is held */
};

/* Advances *next past the next intact line. Returns false if it reached `end` first. */
bool find_text_line(struct line_finder *finder, const uint8_t **next, const uint8_t *end,
                    struct text_line *line);

/* The check of the characters before it. */
unsigned text_line_check(const uint8_t *text);

#endif
