/* Sorting, printing and parsing with newlib, in 300 KiB of text. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../qemu/examples/example.h"

#define WORDS 200

static char words[WORDS][16];

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

void workload(void)
{
    unsigned long seed = 1;

    __asm__ volatile("b.w 1f\n.skip 250 * 1024\n1:");
    for (int round = 0; round < 1500; round++) {
        for (int word = 0; word < WORDS; word++) {
            seed = seed * 1103515245 + 12345 + strtoul(words[word], NULL, 10);
            snprintf(words[word], sizeof words[word], "%lu", seed >> 8);
        }
        qsort(words, WORDS, sizeof *words, compare);
    }
}
