/* The console. */
#include "board.h"

PLAIN void say(const char *text)
{
    while (*text)
        board_put(*text++);
}

/* The stored memory images were taken on entry to this. */
PLAIN void print_profile(void)
{
    CHECK(kprof_print(board_put) == 0);
}
