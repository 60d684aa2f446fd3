#include "memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void *or_exit(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *reallocate(void *items, size_t count, size_t item_bytes)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, item_bytes, &bytes))
        return or_exit(NULL);
    return or_exit(realloc(items, bytes ? bytes : 1));
}

void *allocate(size_t count, size_t item_bytes)
{
    return or_exit(count > SIZE_MAX / item_bytes ? NULL : calloc(count ? count : 1, item_bytes));
}

void *vector_grow(void *items, size_t *room, size_t item_bytes)
{
    *room = *room ? *room * 2 : 8;
    return reallocate(items, *room, item_bytes);
}

char *copy_text(const char *text, size_t bytes)
{
    return memcpy(allocate(bytes + 1, 1), text, bytes);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    size_t room;
    char *text;

    va_start(arguments, format);
    room = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    text = allocate(room, 1);
    va_start(arguments, format);
    vsnprintf(text, room, format, arguments);
    va_end(arguments);
    return text;
}
