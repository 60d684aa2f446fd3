/* The serial port and the reset line of QEMU's PC. */
#ifndef PC_H
#define PC_H

#include "kprof.h"

static inline KPROF_UNTRACED void pc_put(int character)
{
    __asm__ volatile("outb %b0, %w1" : : "a"(character), "d"(0x3f8));
}

static inline KPROF_UNTRACED void pc_print(const char *text)
{
    while (*text)
        pc_put(*text++);
}

/* A reset, which ends QEMU. */
static inline KPROF_UNTRACED void pc_power_off(void)
{
    __asm__ volatile("outb %b0, $0x64; 1: jmp 1b" : : "a"(0xfe));
}

#endif
