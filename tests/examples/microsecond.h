/* Under icount this takes a microsecond, with the loop that calls it. */
#ifndef MICROSECOND_H
#define MICROSECOND_H

static __attribute__((noinline)) void microsecond(void)
{
    __asm__ volatile(".rept 990\nnop\n.endr");
}

#endif
