/* What each CPU's assembly file gives the programs that test `kprof record`. */
#ifndef GUEST_H
#define GUEST_H

#ifdef __ASSEMBLER__
/* clang-format off */
#define FUNCTION(name) .globl name; .type name, %function; name:
/* clang-format on */
#else
#define APART __attribute__((noinline, disable_tail_calls))

void spin(unsigned long rounds); /* runs 3 instructions a round, and 1 more */
void trap(void);                 /* makes a system call, whose handler is on_syscall */
void fault(void);                /* 5 instructions in a row; on_fault skips the third */
void straddle(void);             /* 5 instructions, of which the third crosses a page */
void halt(void);
void lock_up(void); /* faults in a way that the CPU cannot handle */

/* A switch by a call. A new stack begins by returning to its function. */
void switch_stacks(void **from, void *to);
void *new_stack(unsigned long *top, void (*function)(void));

/* These are a C library's setjmp and longjmp, under names that tell nothing. */
__attribute__((returns_twice)) int mark(unsigned long *place);
__attribute__((noreturn)) void leap(unsigned long *place);

/* At each tick, the stub saves a frame, and goes on with the one that on_tick returns. */
void start_ticks(void);
void *new_frame(unsigned long *top, void (*function)(void));
void *on_tick(void *frame);
extern const unsigned frame_words;

void start_cpus(void); /* each then calls guest_main too */
void guest_main(unsigned long cpu);
#endif

#endif
