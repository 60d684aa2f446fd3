/* The names of a line table's files. To give them, libdw 0.188 decodes and sorts every row. */
#ifndef LINE_FILES_H
#define LINE_FILES_H

#include "../../profile/memory.h"
#include "sections.h"

struct line_sections {
    struct cursor lines, line_strings, strings;
};

struct line_file {
    const char *name; /* null for a number that stands for no file */
    uint64_t folder;
    char *path; /* made when first asked for */
};
typedef VECTOR(struct line_file) line_file_list;

struct line_files {
    line_file_list folders, files;
};

/* The lists that end a line table's header. */
struct file_lists {
    struct cursor bytes;
    unsigned version, offset_bytes;
};

/* `built_in` is the unit's folder, or null. On failure, no file has a name. */
bool read_line_files(struct line_files *files, struct file_lists lists,
                     const struct line_sections *sections, const char *built_in);
void free_line_files(struct line_files *files);

const char *line_file_path(struct line_files *files, uint64_t number); /* null if unknown */

#endif
