/*
 * The arc table of a 32-bit CPU, in kern/arc_table.c, with the two-word counts of kern/count.h.
 * A sample's slot, or an arc's on a 64-bit CPU, is the same with one key word. Two hooks make three
 * calls from one site, and a dump reads meanwhile. Here a low word has two bits, so the second call
 * of an arc carries.
 */
#define SLOTS 2
#define SITE(slot) (4 * (slot))
#define CALLEE(slot) (4 * (slot) + 1)
#define LOW(slot) (4 * (slot) + 2)
#define HALVES(slot) (4 * (slot) + 3)
#define WORDS 8
#define DEPTH 4
#define THREADS 3
#include "memory.pml"

mtype = { early_carry, late_halves_load, no_swap };

byte begun[3]; /* calls, by callee */

inline claim(word, key)
{
    load(found, word, RELAXED);
    if
    :: found == 0 && WITHOUT(no_swap) -> swap_if(found, word, 0, key, BOTH)
    :: found == 0 && !WITHOUT(no_swap) -> store(word, key, RELEASE)
    :: else
    fi;
    d_step { is_mine = found == 0 || found == key; found = 0 }
}

proctype hook(byte me; byte calls)
{
    byte callee, slot, found;
    bool is_mine;

    do
    :: calls == 0 -> break
    :: else ->
        atomic { select (callee : 1 .. 2); begun[callee]++; calls--; slot = 0 }
        do
        ::  assert(slot < SLOTS);
            claim(SITE(slot), 1);
            claim(CALLEE(slot), callee);
            if
            :: is_mine -> break
            :: else -> slot++
            fi
        od;
        skip;
        update(found, LOW(slot), true, (found + 1) % 4, RELAXED);
        if
        :: found % 2 -> update(found, HALVES(slot), true, found + 1, UNLESS(early_carry, RELEASE))
        :: else
        fi
    od;
    finished++
}

inline dump(is_last)
{
    for (slot : 0 .. SLOTS - 1) {
        load(callee, CALLEE(slot), ACQUIRE);
        if
        :: callee != 0 ->
            do
            ::  load(halves, HALVES(slot), UNLESS(late_halves_load, ACQUIRE));
                load(low, LOW(slot), ACQUIRE);
                load(again, HALVES(slot), RELAXED);
                if
                :: again == halves -> break
                :: else
                fi
            od;
            skip;
            d_step {
                halves = halves + (halves + low / 2) % 2;
                total[callee] = 2 * halves + low % 2;
                assert(total[callee] <= begun[callee]);
                total[callee] = is_last * total[callee];
                callee = 0; halves = 0; low = 0; again = 0
            }
        :: else
        fi
    }
}

proctype reader(byte me)
{
    byte slot, callee, halves, low, again, total[3];

    dump(false);
    join();
    dump(true);
    /* Each arc has one slot, with all of its calls. */
    assert(total[1] == begun[1] && total[2] == begun[2])
}

init
{
    plant();
    atomic { run reader(0); run hook(1, 2); run hook(2, 1) }
}
