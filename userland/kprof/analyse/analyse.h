/* From a profile to its analysis. */
#ifndef ANALYSE_H
#define ANALYSE_H

#include "../model/analysis.h"

/* A profile may hold both. Each has its own measures, and its own counts of calls. */
enum part {
    PART_EITHER,
    PART_COUNTS,
    PART_TRACE
};

struct selection {
    enum part part;
    const char *measure; /* null for the default */
    bool keeps_all;      /* the other measures of that part, or parts, stay in the profile */
};

typedef VECTOR(char *) note_list;

/*
 * selection.c. Drops from the profile what is not wanted, and adds notes that tell of it. Returns
 * the measure to show; or NO_MEASURE, after saying why.
 */
uint32_t select_measure(struct profile *profile, struct selection selection, note_list *notes);

/* Whether a user would say that the profile has it: time is there only if it was recorded. */
bool is_measure_present(const struct profile *profile, uint32_t measure);

/* Returns false, after saying why, if a trace is beyond the limits. Free it even then. */
bool analyse(struct analysis *analysis, const struct profile *profile,
             struct elf_image *const *elves, uint32_t measure, struct analysis_options options);
void analysis_free(struct analysis *analysis);

/* diagnose.c: notes on what was lost, and on why a profile is empty. */
void diagnose(struct analysis *analysis);

/* flaws.c */
void note_flaws(struct analysis *analysis, const struct weights *weights);
uint64_t flawed_amount(const struct weights *weights, enum flaw_kind kind);

/* shared_code.c: notes on addresses and bins that several functions have. */
void note_shared_addresses(struct analysis *analysis);
void note_shared_bins(struct analysis *analysis, const struct weights *weights);

/* trap_calls.c: notes on what goes wrong without kprof_trap_enter. */
void note_missing_trap_calls(struct analysis *analysis);

/* masking.c: a note if the samples seem to stand for code that masked interrupts. */
#define SAMPLES_FOR_A_VERDICT 20
void suspect_masking(struct analysis *analysis, const struct weights *weights);

/* billing.c: what a billed measure has lost, and what it cannot show. */
void describe_billing(struct analysis *analysis, const struct weights *weights);

/* clocks.c */
void explain_no_samples(struct analysis *analysis, bool has_calls);
void doubt_clocks(struct analysis *analysis);

/* streaming.c */
void describe_stream(struct analysis *analysis);

/* emulation.c */
void describe_emulation(struct analysis *analysis);

#endif
