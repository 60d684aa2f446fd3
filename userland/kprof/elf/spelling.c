#include "spelling.h"

#include <string.h>

#include "../../profile/memory.h"
#include "../base/demangle_header.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Only known words count: Zig and NASM put dots in the names that people write. */
static const struct suffix {
    const char *word;
    bool needs_number, is_piece;
} suffixes[] = {
    {".isra", true, true},        {".constprop", true, true}, {".part", true, true},
    {".cold", false, true},       {".clone", true, true},     {".localalias", false, true},
    {".specialized", true, true}, {".__part", true, true},    {".argelim", false, true},
    {".argprom", false, true},    {".cfi", false, true},      {".cfi_jt", false, true},
    {".lto_priv", true, false},   {".llvm", true, false},     {".__uniq", true, false},
};

static size_t suffix_bytes(const char *name, size_t bytes, bool *is_piece)
{
    size_t digits = 0, number;

    while (digits < bytes && name[bytes - digits - 1] >= '0' && name[bytes - digits - 1] <= '9')
        digits++;
    number = digits && digits + 1 < bytes && name[bytes - digits - 1] == '.' ? digits + 1 : 0;
    for (const struct suffix *suffix = suffixes; suffix < suffixes + COUNT(suffixes); suffix++) {
        size_t whole = strlen(suffix->word) + number;

        if (whole < bytes && (number || !suffix->needs_number) &&
            memcmp(name + bytes - whole, suffix->word, whole - number) == 0) {
            *is_piece |= suffix->is_piece;
            return whole;
        }
    }
    return number;
}

struct stem stem_of(const char *name)
{
    struct stem stem = {strlen(name), false};
    size_t cut = strchr(name, '.') != NULL;

    while (cut) {
        cut = suffix_bytes(name, stem.bytes, &stem.is_piece);
        stem.bytes -= cut;
    }
    return stem;
}

bool is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

char *demangle(const char *name)
{
    char *plain =
        is_mangled(name) ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI) : NULL;

    return plain ? plain : copy_text(name, strlen(name));
}

bool is_spelt_as_bound(const char *name)
{
    static const char *const ends[] = {"start", "begin", "end", "stop", "base", "limit"};
    static const char *const sections[] = {"text",    "inittext", "init",   "code",
                                           "ramfunc", "itcm",     "kernel", "data"};
    const char *word = name + strspn(name, "_");
    size_t bytes = strlen(word);

    while (bytes && word[bytes - 1] == '_')
        bytes--;
    for (size_t index = 0; index < COUNT(sections); index++)
        if ((word[0] == 's' || word[0] == 'e') && strcmp(word + 1, sections[index]) == 0)
            return true;
    for (size_t index = 0; index < COUNT(ends); index++) {
        size_t length = strlen(ends[index]);

        if (bytes > length + 1 && word[bytes - length - 1] == '_' &&
            strncasecmp(word + bytes - length, ends[index], length) == 0)
            return true;
    }
    return strncmp(name, "__start_", 8) == 0 || strncmp(name, "__stop_", 7) == 0 ||
           strcmp(name, "_text") == 0;
}
