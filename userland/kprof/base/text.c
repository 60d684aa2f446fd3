#include "text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "../../profile/memory.h"
#include "progress.h"

/* The length of the valid UTF-8 character at `text`, or 0 if it is invalid or a control. */
static size_t character_bytes(const char *text)
{
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = bytes[0] >= 0xf8   ? 0
                    : bytes[0] >= 0xf0 ? 4
                    : bytes[0] >= 0xe0 ? 3
                    : bytes[0] >= 0xc0 ? 2
                                       : 0;
    uint32_t code = bytes[0] & (0x7fu >> length);

    if (length == 0)
        return bytes[0] >= ' ' && bytes[0] < 0x7f;
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[index] & 0x3fu);
    }
    if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return 0;
    return code == 0x2028 || code == 0x2029 ? 0 : length;
}

/* How many bytes from the start need no escape. */
static size_t plain_bytes(const char *text, const char *also)
{
    size_t plain = 0, length;

    while ((length = character_bytes(text + plain)) &&
           !(also && *also && strchr(also, text[plain])))
        plain += length;
    return plain;
}

void put_printable(FILE *file, const char *text, const char *also)
{
    while (*text) {
        size_t plain = plain_bytes(text, also);

        fwrite_unlocked(text, 1, plain, file);
        text += plain;
        if (*text)
            fprintf(file, "\\x%02x", (unsigned char)*text++);
    }
}

char *printable(const char *text, const char *also)
{
    char *copy = allocate(strlen(text) * 4 + 1, 1), *end = copy;

    while (*text) {
        size_t plain = plain_bytes(text, also);

        end = mempcpy(end, text, plain);
        text += plain;
        if (*text)
            end += sprintf(end, "\\x%02x", (unsigned char)*text++);
    }
    return copy;
}

void put_json_string(FILE *file, const char *text)
{
    if (!text) {
        fputs("null", file);
        return;
    }
    putc('"', file);
    while (*text) {
        size_t plain = plain_bytes(text, "\"\\<>&");
        unsigned char byte = (unsigned char)text[plain];

        fwrite_unlocked(text, 1, plain, file);
        text += plain + (byte != 0);
        if (byte)
            fprintf(file, byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
    }
    putc('"', file);
}

void warn(const char *format, ...)
{
    char message[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_end();
    fputs("kprof: ", stderr);
    put_printable(stderr, message, "");
    fputc('\n', stderr);
}
