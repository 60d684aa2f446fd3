/* Numbers as text, where printf would take most of the time of a large report. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include <stdint.h>
#include <stdio.h>

/* scaled / 10^decimals, with nothing around it. */
void put_decimal(FILE *file, uint64_t scaled, unsigned decimals);

/* Each fills `width` places, and always begins with a blank. */
void put_fixed(FILE *file, double number, unsigned decimals, unsigned width);
void put_count(FILE *file, uint64_t count, unsigned width); /* blank for 0 */
void put_blanks(FILE *file, unsigned width);

#endif
