/*
 * What the ports share. No timer runs: they take each sample themselves, so that every count is
 * known by arithmetic.
 */
#ifndef BOARD_H
#define BOARD_H

#include "kprof.h"

#define KEPT __attribute__((noinline, aligned(64)))
#define PLAIN KPROF_UNTRACED __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : say("failed: " #condition "\n"))

#ifdef __thumb__
#define THUMB_BIT 1 /* set in a function's address */
#else
#define THUMB_BIT 0
#endif
#define ADDRESS(code) ((uintfptr_t)(code) & ~(uintfptr_t)THUMB_BIT)

/* kernel.ld */
extern char text_start[], text_end[], stack_start[], stack_end[];

/* boards/ */
void port_main(void);
void board_put(int character);
void board_set_cpu_area(uintfptr_t *area);

/* board.c */
void say(const char *text);
void print_profile(void);

#endif
