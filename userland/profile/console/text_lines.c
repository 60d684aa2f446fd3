/*
 * A line has a fixed length and its own check, so what surrounds it does not matter. NULs and ANSI
 * sequences may also lie inside it. Without its NULs, UTF-16 of either order is ASCII.
 */
#include "text_lines.h"

#include <string.h>

#define ESC 0x1b
#define CHECK_POLYNOMIAL 0x180fu

/* Where each field begins. */
#define VERSION_AT 2
#define SEPARATOR_AT 3
#define NUMBER_AT 4
#define PIECE_AT 8
#define CHECK_AT 76

static uint8_t digits_plus_one[256];
static uint16_t check_table[256];

static void fill_tables(void)
{
    for (unsigned digit = 0; digit < 64; digit++)
        digits_plus_one[(uint8_t)KPROF_TEXT_DIGITS[digit]] = (uint8_t)(digit + 1);
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned check = byte << 4;

        for (int bit = 0; bit < 8; bit++)
            check = check << 1 ^ (check & 0x800 ? CHECK_POLYNOMIAL : 0);
        check_table[byte] = (uint16_t)check;
    }
}

unsigned text_line_check(const uint8_t *text)
{
    unsigned check = 0;

    if (!check_table[255])
        fill_tables();
    for (unsigned at = 0; at < CHECK_AT; at++)
        check = (check << 8 & 0xfff) ^ check_table[check >> 4 ^ text[at]];
    return check;
}

static uint32_t base64_value(const uint8_t *text, unsigned digits)
{
    uint32_t value = 0;

    while (digits--)
        value = value << 6 | (digits_plus_one[*text++] - 1u);
    return value;
}

static bool is_within(uint8_t character, char first, char last)
{
    return character >= first && character <= last;
}

static bool fits_at(unsigned at, uint8_t character)
{
    if (at >= PIECE_AT)
        return digits_plus_one[character];
    if (at >= NUMBER_AT)
        return is_within(character, '0', '9') || is_within(character, 'a', 'f');
    if (at == SEPARATOR_AT)
        return character == ':' || character == '.';
    if (at == VERSION_AT)
        return is_within(character, '1', '9');
    return character == (uint8_t)KPROF_TEXT_PREFIX[at];
}

static bool decode(const uint8_t *text, struct text_line *line)
{
    if (text_line_check(text) != base64_value(text + CHECK_AT, 2))
        return false;
    *line = (struct text_line){.version = KPROF_DUMP_VERSION, .is_last = text[SEPARATOR_AT] == '.'};
    for (unsigned at = NUMBER_AT; at < PIECE_AT; at++)
        line->number = (uint16_t)(16 * line->number + text[at] - (text[at] > '9' ? 'a' - 10 : '0'));
    for (size_t group = 0; group < KPROF_TEXT_LINE_BYTES / 3; group++) {
        uint32_t value = base64_value(text + PIECE_AT + 4 * group, 4);

        for (size_t byte = 0; byte < 3; byte++)
            line->bytes[3 * group + byte] = (uint8_t)(value >> (16 - 8 * byte));
    }
    return true;
}

/* ECMA-48: ESC, then intermediates, or [ and parameters; then one final character. */
static bool is_part_of_escape(struct line_finder *finder, uint8_t character)
{
    enum escape escape = finder->escape;

    if (character == ESC) {
        finder->escape = ESCAPE_BEGUN;
        return true;
    }
    finder->escape = ESCAPE_NONE;
    if (escape == ESCAPE_NONE || !is_within(character, ' ', '~'))
        return false;
    if (escape == ESCAPE_BEGUN && character == '[')
        finder->escape = ESCAPE_PARAMETERS;
    else if (character <= (escape == ESCAPE_BEGUN ? '/' : '?'))
        finder->escape = escape;
    return true;
}

bool find_text_line(struct line_finder *finder, const uint8_t **next, const uint8_t *end,
                    struct text_line *line)
{
    const uint8_t *at = *next;
    bool is_found = false;

    if (!check_table[255])
        fill_tables();
    while (!is_found && at < end) {
        uint8_t character;

        if (!finder->used && !(at = memchr(at, KPROF_TEXT_PREFIX[0], (size_t)(end - at))))
            break;
        character = *at++;
        /* Noise may end in half an escape sequence, which must not swallow the line's start. */
        if (character == KPROF_TEXT_PREFIX[0]) {
            finder->used = 0;
            finder->escape = ESCAPE_NONE;
        }
        if (!character || is_part_of_escape(finder, character))
            continue;
        finder->text[finder->used] = character;
        finder->used = fits_at(finder->used, character) ? finder->used + 1 : 0;
        if (finder->used == PIECE_AT && finder->text[VERSION_AT] != '0' + KPROF_DUMP_VERSION) {
            *line = (struct text_line){.version = (unsigned)(finder->text[VERSION_AT] - '0')};
            finder->used = 0;
            is_found = true;
        } else if (finder->used == TEXT_LINE_CHARACTERS) {
            finder->used = 0;
            is_found = decode(finder->text, line);
        }
    }
    *next = at ? at : end;
    return is_found;
}
