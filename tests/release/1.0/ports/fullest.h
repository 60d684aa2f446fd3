/* The port that uses every feature. One real CPU plays two, in turn. */
#ifndef FULLEST_H
#define FULLEST_H

#include "board.h"

#define RATE_HZ 1000
#define CYCLES_HZ 100000000
#define USER_START 0x40000000u
#define USER_END 0x50000000u
#define IMAGE_BYTES 1024 /* image.ld */
#define INNER_OFFSET 512
#define APP_BIAS 0x10000u

/* Uses that many periods of the clock, here. */
#define SPEND(periods) spend(periods, (uintfptr_t)__builtin_frame_address(0))

/* What the port's callbacks have been asked. */
struct asked {
    unsigned clock_hz, quiesces, peeks, trap_frames, patches;
};

/* fullest.c */
extern struct asked asked;
extern int clock_is_free_running;
void run_on(unsigned cpu, struct kprof_process *process, unsigned thread);
void spend(unsigned periods, uintfptr_t fp);
void take_trap(enum kprof_trap_kind kind, unsigned number, uintfptr_t fp);
void *user_memory(uintfptr_t address);

/* scenes.c, services.c */
void play_scenes(void);
void use_services(void);

/* work.c, late.c, stubs.S */
void work(int rounds);
void trapped(void);
void handler(void);
void crowd(void);
void hang(void);
void late(void);
void in_assembly(void);
void syscall_stub(void);
void trap_stub(void);
void interrupt_stub(void);

#endif
