#include "window.h"

#include <signal.h>
#include <unistd.h>

static VECTOR(struct tally *) tallies;

struct tally *tally_in(struct cell *cells)
{
    struct tally *tally = allocate(1, sizeof *tally);

    *tally = (struct tally){&cells->runs, sizeof *cells, NULL};
    return PUSH(tallies, tally);
}

void collect_tallies(void)
{
    lock_tables();
    EACH (tally, tallies)
        tally_collect(*tally);
    unlock_tables();
}

/* Other CPUs go on counting, so their counts are read and never reset. */
static bool change_state(enum recording_state state)
{
    bool is_due, was_counting;

    lock_tables();
    was_counting = tables->state == STATE_COUNTING;
    is_due = state == STATE_COUNTING ? tables->state == STATE_WAITING
                                     : was_counting || (state == STATE_FULL && !tables->state);
    if (is_due)
        collect_tallies();
    for (uint32_t cell = 1; is_due && cell <= tables->cell_count; cell++) {
        uint64_t runs = __atomic_load_n(&tables->cells[cell].runs, __ATOMIC_RELAXED);

        if (state == STATE_COUNTING || was_counting)
            tables->kept[cell] += was_counting ? runs : -runs;
    }
    if (is_due)
        tables->state = state;
    unlock_tables();
    return is_due;
}

bool open_window(void)
{
    return change_state(STATE_COUNTING);
}

bool close_window(enum recording_state state)
{
    if (!change_state(state))
        return false;
    kill(getpid(), SIGTERM);
    return true;
}

uint32_t take_entries(uint32_t *used, uint32_t count, uint32_t room)
{
    uint32_t first = 0;

    lock_tables();
    if (count < room - *used) {
        first = *used + 1;
        *used += count;
    } else {
        close_window(STATE_FULL);
    }
    unlock_tables();
    return first;
}
