/* What kgmon and the kernel exchange. The layout is the same for 32-bit and 64-bit callers. */
#ifndef KPROF_CONTROL_H
#define KPROF_CONTROL_H

#include "base.h"
#include "format.h"

#define KPROF_DEFAULT_RATE_HZ 8000u
#define KPROF_MAX_RATE_HZ 100000u
#define KPROF_FILTERS_MAX 8

/* The run-time addresses [start, end). */
struct kprof_range {
    kprof_u64 start, end;
};

/* Only KPROF_OP_STATUS is open to unprivileged callers. */
enum kprof_op {
    KPROF_OP_STATUS = 1, /* fills buffer with a struct kprof_status */
    KPROF_OP_START = 2,  /* value: the mode bits */
    KPROF_OP_STOP = 3,
    KPROF_OP_RESET = 4,
    KPROF_OP_SET_RATE = 5,        /* value: samples a second on each CPU */
    KPROF_OP_DUMP = 6,            /* fills buffer with the dump */
    KPROF_OP_SET_FILTERS = 7,     /* buffer holds length bytes of struct kprof_range */
    KPROF_OP_DUMP_AND_RESET = 8,  /* as KPROF_OP_DUMP; KPROF_ESPACE means that nothing was reset */
    KPROF_OP_CHOOSE_MEASURES = 9, /* buffer holds length bytes of names, with commas between */
    KPROF_OP_LIST_MEASURES = 10   /* fills buffer with such a list, of all that there are */
};

/* Fields that an operation does not use must be zero. */
struct kprof_request {
    kprof_u32 op;
    kprof_u32 value;
    kprof_u64 buffer; /* an address of the caller's */
    kprof_u64 length; /* in: room in buffer; out: bytes of the whole result, even if cut */
    kprof_u64 reserved[3];
};

/* Holds no address. Later releases add fields at the end. */
struct kprof_status {
    kprof_u32 mode;    /* what is being recorded */
    kprof_u32 rate_hz; /* of the samples in the tables; 0 if the port did not say */
    kprof_u32 cpus;
    kprof_u32 arc_tables;        /* cpus, or 1 if all CPUs share one */
    kprof_u32 sample_slots;      /* in each table */
    kprof_u32 sample_slots_used; /* in the fullest table */
    kprof_u32 arc_slots;
    kprof_u32 arc_slots_used;
    kprof_u32 stack_slots;
    kprof_u32 stack_slots_used;
    kprof_u64 stack_ticks;  /* samples with a stack; the totals below include them */
    kprof_u64 exact_ticks;  /* kernel samples with their PC */
    kprof_u64 coarse_ticks; /* kernel samples that found the table full */
    kprof_u64 calls;
    kprof_u64 counters[24]; /* by enum kprof_counter, summed over CPUs */

    kprof_u64 cycles_hz;
    kprof_u64 events;     /* slots in use, in all rings */
    kprof_u32 ring_slots; /* in each */
    kprof_u32 is_timed;   /* all ticks are cycles, not samples */

    kprof_u32 frozen_mode; /* what kprof_freeze stopped; `mode` is then 0 */
    kprof_u32 modes_run;   /* every mode since the last reset */
    kprof_u32 sampling_starts;
    kprof_u32 ticking_cpus;   /* those with a sample */
    kprof_u64 sampled_cycles; /* how long sampling was on; 0 if unknown */
    kprof_u64 cut_ticks;      /* samples whose stack is cut short */
    kprof_u64 merged_ticks;   /* samples whose process found no slot */

    /*
     * Entries to code in no image. Only a search of the rings finds these and unfinished events.
     * That is made if the trace is not running, and the buffer has room for this field.
     */
    kprof_u64 outside_events;

    kprof_u64 bills;           /* of all measures */
    kprof_u32 bill_slots;      /* in each table */
    kprof_u32 bill_slots_used; /* in the fullest */
};

#endif
