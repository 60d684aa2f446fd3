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

void print_caveats(FILE *file, const struct analysis *analysis, const char *prefix)
{
    EACH (caveat, analysis->caveats)
        fprintf(file, "%s%s\n", prefix, *caveat);
}
