/*
 * One slot of a process's queue of ticks, in kern/process/addupc.c. Two interrupts queue a tick
 * each, at equal or different PCs, while the process empties the slot.
 */
#define TICKS 0
#define PC 1
#define WORDS 2
#define DEPTH 9
#define THREADS 3
#include "memory.pml"

mtype = { early_ticks, late_hold };

#define HELD 255

byte owed[3]; /* by PC: ticks that have reached neither their counter nor that of overflows */

#define hold(ticks) update(ticks, TICKS, true, HELD, UNLESS(late_hold, ACQUIRE))

proctype interrupt(byte me)
{
    byte pc, held, found;

    atomic { select (pc : 1 .. 2); owed[pc]++ }
    hold(held);
    if
    :: held == HELD -> owed[pc]--
    :: else ->
        load(found, PC, RELAXED);
        if
        :: held != 0 && found != pc -> store(TICKS, held, RELEASE); owed[pc]--
        :: else -> store(PC, pc, RELAXED); store(TICKS, held + 1, UNLESS(early_ticks, RELEASE))
        fi
    fi;
    finished++
}

inline apply()
{
    hold(ticks);
    if
    :: ticks != HELD ->
        load(pc, PC, RELAXED);
        store(TICKS, 0, RELEASE);
        assert(owed[pc] >= ticks);
        owed[pc] = owed[pc] - ticks
    :: else
    fi
}

proctype process(byte me)
{
    byte pc, ticks;

    apply();
    join();
    apply();
    assert(owed[1] == 0 && owed[2] == 0)
}

init
{
    plant();
    atomic { run process(0); run interrupt(1); run interrupt(2) }
}
