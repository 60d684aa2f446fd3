/* The few C library functions that the kernel, and the compiler, need. */
#include "kernel.h"

typedef uintptr_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t bytes)
{
    char *target = to;
    const char *source = from;
    size_t done = 0;

    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (; bytes - done >= sizeof(word); done += sizeof(word))
            *(word *)(target + done) = *(const word *)(source + done);
    for (; done < bytes; done++)
        target[done] = source[done];
    return to;
}

void *memmove(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        return memcpy(to, from, bytes);
    while (bytes--)
        ((char *)to)[bytes] = ((const char *)from)[bytes];
    return to;
}

void *memset(void *to, int byte, size_t bytes)
{
    word pattern = (word)-1 / 0xff * (unsigned char)byte;
    char *target = to;
    size_t done = 0;

    if ((uintptr_t)to % sizeof(word) == 0)
        for (; bytes - done >= sizeof(word); done += sizeof(word))
            *(word *)(target + done) = pattern;
    for (; done < bytes; done++)
        target[done] = (char)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t bytes)
{
    const unsigned char *left = a, *right = b;

    for (size_t index = 0; index < bytes; index++)
        if (left[index] != right[index])
            return left[index] - right[index];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

int strcmp(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return (unsigned char)*a - (unsigned char)*b;
}

const char *base_name(const char *path)
{
    const char *name = path;

    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}
