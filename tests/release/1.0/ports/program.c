/* A program for libgmon. Of its calls, 700 and 300 are made while it records. */
#include <sys/gmon.h>

static __attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

static __attribute__((noinline)) void seventy(void)
{
    for (int call = 0; call < 700; call++)
        leaf();
    for (long left = 7000000; left; left--)
        __asm__ volatile("nop");
}

static __attribute__((noinline)) void thirty(void)
{
    for (int call = 0; call < 300; call++)
        leaf();
    for (long left = 3000000; left; left--)
        __asm__ volatile("nop");
}

int main(void)
{
    void (*start)(unsigned long, unsigned long) = monstartup;
    void (*volatile finish)(void) = _mcleanup;

    (void)start;
    seventy();
    moncontrol(0);
    thirty();
    moncontrol(1);
    thirty();
    finish();
    return profil(0, 0, 0, 0);
}
