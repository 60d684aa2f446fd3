/* Types and error codes. They come from the compiler, so no libc header is needed. */
#ifndef KPROF_BASE_H
#define KPROF_BASE_H

#include "features.h"

#define KPROF_VERSION "1.1"

#ifdef __cplusplus
#define KPROF_BEGIN_DECLS extern "C" {
#define KPROF_END_DECLS }
#else
#define KPROF_BEGIN_DECLS
#define KPROF_END_DECLS
#endif

/* Keeps the compiler's profiling hooks out of a function. */
#if KPROF_WITH_PATCHING && defined(KPROF_ARCH_PATCHABLE_ENTRIES)
#define KPROF_UNTRACED \
    __attribute__((__no_instrument_function__, __patchable_function_entry__(0, 0)))
#else
#define KPROF_UNTRACED __attribute__((__no_instrument_function__))
#endif

typedef __UINT8_TYPE__ kprof_u8;
typedef __UINT16_TYPE__ kprof_u16;
typedef __UINT32_TYPE__ kprof_u32;
typedef __UINT64_TYPE__ kprof_u64;
typedef __SIZE_TYPE__ kprof_size;

/* An address as an integer. */
typedef __UINTPTR_TYPE__ uintfptr_t;

/* Functions that can fail give 0, or one of these. */
#define KPROF_ERRORS(X)                                                                            \
    X(KPROF_EINVAL, -1, "invalid argument")                                                        \
    X(KPROF_EPERM, -2, "permission denied")                                                        \
    X(KPROF_EFAULT, -3, "bad address")                                                             \
    X(KPROF_EBUSY, -4, "another profiling request is in progress")                                 \
    X(KPROF_ENOINIT, -5, "kprof_init has not succeeded")                                           \
    X(KPROF_EINITED, -6, "kprof_init has already succeeded")                                       \
    X(KPROF_ESMALL, -7, "the arena is too small for the tables")                                   \
    X(KPROF_EALIGN, -8, "the arena is not aligned to 8 bytes")                                     \
    X(KPROF_ERANGE, -9, "the text range is empty or backwards")                                    \
    X(KPROF_EMARKERS, -10, "markers must lie in the text, in the order user, btrap, bintr, eintr") \
    X(KPROF_EREACH, -11, "all profiled text must lie within 2047 MiB")                             \
    X(KPROF_EOVERLAP, -12, "the range overlaps another image")                                     \
    X(KPROF_EFULL, -13, "no image slot is free; a reset frees those of removed modules")           \
    X(KPROF_ENOIMAGE, -14, "no image starts at that address")                                      \
    X(KPROF_ERATE, -15, "samples at another rate exist; reset first")                              \
    X(KPROF_ECLOCK, -16, "the profiling clock cannot run at that rate")                            \
    X(KPROF_EWRITE, -17, "the write callback failed")                                              \
    X(KPROF_ESPACE, -18, "the buffer is too small")                                                \
    X(KPROF_ENOTSUP, -19, "this kernel was built or configured without that feature")              \
    X(KPROF_ESLOT, -20, "KPROF_CPU_SLOT and the cpu_slot callback must be given together")         \
    X(KPROF_ENOEXIT, -21, "this kernel has no exit hooks")                                         \
    X(KPROF_EMIXED, -22, "samples and timing cannot share a profile; reset first")                 \
    X(KPROF_EHOOKED, -23,                                                                          \
      "current_cpu and read_cycles, and all they call, must be KPROF_UNTRACED")                    \
    X(KPROF_EPATCH, -24, "the patch_text callback failed")                                         \
    X(KPROF_ENOMEASURE, -25, "no measure has that name, or none was chosen")                       \
    X(KPROF_EMEASURES, -26, "too many measures for one profile; reset, or raise measure_slots")

#define KPROF_ERROR_ENUMERATOR(name, value, text) name = (value),
enum kprof_error {
    KPROF_ERRORS(KPROF_ERROR_ENUMERATOR) KPROF_OK = 0
};

#define KPROF_ERROR_CASE(name, value, text) \
    case name:                              \
        return text;

/* Callable from anywhere. */
static inline const char *kprof_strerror(int error)
{
    switch (error) {
        KPROF_ERRORS(KPROF_ERROR_CASE)
    case KPROF_OK:
        return "no error";
    default:
        return "unknown error";
    }
}

#endif
