/*
 * A process's map: kern/process/maps.c, and kprof_program_slot in process.c. One thread replaces
 * library 1 with library 2, while two samples look the map up and cache its program's slot. Each
 * field of a library holds its number, and so does its slot.
 */
#define VERSION 0
#define START 1
#define BYTES 2
#define CACHE 3
#define WORDS 4
#define DEPTH 5
#define THREADS 3
#define HAS_FENCES
#include "memory.pml"

mtype = { no_fence, early_version, late_version_load, late_field_load, no_second_look };

#define EMPTY(changes) (10 + (changes)) /* as CACHE, no slot */

proctype sample(byte me)
{
    byte version, again, start, bytes, cached, old;

    load(version, VERSION, UNLESS(late_version_load, ACQUIRE));
    load(cached, CACHE, ACQUIRE);
    load(start, START, UNLESS(late_field_load, ACQUIRE));
    load(bytes, BYTES, UNLESS(late_field_load, ACQUIRE));
    load(again, VERSION, ACQUIRE);
    if
    :: bytes != 0 && version % 2 == 0 && (again == version || !WITHOUT(no_second_look)) ->
        assert(start == bytes);
        if
        :: cached < EMPTY(0) -> assert(cached == start)
        :: else -> swap_if(old, CACHE, cached, start, BOTH)
        fi
    :: else
    fi;
    finished++
}

proctype loader(byte me)
{
    store(BYTES, 0, RELAXED);
    store(VERSION, 1, RELAXED);
    fence(WITHOUT(no_fence));
    store(CACHE, EMPTY(1), RELAXED);
    store(START, 2, RELAXED);
    store(BYTES, 2, RELAXED);
    store(VERSION, 2, UNLESS(early_version, RELEASE));
    join();
    assert(NEWEST(CACHE).value != 1)
}

init
{
    plant();
    atomic {
        INITIAL(START) = 1;
        INITIAL(BYTES) = 1;
        INITIAL(CACHE) = EMPTY(0);
        run loader(0);
        run sample(1);
        run sample(2)
    }
}
