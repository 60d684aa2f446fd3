/*
 * One slot for a thread's name, in kern/arena/names.c. Two threads are named while a dump reads.
 * The slot is empty at first, or has the name of thread 3. Each letter of a name is its thread's
 * number, and so is its stamp.
 */
#define STAMP 0
#define NUMBER 1
#define LETTER(index) (2 + (index))
#define WORDS 4
#define DEPTH 5
#define THREADS 3
#include "memory.pml"

mtype = { early_letter, early_number, early_stamp, late_stamp_load, late_number_load,
          late_letter_load, no_swap, no_second_look };

proctype namer(byte me)
{
    byte old, number;
    bool is_mine;

    load(number, NUMBER, ACQUIRE);
    load(old, STAMP, RELAXED);
    if
    :: old == 0 -> swap_if(old, STAMP, 0, me, BOTH); is_mine = old == 0
    :: else
    fi;
    if
    :: !is_mine && number != 0 ->
        update(old, NUMBER, old == number || !WITHOUT(no_swap), 0, BOTH);
        is_mine = old == number || !WITHOUT(no_swap);
        if
        :: is_mine -> store(STAMP, me, UNLESS(early_stamp, RELEASE))
        :: else
        fi
    :: else
    fi;
    if
    :: is_mine ->
        store(LETTER(0), me, UNLESS(early_letter, RELEASE));
        store(LETTER(1), me, UNLESS(early_letter, RELEASE));
        store(NUMBER, me, UNLESS(early_number, RELEASE))
    :: else
    fi;
    finished++
}

inline read_name()
{
    load(stamp, STAMP, UNLESS(late_stamp_load, ACQUIRE));
    load(number, NUMBER, UNLESS(late_number_load, ACQUIRE));
    load(first, LETTER(0), UNLESS(late_letter_load, ACQUIRE));
    load(second, LETTER(1), UNLESS(late_letter_load, ACQUIRE));
    load(again, STAMP, RELAXED);
    number = (again == stamp || !WITHOUT(no_second_look) -> number : 0);
    assert(number == 0 || (first == number && second == number))
}

proctype reader(byte me)
{
    byte stamp, again, number, first, second;

    read_name();
    join();
    read_name();
    assert(number == 1 || number == 2)
}

init
{
    byte field;

    plant();
    atomic {
        if
        :: for (field : 0 .. WORDS - 1) { INITIAL(field) = 3 }
        :: true
        fi;
        run reader(0);
        run namer(1);
        run namer(2)
    }
}
