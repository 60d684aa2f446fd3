#include "sources.h"

#include <sys/stat.h>

#include "../report/code_text.h"

#define LINES_AROUND 3 /* script/code_view.js has the same */

uint32_t want_source(struct sources *sources, const struct elf_image *elf, uint64_t address,
                     const struct source_place *place)
{
    const char *folder = place->file ? elf_build_folder(elf, address) : NULL;
    uint32_t *index;
    char *key;

    if (!place->file || !place->line)
        return 0;
    key = format_text("%s\n%s\n%s", elf->path, folder ? folder : "", place->file);
    index = map_at_text(&sources->indexes, key, 0);
    if (*index < sources->files.count) {
        free(key);
    } else {
        *index = (uint32_t)sources->files.count;
        PUSH(sources->files,
             (struct wanted_file){key, place->file, find_source(elf, address, place->file),
                                  .elf = elf});
    }
    PUSH(sources->files.items[*index].lines, place->line);
    return *index + 1;
}

static int compare_lines(const void *a, const void *b)
{
    return COMPARE(*(const unsigned *)a, *(const unsigned *)b);
}

static void put_lines(struct json *json, struct wanted_file *file, FILE *source)
{
    unsigned at = 0;

    SORT(file->lines, compare_lines);
    json_array(json, "lines");
    EACH (wanted, file->lines) {
        unsigned line = *wanted > at + LINES_AROUND ? *wanted - LINES_AROUND : at + 1;
        char *text;

        for (; line <= (uint64_t)*wanted + LINES_AROUND &&
               (text = read_source_line(source, &at, line));
             line++) {
            json_array(json, NULL);
            json_count(json, NULL, line);
            json_string(json, NULL, text);
            json_end(json);
            free(text);
        }
    }
    json_end(json);
}

static bool is_newer(const char *path, const char *other)
{
    struct stat first, second;

    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_mtime > second.st_mtime;
}

void put_sources(struct json *json, struct sources *sources)
{
    json_array(json, "files");
    EACH (file, sources->files) {
        FILE *source = file->found ? fopen(file->found, "r") : NULL;

        json_object(json, NULL);
        json_string(json, "path", file->path);
        json_bool(json, "isFound", source != NULL);
        json_bool(json, "isNewer", source && is_newer(file->found, file->elf->path));
        put_lines(json, file, source);
        json_end(json);
        if (source)
            fclose(source);
    }
    json_end(json);
}

void sources_free(struct sources *sources)
{
    EACH (file, sources->files) {
        free(file->key);
        free(file->found);
        free(file->lines.items);
    }
    free(sources->files.items);
    map_free(&sources->indexes);
}
