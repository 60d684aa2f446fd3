/* The reference kernel's system calls, for those that newlib has no name for. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "../../abi.h"

/* Returns what the kernel returned. */
long raw_syscall(enum syscall_number number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

/* Returns -1 and sets errno on failure. */
long checked_syscall(enum syscall_number number, uintptr_t a, uintptr_t b, uintptr_t c);

/* Nanoseconds since boot. */
uint64_t uptime_ns(void);

/* Prints "PROGRAM: SUBJECT: what errno says", and returns EXIT_FAILURE. */
int report_errno(const char *subject);

#endif
