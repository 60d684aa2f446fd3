#include "filter.h"

#include <string.h>

/* As an expression, "[idle]" would match every name with one of those letters. */
static bool is_marker_name(const char *text)
{
    return text[0] == '[' && strcmp(text + 1 + strcspn(text + 1, "[]"), "]") == 0;
}

char *filter_add(struct filter *filter, const char *text, unsigned kind)
{
    struct pattern pattern = {text, kind, NULL};
    int error = 0;

    if (!is_marker_name(text)) {
        pattern.expression = allocate(1, sizeof *pattern.expression);
        error = regcomp(pattern.expression, text, REG_EXTENDED | REG_NOSUB);
    }
    if (error) {
        char reason[128];

        regerror(error, pattern.expression, reason, sizeof reason);
        free(pattern.expression);
        return format_text("%s is no regular expression (%s); put \\ before ( and [ in a name",
                           text, reason);
    }
    filter->needed |= kind & MATCHES_FOCUS;
    PUSH(filter->patterns, pattern);
    return NULL;
}

unsigned filter_match(const struct filter *filter, const char *name)
{
    unsigned matches = 0;

    EACH (pattern, filter->patterns)
        if (strcmp(name, pattern->text) == 0 ||
            (pattern->expression && regexec(pattern->expression, name, 0, NULL, 0) == 0))
            matches |= pattern->kind;
    return matches;
}

unsigned filter_match_whole(const struct filter *filter, const char *name)
{
    size_t length = strlen(name);
    unsigned matches = 0;

    EACH (pattern, filter->patterns)
        if (strcmp(pattern->text, name) == 0 ||
            (pattern->text[0] == '^' && strncmp(pattern->text + 1, name, length) == 0 &&
             strcmp(pattern->text + 1 + length, "$") == 0))
            matches |= pattern->kind;
    return matches;
}

void filter_free(struct filter *filter)
{
    EACH (pattern, filter->patterns) {
        if (pattern->expression)
            regfree(pattern->expression);
        free(pattern->expression);
    }
    free(filter->patterns.items);
}
