#include "format.h"

#define FORMATS(ROW)      \
    ROW(gmon_format)      \
    ROW(folded_format)    \
    ROW(callgrind_format) \
    ROW(pprof_format)     \
    ROW(dot_format)       \
    ROW(chrome_format)    \
    ROW(dmtrace_format)   \
    ROW(gcda_format)

#define DECLARE(name) extern const struct format name;
#define LIST(name) &(name),
FORMATS(DECLARE)

const struct format *const export_formats[] = {FORMATS(LIST) NULL};
