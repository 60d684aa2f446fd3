#include "serial.h"

#include <errno.h>
#include <string.h>

#include "../../profile/memory.h"

#define SPEED(baud)   \
    {                 \
        baud, B##baud \
    }

static const struct speed {
    unsigned long baud;
    speed_t code;
} speeds[] = {SPEED(1200),    SPEED(2400),    SPEED(4800),    SPEED(9600),    SPEED(19200),
              SPEED(38400),   SPEED(57600),   SPEED(115200),  SPEED(230400),  SPEED(460800),
              SPEED(500000),  SPEED(576000),  SPEED(921600),  SPEED(1000000), SPEED(1152000),
              SPEED(1500000), SPEED(2000000), SPEED(2500000), SPEED(3000000), SPEED(3500000),
              SPEED(4000000)};

char *make_raw(int fd, unsigned long baud, struct termios *before)
{
    const struct speed *speed = speeds, *end = speeds + sizeof speeds / sizeof *speeds;
    struct termios raw;

    while (speed < end && speed->baud != baud)
        speed++;
    if (baud && speed == end)
        return format_text("%lu baud is no standard speed, as 9600, 115200 and 921600 are", baud);
    if (tcgetattr(fd, before) != 0)
        return format_text("%s", strerror(errno));
    raw = *before;
    cfmakeraw(&raw);
    raw.c_cflag |= CLOCAL | CREAD;
    if ((baud && cfsetspeed(&raw, speed->code) != 0) || tcsetattr(fd, TCSANOW, &raw) != 0)
        return format_text("cannot set it up: %s", strerror(errno));
    return NULL;
}
