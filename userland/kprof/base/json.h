/* Writes JSON as it goes, so that output of any size needs no memory. Errors show in the file. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set the first three, and zero the rest. */
struct json {
    FILE *file;
    unsigned line_depth; /* each value in at most this many containers gets a line of its own */
    bool is_for_viewer;  /* viewers hide control characters, so strings spell them as \xNN */

    unsigned depth;
    uint64_t arrays; /* a bit for each open container, the innermost lowest */
    bool needs_comma;
};

/* `key` names the value inside an object, and is null elsewhere. It is not escaped. */
void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_end(struct json *json); /* of the innermost of those */

/* Any bytes; those that are not UTF-8 become \xNN. Safe in an HTML script. Null gives null. */
void json_string(struct json *json, const char *key, const char *text);
void json_count(struct json *json, const char *key, uint64_t count);
void json_thousandths(struct json *json, const char *key, uint64_t thousandths);
void json_real(struct json *json, const char *key, double number, int digits);
void json_bool(struct json *json, const char *key, bool value);
void json_count_or_null(struct json *json, const char *key, uint64_t count, bool is_known);

/* As a string, "0x...", because many readers keep only 53 bits of a number. */
void json_address(struct json *json, const char *key, uint64_t address);

#endif
