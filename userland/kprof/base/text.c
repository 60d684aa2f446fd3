#include "text.h"

#include <stdarg.h>
#include <string.h>
#include <utf8proc.h>

#include "../../profile/memory.h"
#include "progress.h"

/* The length of the character at `text`, or 0 if it is not UTF-8 or would break a line of text. */
static size_t character_bytes(const char *text)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
    utf8proc_category_t category = length > 0 ? utf8proc_category(code) : UTF8PROC_CATEGORY_CC;

    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
                   category == UTF8PROC_CATEGORY_ZP
               ? 0
               : (size_t)length;
}

size_t plain_bytes(const char *text, const char *also)
{
    size_t plain = 0, end = strcspn(text, also), length;

    while (plain < end && (length = character_bytes(text + plain)))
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

const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}
