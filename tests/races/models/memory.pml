/*
 * Weak memory, as C11 allows it. A word keeps every value that was stored in it, and a load may
 * return any that is no older than what its thread has seen. So others may see a thread's stores in
 * any order, and its loads may be answered early. Only a release with an acquire, or two fences,
 * hand on what one thread has seen to another. Left out: a load never reads a store that has yet to
 * run, and the stores to one word keep the order in which they ran.
 *
 * A model defines WORDS, THREADS, and DEPTH: the most values that one word takes. Each of its
 * threads has a variable `me`.
 */
#define RELAXED 0
#define ACQUIRE 1
#define RELEASE 2
#define BOTH 3

/* A model's mtype lists its faults. The variable PLANTED picks one, counting from the last. */
byte planted;
#define plant() c_code { now.planted = getenv("PLANTED") ? atoi(getenv("PLANTED")) : 0; }
#define UNLESS(fault, order) (planted == fault -> RELAXED : order)
#define WITHOUT(fault) (planted != fault)

typedef view { byte at[WORDS] } /* for each word, a place in its history */
typedef stored { byte value; view handed_on }
typedef history { byte newest; stored entry[DEPTH] }

history memory[WORDS];
view seen[THREADS];
#ifdef HAS_FENCES
view seen_at_fence[THREADS], seen_after_fence[THREADS], seen_by_fences;
#endif
byte place;
hidden byte each;

#define INITIAL(word) memory[word].entry[0].value
#define NEWEST(word) memory[word].entry[memory[word].newest]

inline merge(to, from)
{
    for (each : 0 .. WORDS - 1) {
        to.at[each] = (from.at[each] > to.at[each] -> from.at[each] : to.at[each])
    }
}

inline read_place(word, order)
{
    seen[me].at[word] = place;
    if
    :: order & ACQUIRE -> merge(seen[me], memory[word].entry[place].handed_on)
    :: else
#ifdef HAS_FENCES
        -> merge(seen_after_fence[me], memory[word].entry[place].handed_on)
#endif
    fi
}

inline append(word, new_value, order)
{
    place = memory[word].newest + 1;
    memory[word].entry[place].value = new_value;
    memory[word].newest = place;
    seen[me].at[word] = place;
    if
    :: order & RELEASE -> merge(NEWEST(word).handed_on, seen[me])
    :: else
#ifdef HAS_FENCES
        -> merge(NEWEST(word).handed_on, seen_at_fence[me])
#endif
    fi
}

inline load(result, word, order)
{
    atomic {
        place = seen[me].at[word];
        do
        :: place < memory[word].newest -> place++
        :: break
        od;
        skip;
        d_step { read_place(word, order); result = memory[word].entry[place].value; place = 0 }
    }
}

inline store(word, new_value, order)
{
    d_step { append(word, new_value, order); place = 0 }
}

/* One step: `old` is the newest value, and if `condition` holds, `new_value` follows it. */
inline update(old, word, condition, new_value, order)
{
    d_step {
        place = memory[word].newest;
        read_place(word, order);
        old = NEWEST(word).value;
        if
        :: condition ->
            append(word, new_value, order);
            merge(NEWEST(word).handed_on, memory[word].entry[place - 1].handed_on)
        :: else
        fi;
        place = 0
    }
}

/* KPROF_SWAP_IF, which has succeeded if `old` is `expected`. */
#define swap_if(old, word, expected, new_value, order) \
    update(old, word, old == (expected), new_value, order)

#ifdef HAS_FENCES
inline fence(is_there)
{
    d_step {
        if
        :: is_there ->
            merge(seen[me], seen_after_fence[me]);
            merge(seen[me], seen_by_fences);
            merge(seen_by_fences, seen[me]);
            merge(seen_at_fence[me], seen[me])
        :: else
        fi;
        skip
    }
}
#endif

byte finished;

/* Waits until the others have raised `finished`, and then sees all that they stored. */
inline join()
{
    d_step {
        finished == THREADS - 1;
        for (each : 0 .. WORDS - 1) { seen[me].at[each] = memory[each].newest }
        skip
    }
}
