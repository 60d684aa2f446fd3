/*
 * What is compiled in. Define these as 0 or 1, alike for kprof and for the kernel. With none, there
 * are samples, arcs and the dump.
 */
#ifndef KPROF_FEATURES_H
#define KPROF_FEATURES_H

/* Some defaults depend on the CPU. A copy of include/ alone, as in a sysroot, assumes hooks. */
#ifdef __has_include
#if !__has_include("../../arch/cpu_table.h")
#define KPROF_HEADERS_ALONE
#define KPROF_ARCH_HAS_HOOKS
#define KPROF_ARCH_CAN_PATCH
#if defined(__aarch64__) || defined(__riscv)
#define KPROF_ARCH_PATCHABLE_ENTRIES
#endif
#endif
#endif
#ifndef KPROF_HEADERS_ALONE
#include "../../arch/cpu_table.h"
#endif

/*
 * Counts of calls. They are off by default on Cortex-M0 and M23, and on RISC-V without atomic
 * instructions. Without hooks of its own for this CPU, kprof needs KPROF_WITH_INSTRUMENT.
 */
#ifndef KPROF_WITH_ARCS
#ifdef KPROF_ARCH_HAS_HOOKS
#define KPROF_WITH_ARCS 1
#else
#define KPROF_WITH_ARCS KPROF_WITH_INSTRUMENT
#endif
#endif

/*
 * The hooks of -pg, of -pg -mfentry, and of -finstrument-functions. Where the compiler miscompiles
 * a plain -pg, as GCC 16 does on x86, that does not link unless you ask for it.
 */
#ifndef KPROF_WITH_MCOUNT
#ifdef KPROF_ARCH_BAD_MCOUNT
#define KPROF_WITH_MCOUNT 0
#define KPROF_REFUSES_MCOUNT
#else
#define KPROF_WITH_MCOUNT KPROF_WITH_ARCS
#endif
#endif
#ifndef KPROF_WITH_FENTRY
#define KPROF_WITH_FENTRY KPROF_WITH_ARCS
#endif
#ifndef KPROF_WITH_INSTRUMENT
#define KPROF_WITH_INSTRUMENT 0
#endif

/* Tables for each CPU. Without them, all CPUs share one set. */
#ifndef KPROF_WITH_CPUS
#ifdef KPROF_ARCH_ONE_CPU
#define KPROF_WITH_CPUS 0
#else
#define KPROF_WITH_CPUS 1
#endif
#endif

/* kprof_check. */
#ifndef KPROF_WITH_CHECK
#define KPROF_WITH_CHECK 0
#endif

/* kprof_init_scalars and kprof_configure, for a kernel that is not in C or C++. */
#ifndef KPROF_WITH_SCALARS
#define KPROF_WITH_SCALARS 0
#endif

/* The call stack of each sample. */
#ifndef KPROF_WITH_STACKS
#define KPROF_WITH_STACKS 0
#endif

/*
 * Stacks that fit an arena of a few KiB, and take 256 bytes of the handler's stack. They need the
 * unwind table, and know no processes and no modules. Cortex-M has only these.
 */
#ifndef KPROF_SMALL_STACKS
#ifdef KPROF_ARCH_NO_FRAMES
#define KPROF_SMALL_STACKS KPROF_WITH_STACKS
#else
#define KPROF_SMALL_STACKS 0
#endif
#endif

/*
 * Room in read-only data for an unwind table, with which stacks need no frame pointers. After each
 * link, `kprof unwind` fills it, or tells how large it must be.
 */
#ifndef KPROF_UNWIND_BYTES
#if KPROF_SMALL_STACKS
#define KPROF_UNWIND_BYTES 16384
#else
#define KPROF_UNWIND_BYTES 0
#endif
#endif

/* riscv64: kprof_clint_start, for this many harts. Each takes 2.5 KiB of RAM, or 5 at -O0. */
#ifndef KPROF_MACHINE_HARTS
#define KPROF_MACHINE_HARTS 0
#endif

/* set_clock, kprof_set_rate, and the parts for building a profiling clock. */
#ifndef KPROF_WITH_CLOCK
#define KPROF_WITH_CLOCK 0
#endif

/* kprof_image_add, kprof_image_remove and kmupetext. */
#ifndef KPROF_WITH_MODULES
#define KPROF_WITH_MODULES 0
#endif

/* kprof_kgmon, for a shell inside the kernel. */
#ifndef KPROF_WITH_KGMON
#define KPROF_WITH_KGMON 0
#endif

/* kprof_control, for kgmon, kprof_get_status and kprof_dump_and_reset. */
#ifndef KPROF_WITH_CONTROL
#define KPROF_WITH_CONTROL KPROF_WITH_KGMON
#endif

/* kprof_stream_text and kprof_stream_binary. */
#ifndef KPROF_WITH_STREAM
#define KPROF_WITH_STREAM 0
#endif

/* profil(2). */
#ifndef KPROF_WITH_PROFIL
#define KPROF_WITH_PROFIL 0
#endif

/* Self time from the cycle counter. */
#ifndef KPROF_WITH_TIMING
#define KPROF_WITH_TIMING 0
#endif

/* Rings of events. */
#ifndef KPROF_WITH_TRACE
#define KPROF_WITH_TRACE 0
#endif

/* Locks, allocations, waits, masked interrupts, and measures of the kernel's own. */
#ifndef KPROF_WITH_MEASURES
#define KPROF_WITH_MEASURES KPROF_WITH_PMU
#endif

/* aarch64, and RISC-V with Sscofpmf: a driver that samples by the CPU's counters of events. */
#ifndef KPROF_WITH_PMU
#define KPROF_WITH_PMU 0
#endif

/* Threads' names, and each thread's share of the samples that have no stack. */
#ifndef KPROF_WITH_THREADS
#define KPROF_WITH_THREADS                                                             \
    (KPROF_WITH_STACKS || KPROF_WITH_PROFIL || KPROF_WITH_CLOCK || KPROF_WITH_TRACE || \
     KPROF_MACHINE_HARTS || (KPROF_WITH_CPUS && KPROF_WITH_ARCS))
#endif

/* Only kprof needs to see the next two. The smallest port, with -Os and no arcs, goes without. */
#ifdef __OPTIMIZE_SIZE__
#define KPROF_HAS_ROOM                                                                  \
    (KPROF_WITH_ARCS || KPROF_WITH_THREADS || KPROF_WITH_CONTROL || KPROF_WITH_CHECK || \
     KPROF_WITH_MEASURES || KPROF_WITH_STREAM)
#else
#define KPROF_HAS_ROOM 1
#endif

/* How long sampling was on, by the cycle counter, which shows when ticks are missing. */
#ifndef KPROF_WITH_DURATION
#define KPROF_WITH_DURATION KPROF_HAS_ROOM
#endif

/*
 * Without a build ID, kprof_init sums some of the kernel's code, so that the host can tell the
 * right ELF file. Define it as 0 if code cannot be read.
 */
#ifndef KPROF_WITH_CHECKSUM
#define KPROF_WITH_CHECKSUM KPROF_HAS_ROOM
#endif

/* GCC's edge counters. This alone needs a library: libgcov, for one function. */
#ifndef KPROF_WITH_COVERAGE
#define KPROF_WITH_COVERAGE KPROF_WITH_VALUES
#endif

/* The value profilers of GCC 12 to 16, for -fprofile-generate. They need a TLS register. */
#ifndef KPROF_WITH_VALUES
#define KPROF_WITH_VALUES 0
#endif

/* x86, powerpc, aarch64 and riscv64: calls to the hooks become no-ops while profiling is off. */
#ifndef KPROF_WITH_PATCHING
#define KPROF_WITH_PATCHING 0
#endif

/* Samples this close share a slot, for an arena of a few KiB. A power of two; 1 keeps each PC. */
#ifndef KPROF_SAMPLE_BYTES
#define KPROF_SAMPLE_BYTES 1
#endif

/* Frames and hints in one stack. A sample takes 5 or 9 bytes of the kernel's stack for each. */
#ifndef KPROF_STACK_DEPTH
#define KPROF_STACK_DEPTH 64
#endif

/*
 * These two may be defined too:
 *
 *     KPROF_CPU_SLOT   an assembler operand such as %gs:8; see cpu_slot in struct kprof_config
 *     KPROF_COUNTER    the register that counts cycles, which is faster than read_cycles: mcycle,
 *                      cycle or time on RISC-V; on aarch64, another than cntvct_el0
 */

/* What follows from them. */
#define KPROF_HAS_EVENTS (KPROF_WITH_TIMING || KPROF_WITH_TRACE)
#define KPROF_HAS_PROCESSES (KPROF_WITH_STACKS || KPROF_WITH_PROFIL)
#define KPROF_HAS_NAMES (KPROF_WITH_THREADS || KPROF_WITH_TRACE || KPROF_WITH_MEASURES)
#define KPROF_HAS_COUNTER                                                                  \
    (KPROF_HAS_EVENTS || KPROF_WITH_CHECK || KPROF_WITH_DURATION || KPROF_WITH_MEASURES || \
     KPROF_WITH_STREAM)
#define KPROF_HAS_TALLY (KPROF_WITH_CONTROL || KPROF_WITH_CLOCK || KPROF_WITH_TIMING)

#if !KPROF_WITH_ARCS && (KPROF_WITH_TIMING || KPROF_WITH_PATCHING || KPROF_WITH_INSTRUMENT || \
                         KPROF_WITH_MCOUNT || KPROF_WITH_FENTRY)
#error "timing, patching and the hooks need KPROF_WITH_ARCS"
#endif
#if KPROF_WITH_KGMON && !KPROF_WITH_CONTROL
#error "KPROF_WITH_KGMON needs KPROF_WITH_CONTROL"
#endif
#if KPROF_WITH_PMU && !(KPROF_WITH_MEASURES && (defined(__aarch64__) || defined(__riscv)))
#error "KPROF_WITH_PMU is for aarch64 and RISC-V, and needs KPROF_WITH_MEASURES"
#endif
#if (KPROF_SMALL_STACKS || KPROF_UNWIND_BYTES) && !KPROF_WITH_STACKS
#error "KPROF_SMALL_STACKS and KPROF_UNWIND_BYTES need KPROF_WITH_STACKS"
#endif
#if (KPROF_SMALL_STACKS || KPROF_UNWIND_BYTES) && KPROF_UNWIND_BYTES < 64
#error "KPROF_UNWIND_BYTES must be at least 64"
#endif
#if KPROF_MACHINE_HARTS && !defined(KPROF_ARCH_RISCV64)
#error "KPROF_MACHINE_HARTS is for riscv64"
#endif
#if KPROF_WITH_PATCHING && !defined(KPROF_ARCH_CAN_PATCH)
#error "KPROF_WITH_PATCHING is for i386, amd64, powerpc, aarch64 and riscv64"
#endif
#if KPROF_SAMPLE_BYTES < 1 || KPROF_SAMPLE_BYTES > 4096 || \
    KPROF_SAMPLE_BYTES & (KPROF_SAMPLE_BYTES - 1) ||       \
    (KPROF_SAMPLE_BYTES > 1 && (KPROF_WITH_MODULES || KPROF_WITH_TIMING))
#error "KPROF_SAMPLE_BYTES must be a power of two up to 4096, and 1 with modules or timing"
#endif

#endif
