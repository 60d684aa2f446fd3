/*
 * A flight recorder: try_put, turn_ring and kprof_ring_measure in kern/events/ring.c, and read_slot
 * in kern/dump/dump_trace.c. Two hooks write while a dump reads. No hook is held up for a whole lap,
 * which may cost an event.
 */
#define SLOTS 2
#define HEAD 0
#define TAG 1
#define LAPS 2
#define TIME(slot) (3 + (slot))
#define WORD(slot) (3 + SLOTS + (slot))
#define WORDS 7
#define DEPTH 5
#define THREADS 3
#include "memory.pml"

mtype = { early_word, early_time, late_word_load, late_time_load, late_head_load, early_tag_swap,
          no_retaken_check, no_second_look };

/* Values of HEAD beyond the slots. The second is for turning to a lap with an odd tag. */
#define TURNING (SLOTS + 1)
#define TURNING_ODD (SLOTS + 2)

/* An event's time is its number. Its word has the number and the parity of the lap. */
#define WORD_OF(event, tag) (2 * (event) + (tag) % 2)

byte earlier; /* events that were there at the start */

proctype hook(byte me)
{
    byte tag, head, old;

    do
    ::  load(tag, TAG, ACQUIRE);
        load(head, HEAD, UNLESS(late_head_load, ACQUIRE));
        load(old, TAG, RELAXED);
        if
        :: old != tag
        :: old == tag && head < SLOTS ->
            swap_if(old, HEAD, head, head + 1, BOTH);
            if
            :: old == head -> break
            :: else
            fi
        :: old == tag && head == SLOTS ->
            swap_if(old, HEAD, head, TURNING + (tag + 1) % 2, BOTH);
            if
            :: old == head -> update(old, LAPS, true, old + 1, RELEASE)
            :: else
            fi
        :: old == tag && head >= TURNING && tag % 2 != head - TURNING ->
            swap_if(old, TAG, tag, tag + 1, UNLESS(early_tag_swap, BOTH))
        :: else -> swap_if(old, HEAD, head, 0, BOTH)
        fi;
        d_step { tag = 0; head = 0; old = 0 }
    od;
    store(TIME(head), earlier + me, UNLESS(early_time, RELEASE));
    store(WORD(head), WORD_OF(earlier + me, tag), UNLESS(early_word, RELEASE));
    finished++
}

inline measure(tag, next, overwritten)
{
    do
    ::  load(tag, TAG, ACQUIRE);
        load(laps, LAPS, ACQUIRE);
        load(next, HEAD, ACQUIRE);
        load(again, TAG, RELAXED);
        if
        :: again == tag || !WITHOUT(no_second_look) -> break
        :: else
        fi
    od;
    skip;
    d_step {
        if
        :: next >= TURNING -> tag = tag + (tag % 2 != next - TURNING); next = 0
        :: else
        fi;
        laps = laps + (laps + tag + 1) % 2;
        overwritten = (laps > 0 -> (laps - 1) * SLOTS + next : 0);
        has_turned = laps > 0;
        laps = 0;
        again = 0
    }
}

inline dump()
{
    measure(tag, next, overwritten);
    d_step { slots = (has_turned -> SLOTS : next); unfinished = 0; found = 0; index = 0 }
    do
    :: index == slots -> break
    :: else ->
        load(coded, WORD((next + SLOTS - slots + index) % SLOTS), UNLESS(late_word_load, ACQUIRE));
        load(time, TIME((next + SLOTS - slots + index) % SLOTS), UNLESS(late_time_load, ACQUIRE));
        measure(tag_now, next_now, overwritten_now);
        d_step {
            if
            :: WITHOUT(no_retaken_check) && overwritten_now > overwritten + index -> unfinished++
            :: else ->
                if
                :: coded % 2 != (tag - (index < slots - next)) % 2 -> unfinished++
                :: else ->
                    /* The event is whole, comes once, and an old one is where it was put. */
                    assert(time == coded / 2 && time != 0 && !(found >> time & 1));
                    assert(time > earlier || time == overwritten + index + 1);
                    found = found | 1 << time
                fi
            fi;
            index++;
            has_turned = false;
            coded = 0; time = 0; tag_now = 0; next_now = 0; overwritten_now = 0
        }
    od;
    assert(overwritten + slots >= earlier && overwritten + slots <= earlier + 2)
}

proctype reader(byte me)
{
    byte tag, next, overwritten, tag_now, next_now, overwritten_now, laps, again;
    byte slots, index, coded, time, unfinished, found;
    bool has_turned;

    dump();
    d_step { tag = 0; next = 0; overwritten = 0; slots = 0; index = 0; unfinished = 0; found = 0 }
    atomic {
        join();
        dump();
        assert(unfinished == 0 && overwritten + slots == earlier + 2)
    }
}

init
{
    byte event;

    plant();
    atomic {
        if
        :: earlier = SLOTS - 1 /* one hook takes the first lap's last slot, and the other turns */
        :: earlier = 2 * SLOTS /* both turn from the second lap, and overwrite */
        fi;
        INITIAL(TAG) = 1;
        for (event : 1 .. earlier) {
            INITIAL(LAPS) = (event - 1) / SLOTS;
            INITIAL(TAG) = INITIAL(LAPS) + 1;
            INITIAL(HEAD) = (event - 1) % SLOTS + 1;
            INITIAL(TIME((event - 1) % SLOTS)) = event;
            INITIAL(WORD((event - 1) % SLOTS)) = WORD_OF(event, INITIAL(TAG))
        }
        run reader(0);
        run hook(1);
        run hook(2)
    }
}
