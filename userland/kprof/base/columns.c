#include "columns.h"

#include <string.h>

#define COLUMN_BYTES 48

/* Spells scaled / 10^decimals backwards from `end`, and returns where it begins. */
static char *spell(char *end, uint64_t scaled, unsigned decimals)
{
    for (unsigned digits = 0; scaled || digits <= decimals; digits++, scaled /= 10) {
        if (digits == decimals && digits)
            *--end = '.';
        *--end = (char)('0' + scaled % 10);
    }
    return end;
}

void put_decimal(FILE *file, uint64_t scaled, unsigned decimals)
{
    char text[COLUMN_BYTES], *end = text + sizeof text;

    for (const char *digit = spell(end, scaled, decimals); digit < end; digit++)
        putc_unlocked(*digit, file);
}

static void put_scaled(FILE *file, uint64_t scaled, unsigned decimals, unsigned width)
{
    char text[COLUMN_BYTES], *end = text + sizeof text, *first;

    memset(text, ' ', sizeof text);
    first = spell(end, scaled, decimals);
    first = first - 1 < end - width ? first - 1 : end - width;
    fwrite_unlocked(first, 1, (size_t)(end - first), file);
}

void put_fixed(FILE *file, double number, unsigned decimals, unsigned width)
{
    double scaled = number;

    for (unsigned place = 0; place < decimals; place++)
        scaled *= 10;
    if (scaled >= 0 && scaled < 1e18)
        put_scaled(file, (uint64_t)__builtin_llround(scaled), decimals, width);
    else
        fprintf(file, " %*.*f", (int)width - 1, (int)decimals, number);
}

void put_count(FILE *file, uint64_t count, unsigned width)
{
    if (count)
        put_scaled(file, count, 0, width);
    else
        put_blanks(file, width);
}

void put_blanks(FILE *file, unsigned width)
{
    while (width--)
        putc_unlocked(' ', file);
}
