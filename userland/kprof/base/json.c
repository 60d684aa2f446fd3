#include "json.h"

#include <inttypes.h>

#include "columns.h"
#include "text.h"

static void put_plain(struct json *json, const char *text)
{
    while (*text)
        putc_unlocked(*text++, json->file);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->file);
    if (json->depth && json->depth <= json->line_depth)
        putc_unlocked('\n', json->file);
    json->needs_comma = true;
    if (!key)
        return;
    putc_unlocked('"', json->file);
    put_plain(json, key);
    put_plain(json, "\":");
}

static void open_container(struct json *json, const char *key, bool is_array)
{
    begin_value(json, key);
    putc_unlocked(is_array ? '[' : '{', json->file);
    json->arrays = json->arrays << 1 | is_array;
    json->depth++;
    json->needs_comma = false;
}

void json_object(struct json *json, const char *key)
{
    open_container(json, key, false);
}

void json_array(struct json *json, const char *key)
{
    open_container(json, key, true);
}

void json_end(struct json *json)
{
    putc_unlocked(json->arrays & 1 ? ']' : '}', json->file);
    json->arrays >>= 1;
    json->needs_comma = true;
    if (--json->depth == 0)
        putc_unlocked('\n', json->file);
}

static void put_null(struct json *json, const char *key)
{
    begin_value(json, key);
    put_plain(json, "null");
}

void json_string(struct json *json, const char *key, const char *text)
{
    if (!text) {
        put_null(json, key);
        return;
    }
    begin_value(json, key);
    putc_unlocked('"', json->file);
    while (*text) {
        size_t plain = plain_bytes(text, "\"\\<>&");
        unsigned char byte = (unsigned char)text[plain];
        bool is_spelled = byte >= 0x80 || (json->is_for_viewer && (byte < ' ' || byte == 0x7f));

        fwrite_unlocked(text, 1, plain, json->file);
        text += plain + (byte != 0);
        if (byte)
            fprintf(json->file, is_spelled ? "\\\\x%02x" : "\\u%04x", byte);
    }
    putc_unlocked('"', json->file);
}

void json_count(struct json *json, const char *key, uint64_t count)
{
    begin_value(json, key);
    put_decimal(json->file, count, 0);
}

void json_thousandths(struct json *json, const char *key, uint64_t thousandths)
{
    begin_value(json, key);
    put_decimal(json->file, thousandths, 3);
}

void json_real(struct json *json, const char *key, double number, int digits)
{
    begin_value(json, key);
    fprintf(json->file, "%.*g", digits, number);
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    put_plain(json, value ? "true" : "false");
}

void json_count_or_null(struct json *json, const char *key, uint64_t count, bool is_known)
{
    if (is_known)
        json_count(json, key, count);
    else
        put_null(json, key);
}

void json_address(struct json *json, const char *key, uint64_t address)
{
    begin_value(json, key);
    fprintf(json->file, "\"0x%" PRIx64 "\"", address);
}
