/* For workloads whose profile is known by arithmetic. */
#ifndef KNOWN_H
#define KNOWN_H

/* The compiler must keep the function, and each call to it, as written. */
#define KEPT static __attribute__((noipa, unused))

/* Takes a time proportional to n. */
#define BURN(n)                                \
    for (long burnt = (n); burnt > 0; burnt--) \
    __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop")

/* Calls M with two octal digits each time, for as many different functions. */
#define EIGHT(M, high) \
    M(high##0) M(high##1) M(high##2) M(high##3) M(high##4) M(high##5) M(high##6) M(high##7)
#define SIXTY_FOUR(M) \
    EIGHT(M, 0) EIGHT(M, 1) EIGHT(M, 2) EIGHT(M, 3) EIGHT(M, 4) EIGHT(M, 5) EIGHT(M, 6) EIGHT(M, 7)

#endif
