/* The lines of one screen. */
#ifndef PAGE_H
#define PAGE_H

#include "figures.h"

/* Its texts are printable, and its rows' figures are those that it was made from. */
struct page {
    VECTOR(char *) head; /* the last has the columns' headings */
    VECTOR(char *) rows;
    VECTOR(const struct figure *) figures;
};

/* `callee` is whose callers to list, for LIST_CALLERS. It has at most so many notes. */
struct page lay_out_page(const struct figures *figures, enum listing listing, const char *callee,
                         size_t notes);
void page_free(struct page *page);

#endif
