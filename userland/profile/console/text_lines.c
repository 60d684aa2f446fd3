/*
 * A line has a fixed length and its own check, so what surrounds it does not matter. NULs and ANSI
 * sequences may also lie inside it. Without its NULs, UTF-16 of either order is ASCII.
 *
 * A screen wraps a long line into rows. So a line that stops at the end of a row is held, and goes
 * on with a word of the next. Its check shows whether that was right, and its records' CRCs again.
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
        return character == ':' || character == '.' || character == KPROF_TEXT_STREAM_MARK;
    if (at == VERSION_AT)
        return is_within(character, '1', '9');
    return character == (uint8_t)KPROF_TEXT_PREFIX[at];
}

static bool decode(const uint8_t *text, struct text_line *line)
{
    if (text_line_check(text) != base64_value(text + CHECK_AT, 2))
        return false;
    *line = (struct text_line){.version = KPROF_DUMP_VERSION,
                               .is_last = text[SEPARATOR_AT] == '.',
                               .is_streamed = text[SEPARATOR_AT] == KPROF_TEXT_STREAM_MARK};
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

/* Returns whether that completed an intact line. A character that does not fit empties it. */
static bool extend(struct line_finder *finder, struct partial_line *partial, uint8_t character,
                   struct text_line *line)
{
    partial->text[partial->used] = character;
    partial->used = fits_at(partial->used, character) ? partial->used + 1 : 0;
    if (partial->used == PIECE_AT && partial->text[VERSION_AT] != '0' + KPROF_DUMP_VERSION) {
        *line = (struct text_line){.version = (unsigned)(partial->text[VERSION_AT] - '0')};
        partial->used = 0;
        return true;
    }
    if (partial->used < TEXT_LINE_CHARACTERS)
        return false;
    partial->used = 0;
    finder->longest = TEXT_LINE_CHARACTERS;
    return decode(partial->text, line);
}

static bool extend_by(struct line_finder *finder, struct partial_line *partial, const uint8_t *word,
                      const uint8_t *end, struct text_line *line)
{
    while (word < end && partial->used)
        if (extend(finder, partial, *word++, line))
            return true;
    return false;
}

/*
 * A logger may have put a timestamp before the row, so its last word is tried first. If the line
 * is still not whole, the screen was so narrow that there are more rows.
 */
static bool join_row(struct line_finder *finder, struct text_line *line)
{
    const uint8_t *row = finder->row, *end = row + finder->row_used, *last;
    struct partial_line by_last = finder->held, by_first = finder->held;
    size_t needed = TEXT_LINE_CHARACTERS - finder->held.used;

    finder->row_used = 0;
    if (end == row)
        return false;
    end -= end[-1] == ' ';
    for (last = end; last > row && last[-1] != ' ' && (size_t)(end - last) < needed;)
        last--;
    finder->held.used = 0;
    if (extend_by(finder, &by_last, last, end, line) ||
        extend_by(finder, &by_first, row, end, line))
        return true;
    finder->held = by_last;
    return false;
}

static bool is_in_word(uint8_t character)
{
    return digits_plus_one[character] || character == ':' || character == '.';
}

/* Keeps the row's words, with a blank after each. */
static void add_to_row(struct line_finder *finder, uint8_t character)
{
    if (finder->row_used == sizeof finder->row)
        return;
    if (is_in_word(character))
        finder->row[finder->row_used++] = character;
    else if (finder->row_used && finder->row[finder->row_used - 1] != ' ')
        finder->row[finder->row_used++] = ' ';
}

static bool end_row(struct line_finder *finder, struct text_line *line)
{
    bool is_found = finder->held.used && join_row(finder, line);

    if (finder->current.used)
        finder->held = finder->current;
    finder->current.used = 0;
    return is_found;
}

static bool take_character(struct line_finder *finder, uint8_t character, struct text_line *line)
{
    struct partial_line *current = &finder->current;
    bool is_found = false;

    /* Noise may end in half an escape sequence, which must not swallow the line's start. */
    if (character == KPROF_TEXT_PREFIX[0]) {
        current->used = 0;
        finder->escape = ESCAPE_NONE;
        finder->is_in_margin = false;
    }
    if (!character || is_part_of_escape(finder, character))
        return false;
    if (character == '\n' || character == '\r')
        return end_row(finder, line);
    if (finder->held.used)
        add_to_row(finder, character);
    /* Blanks, a frame or a mark such as \ may stand between a row's text and its end. */
    if (current->used && !is_in_word(character))
        finder->is_in_margin = true;
    else if (finder->is_in_margin)
        current->used = 0;
    else
        is_found = extend(finder, current, character, line);
    if (current->used >= PIECE_AT && current->used > finder->longest)
        finder->longest = current->used;
    /* Where another line begins, the held one has had all that it will get. */
    if (finder->held.used && current->used == NUMBER_AT) {
        is_found = join_row(finder, line);
        finder->held.used = 0;
    }
    return is_found;
}

bool find_text_line(struct line_finder *finder, const uint8_t **next, const uint8_t *end,
                    struct text_line *line)
{
    const uint8_t *at = *next;
    bool is_found = false;

    if (!check_table[255])
        fill_tables();
    while (!is_found && at < end) {
        if (!finder->current.used && !finder->held.used &&
            !(at = memchr(at, KPROF_TEXT_PREFIX[0], (size_t)(end - at))))
            break;
        is_found = take_character(finder, *at++, line);
    }
    *next = at ? at : end;
    return is_found;
}
