/*
 * The HTML page. It has a sheet for each measure, and a sheet has one side, or in a comparison the
 * new and then the old. script/types.d.ts says what their JSON holds.
 */
#ifndef PAGE_H
#define PAGE_H

#include "../model/analysis.h"

struct page_side {
    const struct analysis *analysis;
    const char *name; /* of its profile */
};

struct page *page_open(bool has_source);

/* Returns null, or why the page is of no use. The ELF files must stay until it is written. */
const char *page_add_sheet(struct page *page, const struct page_side *sides, size_t count,
                           bool has_common_unit);

/* Once. Returns null, or what went wrong. Errors in writing show in the file's flag. */
const char *page_write(FILE *file, struct page *page);

void page_close(struct page *page);

#endif
