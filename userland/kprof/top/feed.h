/* What top watches, turned into dumps: a stream or printed dumps, or an arena in a guest's memory.
 */
#ifndef FEED_H
#define FEED_H

#include <termios.h>

#include "../../profile/console/console.h"

struct held_dump {
    char *bytes; /* null if there is none */
    size_t length;
    double time; /* at which it was taken from memory */
};

/* What is recent is what `now` has more than `base`. */
struct moment {
    struct held_dump now, base;
    double seconds; /* between them; 0 if `now` stands alone */
};

struct feed {
    const char *path;
    int fd;
    bool is_regular, is_terminal, has_ended;
    struct termios settings; /* to give back */

    struct console console;
    struct held_dump printed; /* the console's dumps */
    uint64_t bytes_read;

    bool has_arena;
    size_t arena_offset;
    VECTOR(struct held_dump) snapshots; /* oldest first */
};

/* The feed must not move afterwards. Returns null, or a message to free. Close it either way. */
char *feed_open(struct feed *feed, const char *path, unsigned long baud);
void feed_close(struct feed *feed);

/* Takes in what has come, after waiting up to so long for it. Returns whether anything had. */
bool feed_read(struct feed *feed, int milliseconds);

/* The last so many seconds, or for 0 all. Returns null; or why there is nothing yet, to free. */
char *feed_moment(struct feed *feed, double seconds, struct moment *moment);
void moment_free(struct moment *moment);

double seconds_now(void);

#endif
