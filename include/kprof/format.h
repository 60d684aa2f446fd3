/*
 * The numbers of the dump format, which docs/format.md specifies. Kernels may rely on the bits of
 * the mode, the flags of a measure, the limits on lengths, and enum kprof_counter. The other names
 * here are kprof's own.
 */
#ifndef KPROF_FORMAT_H
#define KPROF_FORMAT_H

#define KPROF_DUMP_MAGIC "\x89KPROF"
#define KPROF_DUMP_MAGIC_BYTES 6
#define KPROF_DUMP_VERSION 1

#define KPROF_RECORD_HEAD_BYTES 4
#define KPROF_RECORD_CHECK_BYTES 4

/* The dump as text: docs/format.md has the layout of a line. */
#define KPROF_TEXT_PREFIX "@k1"
#define KPROF_TEXT_LINE_BYTES 51
#define KPROF_TEXT_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

#define KPROF_NAME_MAX 47     /* bytes in an image's name */
#define KPROF_BUILD_ID_MAX 32 /* bytes in its build ID */
#define KPROF_CPUS_MAX 4096
#define KPROF_ANY_CPU 0xffff /* a table that all CPUs share */
#define KPROF_IMAGES_MAX 4096

enum kprof_record {
    KPROF_RECORD_SYSTEM = 1,
    KPROF_RECORD_END = 2,
    KPROF_RECORD_IMAGE = 3,
    KPROF_RECORD_MARKERS = 4,
    KPROF_RECORD_COUNTERS = 5,
    KPROF_RECORD_SAMPLES = 6,
    KPROF_RECORD_COARSE = 7,
    KPROF_RECORD_ARCS = 8,
    KPROF_RECORD_STACKS = 9,
    KPROF_RECORD_PROCESS = 11,
    KPROF_RECORD_BINS = 12,
    KPROF_RECORD_BLOCKS = 13,
    KPROF_RECORD_EVENTS = 14,
    KPROF_RECORD_LABEL = 15,
    KPROF_RECORD_THREAD = 16,
    KPROF_RECORD_GCDA_PATH = 17,
    KPROF_RECORD_GCDA_WORDS = 18,
    KPROF_RECORD_DAMAGE = 19,
    KPROF_RECORD_MEASURE = 20,
    KPROF_RECORD_AMOUNTS = 21,
    KPROF_RECORD_RUN = 22,
    KPROF_RECORD_THREAD_TICKS = 23,
    KPROF_RECORD_BILLS = 24,
    KPROF_RECORD_HISTOGRAM = 25,
    KPROF_RECORD_KEY_NAME = 26,
    KPROF_RECORD_STACK_TICKS = 27,
    KPROF_RECORD_PACKED_EVENTS = 28, /* these two only in a stream */
    KPROF_RECORD_ROUND = 29,
    KPROF_RECORD_SLICE = 30 /* only the host writes it, and stores it nowhere */
};

/* A stream's packet is framed as a record of this kind. */
#define KPROF_PACKET_KIND 0x6bf5
#define KPROF_PACKET_BYTES (5 * KPROF_TEXT_LINE_BYTES)
#define KPROF_TEXT_STREAM_MARK '+'

/* The low bits of an item of PACKED_EVENTS. The codes from the third on are learned. */
#define KPROF_PACKED_BITS 4
#define KPROF_PACKED_SPELLED 0
#define KPROF_PACKED_LEAVE 1
#define KPROF_PACKED_LEARNED 2
#define KPROF_PACKED_CODES (1 << KPROF_PACKED_BITS)

/* What a ROUND record gives the totals of, in this order. */
enum kprof_total {
    KPROF_TOTAL_TICKS,
    KPROF_TOTAL_CALLS,
    KPROF_TOTAL_BILLS,
    KPROF_TOTAL_EVENTS,
    KPROF_TOTALS
};

/* The items of a RUN record. */
enum kprof_run_item {
    KPROF_RUN_FLAGS = 0, /* the bits of every mode since the last reset, and those below */
    KPROF_RUN_STARTS = 1,
    KPROF_RUN_CYCLES = 2,
    KPROF_RUN_CYCLES_HZ = 3,
    KPROF_RUN_CYCLES_MAX = 4,
    KPROF_RUN_TICKS_DUE = 5, /* from here on, only the host writes them */
    KPROF_RUN_TICKS_SHORT = 6,
    KPROF_RUN_TICKS_OVER = 7,
    KPROF_RUN_RETURNS = 8,
    KPROF_RUN_UNMATCHED_RETURNS = 9,
    KPROF_RUN_GUESSED_THREADS = 10,
    KPROF_RUN_LOST_PACKETS = 11,
    KPROF_RUN_MISSED = 12, /* plus an enum kprof_total */
    KPROF_RUN_UNDESCRIBED = 16,
    KPROF_RUN_FROM_MS = 17,
    KPROF_RUN_UNTIL_MS = 18,
    KPROF_RUN_ITEMS
};
#define KPROF_RUN_KNOWN 0x80u /* so a flag that is clear means "no" */
#define KPROF_RUN_FROZEN 0x100u
#define KPROF_RUN_INDEPENDENT 0x200u
#define KPROF_RUN_CPUS_APART 0x400u
#define KPROF_RUN_EMULATED 0x800u /* by `kprof record`, which alone sets the rest */
#define KPROF_RUN_FLAT 0x1000u
#define KPROF_RUN_OTHER_CODE 0x2000u
#define KPROF_RUN_FILLED_UP 0x4000u
#define KPROF_RUN_MANY_STACKS 0x8000u
#define KPROF_RUN_STREAMED 0x10000u /* the host sets these as it reads a stream */
#define KPROF_RUN_JOINED_LATE 0x20000u
#define KPROF_RUN_UNENDED 0x40000u
#define KPROF_RUN_EXCERPT 0x80000u

/* A MEASURE record's number lies below this, and it has these flags. */
#define KPROF_MEASURES_MAX 250
#define KPROF_MEASURE_SAMPLED 0x1u
#define KPROF_MEASURE_BY_FUNCTION 0x2u
#define KPROF_MEASURE_OBJECTS 0x4u
#define KPROF_MEASURE_CYCLES 0x8u
#define KPROF_MEASURE_BILLED 0x10u /* it has BILLS, not AMOUNTS */

/* The number of a 64-bit key in a KEY_NAME record. */
#define KPROF_KEY_NUMBER(key) (((key) + ((key) >> 32) * 0x9e3779b1u) & 0xffffffffu)

/* The number of a LABEL record that names a trap. The kind is an enum kprof_trap_kind. */
#define KPROF_TRAP_LABEL(kind, number) (0x80000000u | (number) << 2 | (kind))

/* A LABEL of this number says that interrupts go by their places in the kernel's vector table. */
#define KPROF_VECTORS_LABEL KPROF_TRAP_LABEL(3, 0)

/* What is being recorded: bits of the mode word. Zero is off. */
#define KPROF_SAMPLES 0x1u
#define KPROF_ARCS 0x2u
#define KPROF_STACKS 0x4u
#define KPROF_TIMING 0x8u
#define KPROF_TRACE 0x10u
#define KPROF_OVERWRITE 0x20u
#define KPROF_MEASURES 0x40u

#define KPROF_SAMPLE_SPAN_MAX 4096

/* An image's checksum: three little-endian words, its offset, its length and its 32-bit FNV-1a. */
#define KPROF_CHECKSUM_BYTES 12
#define KPROF_CHECKSUM_START 0x811c9dc5u
#define KPROF_CHECKSUM_STEP(sum, byte) (((sum) ^ (byte)) * 0x01000193u)

#define KPROF_IMAGE_REMOVED 0x1u
#define KPROF_IMAGE_USER 0x2u

/* Numbers of processes, and their flags. */
#define KPROF_PROCESS_NONE 0
#define KPROF_PROCESS_OTHER 1
#define KPROF_PROCESS_FIRST 2
#define KPROF_PROCESS_EXECED 0x1u   /* it began with an exec, not a fork */
#define KPROF_PROCESS_REPLACED 0x2u /* it ended with one */
#define KPROF_PROCESS_EXITED 0x4u
#define KPROF_PROCESS_IS_THREAD 0x8u /* it stands for a thread that has no process */

enum kprof_frame {
    KPROF_FRAME_NONE = 0,
    KPROF_FRAME_THREAD = 1,
    KPROF_FRAME_CUT = 2, /* its value is an enum kprof_cut */
    KPROF_FRAME_RETURN = 3,
    KPROF_FRAME_PC = 4,
    KPROF_FRAME_IDLE_PC = 5,
    KPROF_FRAME_COUNT = 6,
    KPROF_FRAME_MARKER = 7,    /* its value is an origin */
    KPROF_FRAME_HINT = 8,      /* plus its index */
    KPROF_FRAME_CALL = 12,     /* an instruction that was seen to call or trap */
    KPROF_FRAME_UNWOUND = 13,  /* a return address that the unwind table found */
    KPROF_FRAME_FUNCTION = 14, /* somewhere in the function that begins here */
    KPROF_FRAME_USER = 16      /* a flag */
};
#define KPROF_FRAME_HINTS 4

/* What ended a walk early. */
enum kprof_cut {
    KPROF_CUT_UNSTATED = 0,
    KPROF_CUT_BAD_FRAME = 1,  /* a frame pointer led out of the stack, or not upwards */
    KPROF_CUT_BAD_RETURN = 2, /* it led to a return address in no image */
    KPROF_CUT_TOO_DEEP = 3,
    KPROF_CUT_NO_BOUNDS = 4, /* the port did not say where the stack ends */
    KPROF_CUT_EMPTY_TABLE = 5,
    KPROF_CUT_NO_RULE = 6,
    KPROF_CUT_RULE_BAD_FRAME = 7, /* as the first two, by the unwind table */
    KPROF_CUT_RULE_BAD_RETURN = 8
};

/* Added to a kind in a STACKS record: which fields follow. */
#define KPROF_HAS_PARENT 32
#define KPROF_HAS_CONTEXT 64

/* The first number of each item in an EVENTS record. */
enum kprof_token {
    KPROF_TOKEN_IMAGE = 0,
    KPROF_TOKEN_BACK = 1,
    KPROF_TOKEN_LOST = 2,
    KPROF_TOKEN_SYSCALL = 3,
    KPROF_TOKEN_TRAP = 4,
    KPROF_TOKEN_INTERRUPT = 5,
    KPROF_TOKEN_LEAVE = 6,
    KPROF_TOKEN_SWITCH = 7,
    KPROF_TOKEN_THREAD_END = 8,
    KPROF_TOKEN_MARK = 9,
    KPROF_TOKEN_START = 10,
    KPROF_TOKEN_CALL = 16 /* and all above it */
};
#define KPROF_OPEN_CALLS 16 /* entries that an exit's place can be relative to */
#define KPROF_LABEL_MAX 23  /* bytes in a mark's label or a thread's name */

/* Where a call came from. */
enum kprof_origin {
    KPROF_FROM_SITE = 0,
    KPROF_FROM_USER = 1,
    KPROF_FROM_TRAP = 2,
    KPROF_FROM_INTERRUPT = 3,
    KPROF_FROM_UNKNOWN = 4,
    KPROF_ORIGINS
};
#define KPROF_FROM_UNPLACED 5 /* of a bill that found its table full */

/* Symbols that stand for counts which belong to no real function. */
enum kprof_marker {
    KPROF_MARKER_USER = 0,
    KPROF_MARKER_BTRAP = 1,
    KPROF_MARKER_BINTR = 2,
    KPROF_MARKER_EINTR = 3,
    KPROF_MARKER_IDLE = 4,
    KPROF_MARKER_COARSE = 5,
    KPROF_MARKER_OUTSIDE = 6,
    KPROF_MARKER_MISSED = 7,
    KPROF_MARKER_ELSEWHERE = 8,
    KPROF_MARKERS
};

/* Counts that have no address. */
enum kprof_counter {
    KPROF_TICKS_USER = 0,
    KPROF_TICKS_IDLE = 1,
    KPROF_TICKS_OUTSIDE = 2,  /* in kernel mode, but in no image */
    KPROF_TICKS_MISSED = 3,   /* periods in which the clock could not interrupt */
    KPROF_TICKS_BAD_CPU = 4,  /* from a CPU number beyond the configured count */
    KPROF_CALLS_DROPPED = 5,  /* the arc table was full */
    KPROF_CALLS_OUTSIDE = 6,  /* to a function in no image */
    KPROF_STACKS_DROPPED = 7, /* the stack table was full; the sample itself is kept */
    KPROF_EVENTS_DROPPED = 8, /* a ring was full */
    KPROF_EVENTS_OVERWRITTEN = 9,
    KPROF_EVENTS_UNFINISHED = 10, /* a hook took a slot of the ring and had not filled it */
    KPROF_VALUES_DROPPED = 11,    /* the table of value profiles was full */
    KPROF_DUMPS_UNLOCKED = 12,    /* kprof_print ran during another control call */
    KPROF_CYCLES_WENT_BACK = 13,  /* intervals that the cycle counter could not measure */
    KPROF_TRACE_PAUSES = 14,      /* for a dump */
    KPROF_IMAGES_REFUSED = 15,    /* calls of kprof_image_add that failed */
    KPROF_BILLS_UNPLACED = 16,    /* that table was full, so they have no stack and no key */
    KPROF_BILLS_UNSTACKED = 17,   /* the stack table was full, so they have only their place */
    KPROF_BILLS_BAD_CPU = 18,     /* from a CPU number beyond the configured count */
    KPROF_WAITS_DROPPED = 19,     /* the table of waiting threads was full */
    KPROF_MASKINGS_UNENDED = 20,  /* kprof_irq_off came twice, with no kprof_irq_on */
    KPROF_COUNTERS
};

#endif
