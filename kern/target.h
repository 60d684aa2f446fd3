/*
 * kprof.c lies between these two, which narrow what the kernel's flags allow. Hooks and interrupts
 * reach it with the floating-point and vector registers unsaved or switched off, and compilers use
 * those even to copy integers.
 */
#ifndef KPROF_TARGET_H
#define KPROF_TARGET_H

#define KPROF_PRAGMA_AS_IS(...) _Pragma(#__VA_ARGS__)
#define KPROF_PRAGMA(...) KPROF_PRAGMA_AS_IS(__VA_ARGS__)

/* clang-format off */
#ifndef KPROF_ARCH_TARGET
#define KPROF_BEGIN_TARGET
#define KPROF_END_TARGET
#elif defined(__clang__)
#define KPROF_BEGIN_TARGET \
    KPROF_PRAGMA(clang attribute push(__attribute__((__target__(KPROF_ARCH_TARGET))), \
                                      apply_to = function))
#define KPROF_END_TARGET KPROF_PRAGMA(clang attribute pop)
#else
#define KPROF_BEGIN_TARGET \
    KPROF_PRAGMA(GCC push_options) KPROF_PRAGMA(GCC target(KPROF_ARCH_TARGET))
#define KPROF_END_TARGET KPROF_PRAGMA(GCC pop_options)
#endif
/* clang-format on */

#endif
