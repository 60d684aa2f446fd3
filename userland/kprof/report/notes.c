/* The notes, as every verb prints them. */
#include "../base/text.h"
#include "report.h"

void print_notes(FILE *file, const struct analysis *analysis, const char *prefix)
{
    EACH (note, analysis->notes) {
        fputs(prefix, file);
        put_printable(file, *note, "");
        fputc('\n', file);
    }
}
