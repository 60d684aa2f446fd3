/* The cells of the text report's tables, for any measure. */
#ifndef TABLE_H
#define TABLE_H

#include "../model/analysis.h"

#define CALLS_WIDTH 12

/* A list of them ends with COLUMNS_END. One that the analysis has nothing for is passed over. */
enum column {
    COLUMNS_END,
    COLUMN_SELF_SHARE,
    COLUMN_ERROR,
    COLUMN_SAMPLES,
    COLUMN_SECONDS, /* the self amount in full: in seconds if it is time, or else in its unit */
    COLUMN_SELF,
    COLUMN_TOTAL_SHARE,
    COLUMN_TOTAL,
    COLUMN_BESIDE,
    COLUMN_CALLS,
    COLUMN_COUNT, /* these three are of the bills in a total */
    COLUMN_MEAN,
    COLUMN_GREATEST,
    COLUMN_MIN,
    COLUMN_MEDIAN,
    COLUMN_P99,
    COLUMN_MAX,
    COLUMNS
};

struct row {
    bool has_self;
    uint64_t self;
    double total;
    uint64_t beside, calls, recursive_calls;
    const struct spread *spread; /* may be null */
    struct bills bills;
};

struct table {
    FILE *file;
    const struct analysis *analysis;
    bool has_exact_totals;
    char *headings[COLUMNS];
    unsigned widths[COLUMNS]; /* 0 for those that are passed over */
    char *labels;             /* each function's printable name, end to end */
    size_t *offsets;          /* of each label, and of the end */
};

void table_open(struct table *table, FILE *file, const struct analysis *analysis);
void table_close(struct table *table);

/* After a blank line. `last` is the heading of what follows the columns. */
void put_headings(const struct table *table, const enum column *columns, const char *last);
void put_row(const struct table *table, const enum column *columns, const struct row *row);

/* A function's name, with its image and cycle. */
void put_label(const struct table *table, uint32_t function);

/* Single cells, as in COLUMN_TOTAL_SHARE and COLUMN_TOTAL. */
void put_share(const struct table *table, double amount);
void put_amount(const struct table *table, uint64_t amount);
void put_amount_or_blank(const struct table *table, uint64_t amount);

#endif
