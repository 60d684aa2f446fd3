/* Leaves the disk with no free block. Writing one byte of a block is enough to take it. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    for (int file = 0;; file++) {
        char path[32];
        int fd;

        snprintf(path, sizeof path, "/tmp/filler%d", file / 4);
        fd = open(path, O_WRONLY | O_CREAT, 0600);
        for (long block = file % 4 * 1024L; block < (file % 4 + 1) * 1024L; block++)
            if (lseek(fd, block * 16384, SEEK_SET) < 0 || write(fd, "x", 1) != 1)
                return 0;
        close(fd);
    }
}
