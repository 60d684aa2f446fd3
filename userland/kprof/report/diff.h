/* Two profiles, compared function by function. Each pair holds the old, then the new. */
#ifndef DIFF_H
#define DIFF_H

#include "../model/analysis.h"

struct diff_options {
    bool is_absolute;  /* compare amounts, not shares */
    bool is_total;     /* with callees */
    double fail_above; /* in percent; negative for never */
};

struct change {
    const char *name;
    double ticks[2]; /* in each profile's own unit */
    double idle[2];  /* the part of those in which a CPU had nothing to do */
    uint64_t calls[2];
    struct bills bills[2];
    double points; /* how its share changed */
    double amount; /* how its amount changed, if there is a common unit */
    double size; /* what orders them: the points, or the amount as a percentage of the old whole */
    bool is_noise;
};

struct comparison {
    const struct analysis *sides[2];
    struct diff_options options;
    bool has_noise, has_common_unit;
    VECTOR(struct change) changes; /* the largest first */
    const struct change *worst;    /* null if none grew beyond the noise */
    double growth;                 /* of that one, in percent; 0 for none */
};

/* diff.c. Returns false, after saying why, if they cannot be compared in that way. */
bool compare_profiles(struct comparison *comparison, struct analysis *old, struct analysis *new,
                      struct diff_options options);
void comparison_free(struct comparison *comparison);

/* In seconds if that side's rate is known, or else in its unit. */
double amount_on(const struct comparison *comparison, int side, double ticks);

static inline const struct measure *measure_on(const struct comparison *comparison, int side)
{
    return comparison->sides[side]->shown->measure;
}

static inline bool is_above_threshold(const struct comparison *comparison)
{
    return comparison->options.fail_above >= 0 &&
           comparison->growth > comparison->options.fail_above;
}

/* diff_report.c */
void print_diff(FILE *file, const struct comparison *comparison, size_t top);
void print_json_diff(FILE *file, const struct comparison *comparison, size_t top);
void warn_of_growth(const struct comparison *comparison);

#endif
