/*
 * Nodes of the stack tree: claim_node in kern/counts/stacks.c, and dump_node. A slot is taken from a
 * counter, filled, and then published. Processes, programs and values take their slots likewise.
 * Two samples claim a node each, for equal or different frames, while a dump reads.
 */
#define NODES 2
#define USED 0
#define ENTRY(place) (1 + (place))
#define VALUE(node) (2 + (node))
#define LINK(node) (4 + (node))
#define WORDS 7
#define DEPTH 3
#define THREADS 3
#include "memory.pml"

mtype = { early_link, late_link_load, early_entry, late_entry_load };

/* A frame's value is its number, and so is its link. Nodes are numbered from 1. */
byte frame_of[THREADS], node_of[THREADS];

proctype sample(byte me)
{
    byte probe, found, added, link, value;

    atomic { select (value : 1 .. 2); frame_of[me] = value; value = 0 }
    do
    ::  load(found, ENTRY(probe), UNLESS(late_entry_load, ACQUIRE));
        if
        :: found == 0 && added == 0 ->
            update(added, USED, true, added + 1, BOTH);
            added++;
            store(VALUE(added), frame_of[me], RELAXED);
            store(LINK(added), frame_of[me], UNLESS(early_link, RELEASE))
        :: else
        fi;
        if
        :: found == 0 -> swap_if(found, ENTRY(probe), 0, added, UNLESS(early_entry, BOTH))
        :: else
        fi;
        if
        :: found == 0 -> found = added; break
        :: else
        fi;
        load(link, LINK(found), RELAXED);
        load(value, VALUE(found), RELAXED);
        if
        :: link == frame_of[me] && value == frame_of[me] -> break
        :: else -> probe++
        fi
    od;
    node_of[me] = found;
    finished++
}

proctype reader(byte me)
{
    byte used, node, link, value;

    load(used, USED, ACQUIRE);
    for (node : 1 .. used) {
        load(link, LINK(node), UNLESS(late_link_load, ACQUIRE));
        load(value, VALUE(node), RELAXED);
        assert(link == 0 || value == link) /* a node that has its link is whole */
    }
    join();
    assert((node_of[1] == node_of[2]) == (frame_of[1] == frame_of[2]));
    assert(NEWEST(VALUE(node_of[1])).value == frame_of[1]);
    assert(NEWEST(VALUE(node_of[2])).value == frame_of[2])
}

init
{
    plant();
    atomic { run reader(0); run sample(1); run sample(2) }
}
