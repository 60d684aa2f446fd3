/* Boot arguments: NAME=VALUE words, which the launcher leaves on the disk. */
#include "kernel.h"

static const struct {
    const char *name, *values; /* values: words between bars, or null for a number */
} known[] = {
    {"clock", "|nmi|maskable|"}, {"percpu", "|0|1|"}, {"patch", "|0|1|"}, {"arcs", NULL},
    {"samples", NULL},           {"stacks", NULL},    {"bills", NULL},    {"cpus", NULL},
    {"icount", "|0|1|"},         {"events", NULL},    {"values", NULL},
};

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (text[length] && text[length] != ' ')
        length++;
    return length;
}

static const char *next_word(const char *text)
{
    text += word_length(text);
    return *text ? text + 1 : text;
}

static const char *value_of(const char *word, const char *name)
{
    size_t length = strlen(name);

    return memcmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static const char *find_value(const char *name)
{
    const char *found = NULL;

    for (const char *word = disk_bootargs(); *word; word = next_word(word))
        if (value_of(word, name))
            found = value_of(word, name);
    return found;
}

/* Zero for anything but a positive number of up to nine digits. */
static unsigned parse_number(const char *text)
{
    unsigned number = 0;

    for (size_t index = 0; index < word_length(text); index++) {
        if (text[index] < '0' || text[index] > '9' || index == 9)
            return 0;
        number = number * 10 + (unsigned)(text[index] - '0');
    }
    return number;
}

static bool is_one_of(const char *value, const char *values)
{
    size_t length = word_length(value);

    for (; strlen(values) > length + 1; values++)
        if (*values == '|' && memcmp(values + 1, value, length) == 0 && values[length + 1] == '|')
            return true;
    return false;
}

bool bootarg_is(const char *name, const char *value)
{
    const char *found = find_value(name);

    return found && word_length(found) == strlen(value) && !memcmp(found, value, strlen(value));
}

unsigned bootarg_number(const char *name, unsigned fallback)
{
    return find_value(name) ? parse_number(find_value(name)) : fallback;
}

void bootargs_check(void)
{
    for (const char *word = disk_bootargs(); *word; word = next_word(word)) {
        bool valid = false;

        for (size_t index = 0; index < LENGTH(known); index++) {
            const char *value = value_of(word, known[index].name);

            if (value)
                valid = known[index].values ? is_one_of(value, known[index].values)
                                            : parse_number(value) != 0;
        }
        if (!valid)
            panic("bad boot argument '%.*s'; `make help` lists the good ones",
                  (int)word_length(word), word);
    }
}
