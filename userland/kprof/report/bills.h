/* The single amounts of a billed measure: how they spread, and the largest. */
#ifndef BILLS_H
#define BILLS_H

#include "../base/json.h"
#include "table.h"

/* A line with their count, mean, median, p99 and maximum. */
void print_bill_summary(FILE *file, const struct analysis *analysis);
void print_largest_bills(const struct table *table, size_t top);

/* `count`, `mean` and `max`, as members of the open object. */
void put_json_bills(struct json *json, uint64_t amount, struct bills bills);

/* The member `bills`, likewise, which has all of the above. */
void put_json_bill_summary(struct json *json, const struct analysis *analysis);

#endif
