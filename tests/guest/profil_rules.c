/* profil_rules RULE: checks one rule of profil(2) from the inside, and prints what it measured. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/gmon.h>
#include <sys/wait.h>
#include <unistd.h>

#include "port.h"
#include "spin.h"

#define GUARD 0xa5
#define GUARD_BYTES 64
#define BUFFER_BYTES 8193 /* odd: its last byte is half a counter, and must stay untouched */
#define DISTANCE 4096

static struct {
    uint8_t before[GUARD_BYTES];
    uint16_t counters[BUFFER_BYTES / 2];
    uint8_t after[GUARD_BYTES];
} memory;

KEPT void spin(long milliseconds)
{
    SPIN_MS(milliseconds);
}

static void start(uintptr_t offset, unsigned scale)
{
    memset(&memory, GUARD, sizeof memory);
    memset(memory.counters, 0, sizeof memory.counters);
    assert(profil(memory.counters, BUFFER_BYTES, offset, scale) == 0);
}

static void start_on_spin(void)
{
    start((uintptr_t)spin, 0x10000);
}

static void stop(void)
{
    assert(profil(NULL, 0, 0, 0) == 0);
    for (int byte = 0; byte < GUARD_BYTES; byte++)
        assert(memory.before[byte] == GUARD && memory.after[byte] == GUARD);
}

static unsigned long total(void)
{
    unsigned long sum = 0;

    for (int index = 0; index < BUFFER_BYTES / 2; index++)
        sum += memory.counters[index];
    return sum;
}

static struct kprof_profil_status status(void)
{
    struct kprof_profil_status result;

    assert(kprof_sys_profil_query(&result) == 0);
    return result;
}

static void scales(void)
{
    static const unsigned each[] = {0x10000, 0x8000, 0x4000, 2};

    for (int which = 0; which < 4; which++) {
        /* At scale 2 a counter covers 64 KiB, so begin three counters early. */
        uintptr_t offset = (uintptr_t)spin - (each[which] == 2 ? 3 * 65536 + DISTANCE : DISTANCE);

        start(offset, each[which]);
        spin(100);
        stop();
        for (int index = 0; index < BUFFER_BYTES / 2; index++)
            if (memory.counters[index])
                printf("bin %u %lu %d %u\n", each[which], (unsigned long)offset, index,
                       memory.counters[index]);
    }
}

/* Slides the end of the buffer over the hot loop, and then its start. */
static void edges(void)
{
    for (uintptr_t shift = 0; shift < 160; shift += 2) {
        start((uintptr_t)spin + shift - (BUFFER_BYTES - 1), 0x10000);
        spin(4);
        stop();
        start((uintptr_t)spin + shift, 0x10000);
        spin(4);
        stop();
    }
    assert(status().outside_ticks > 0);
}

static void arguments(void)
{
    assert(profil(memory.counters, 2, 0, 0x10001) == -1 && errno == EINVAL);
    assert(profil(NULL, 2, 0, 2) == -1 && errno == EFAULT);
    assert(profil((void *)(intptr_t)(int32_t)0x80100000, 2, 0, 2) == -1 && errno == EFAULT);
    assert(profil(memory.counters, SIZE_MAX, 0, 2) == -1 && errno == EFAULT);
    assert(!status().active);
}

static void saturation(void)
{
    start((uintptr_t)spin - DISTANCE, 2);
    memory.counters[0] = UINT16_MAX - 5;
    spin(20);
    stop();
    assert(memory.counters[0] == UINT16_MAX);
}

static void stopping(void)
{
    unsigned long at_stop;

    start_on_spin();
    spin(50);
    stop();
    at_stop = total();
    spin(50);
    printf("ticks %lu %lu\n", at_stop, total());
}

static void forking(void)
{
    pid_t child;
    int ending = -1;

    start_on_spin();
    spin(50);
    child = fork();
    if (child == 0)
        spin(200);
    else
        assert(wait(&ending) == child && ending == 0);
    stop();
    printf("ticks %lu\n", total());
}

/* The same program again, so the old buffer's address is valid in the new one. */
static void execing(void)
{
    char *const argv[] = {"profil_rules", "after_exec", NULL};

    start_on_spin();
    assert(execv("/absent", argv) == -1 && status().active);
    execvp(argv[0], argv);
    abort();
}

static void after_exec(void)
{
    spin(50);
    assert(!status().active && total() == 0);
}

static void bad_buffer(void)
{
    char *heap = sbrk(3 * 4096);
    pid_t child;
    int ending = -1;

    start_on_spin();
    child = fork();
    if (child == 0) {
        assert(profil(heap + 4096, 4096, (uintptr_t)spin, 0x10000) == 0);
        sbrk(-3 * 4096);
        spin(20);
        assert(!status().active && status().faults == 1);
        /* Text is in user space but cannot be written. */
        assert(profil((void *)(uintptr_t)stop, 4096, (uintptr_t)spin, 0x10000) == 0);
        spin(20);
        assert(!status().active && status().faults == 2);
        _exit(0);
    }
    assert(wait(&ending) == child && ending == 0);
    spin(100);
    stop();
    printf("ticks %lu\n", total());
}

/* Ends without having stopped. */
static void abandoning(void)
{
    start_on_spin();
    usleep(150000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } rules[] = {{"scales", scales},         {"edges", edges},           {"arguments", arguments},
                 {"saturation", saturation}, {"stopping", stopping},     {"fork", forking},
                 {"exec", execing},          {"after_exec", after_exec}, {"bad_buffer", bad_buffer},
                 {"abandon", abandoning}};

    for (size_t index = 0; argc == 2 && index < sizeof rules / sizeof *rules; index++)
        if (strcmp(argv[1], rules[index].name) == 0) {
            rules[index].check();
            printf("%s holds\n", argv[1]);
            return 0;
        }
    return 2;
}
