/*
 * A module's slot: kprof_locate in kern/arena/images.c, remove_image in kern/modules/modules.c, and
 * claim_frame in kern/counts/stacks.c. Module 1 is removed and, if that frees its slot, module 2
 * takes it. Meanwhile a sample finds a stale address in one of them. Both fields of a module hold
 * its number.
 */
#define INSTALLS 0
#define STATE 1
#define START 2
#define BYTES 3
#define FRAME 4 /* a node of the stack tree, which names the slot */
#define WORDS 5
#define DEPTH 4
#define THREADS 2
#define HAS_FENCES
#include "memory.pml"

mtype = { no_fence_in_sample, no_fence_in_removal, early_range, early_state, late_range_load,
          no_second_look };

#define FREE 0
#define LIVE 1
#define REMOVED 2

byte counted_in; /* the module that the sample's stack names */

/* Gives the module that the slot surely holds, or 0. */
inline look(module)
{
    do
    ::  load(installs, INSTALLS, ACQUIRE);
        load(state, STATE, ACQUIRE);
        load(module, START, UNLESS(late_range_load, ACQUIRE));
        load(bytes, BYTES, UNLESS(late_range_load, ACQUIRE));
        load(again, INSTALLS, RELAXED);
        if
        :: state != LIVE -> module = 0; break
        :: state == LIVE && (again == installs || !WITHOUT(no_second_look)) ->
            assert(module == bytes);
            break
        :: else
        fi
    od;
    skip
}

proctype sample(byte me)
{
    byte installs, again, state, bytes, first, second;

    look(first);
    if
    :: first != 0 ->
        store(FRAME, first, RELEASE);
        fence(WITHOUT(no_fence_in_sample));
        look(second);
        counted_in = (second == first -> first : 0)
    :: else
    fi;
    finished++
}

proctype loader(byte me)
{
    byte frame;

    store(STATE, REMOVED, RELEASE);
    fence(WITHOUT(no_fence_in_removal));
    load(frame, FRAME, RELAXED);
    if
    :: frame == 0 ->
        store(STATE, FREE, RELEASE);
        store(INSTALLS, 1, RELEASE);
        store(START, 2, UNLESS(early_range, RELEASE));
        store(BYTES, 2, UNLESS(early_range, RELEASE));
        store(STATE, LIVE, UNLESS(early_state, RELEASE))
    :: else
    fi;
    join();
    /* A stack that was counted names the module that has the slot. */
    assert(counted_in == 0 || counted_in == NEWEST(START).value)
}

init
{
    plant();
    atomic {
        INITIAL(STATE) = LIVE;
        INITIAL(START) = 1;
        INITIAL(BYTES) = 1;
        run loader(0);
        run sample(1)
    }
}
