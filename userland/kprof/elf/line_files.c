#include "line_files.h"

#include <dwarf.h>
#include <string.h>

/* Null, and a failed cursor, if it has no end. */
static const char *take_string(struct cursor *cursor)
{
    size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;

    return (const char *)take_bytes(cursor, length + 1).at;
}

static const char *string_at(struct cursor section, uint64_t offset)
{
    take_bytes(&section, offset);
    return take_string(&section);
}

/* Before DWARF 5, an empty name ends each list, and number 0 is not listed. */
static bool read_old_lists(struct line_files *files, struct cursor *bytes, const char *built_in)
{
    const char *name;

    PUSH(files->folders, (struct line_file){.name = built_in});
    PUSH(files->files, (struct line_file){0});
    while ((name = take_string(bytes)) && *name)
        PUSH(files->folders, (struct line_file){.name = name});
    while ((name = take_string(bytes)) && *name) {
        PUSH(files->files, (struct line_file){.name = name, .folder = take_leb128(bytes, false)});
        take_leb128(bytes, false); /* its time */
        take_leb128(bytes, false); /* its size */
    }
    return !bytes->has_failed;
}

struct value {
    const char *text;
    uint64_t number;
};

static struct value take_value(struct file_lists *lists, const struct line_sections *sections,
                               uint64_t form)
{
    struct cursor *bytes = &lists->bytes;

    switch (form) {
    case DW_FORM_string:
        return (struct value){.text = take_string(bytes)};
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        return (struct value){
            .text = string_at(form == DW_FORM_strp ? sections->strings : sections->line_strings,
                              take_number(bytes, lists->offset_bytes))};
    case DW_FORM_udata:
        return (struct value){.number = take_leb128(bytes, false)};
    case DW_FORM_data1:
        return (struct value){.number = take_number(bytes, 1)};
    case DW_FORM_data2:
        return (struct value){.number = take_number(bytes, 2)};
    case DW_FORM_data4:
        return (struct value){.number = take_number(bytes, 4)};
    case DW_FORM_data8:
        return (struct value){.number = take_number(bytes, 8)};
    case DW_FORM_data16:
        return (struct value){.number = take_number(bytes, 16)};
    case DW_FORM_block:
        take_bytes(bytes, take_leb128(bytes, false));
        return (struct value){0};
    default:
        *bytes = (struct cursor){.has_failed = true};
        return (struct value){0};
    }
}

/* In DWARF 5, a list begins with the meaning and the form of each field. */
static bool read_list(line_file_list *list, struct file_lists *lists,
                      const struct line_sections *sections)
{
    uint64_t fields = take_byte(&lists->bytes), meanings[UINT8_MAX], forms[UINT8_MAX];

    for (uint64_t field = 0; field < fields; field++) {
        meanings[field] = take_leb128(&lists->bytes, false);
        forms[field] = take_leb128(&lists->bytes, false);
    }
    for (uint64_t left = take_leb128(&lists->bytes, false); left; left--) {
        struct line_file entry = {0};

        for (uint64_t field = 0; field < fields; field++) {
            struct value value = take_value(lists, sections, forms[field]);

            if (meanings[field] == DW_LNCT_path)
                entry.name = value.text;
            else if (meanings[field] == DW_LNCT_directory_index)
                entry.folder = value.number;
        }
        if (!entry.name || lists->bytes.has_failed)
            return false;
        PUSH(*list, entry);
    }
    return !lists->bytes.has_failed;
}

bool read_line_files(struct line_files *files, struct file_lists lists,
                     const struct line_sections *sections, const char *built_in)
{
    bool ok = lists.version < 5 ? read_old_lists(files, &lists.bytes, built_in)
                                : read_list(&files->folders, &lists, sections) &&
                                      read_list(&files->files, &lists, sections);

    EACH (file, files->files)
        ok &= file->folder < files->folders.count;
    if (!ok)
        files->files.count = 0;
    return ok;
}

void free_line_files(struct line_files *files)
{
    EACH (file, files->files)
        free(file->path);
    free(files->files.items);
    free(files->folders.items);
}

const char *line_file_path(struct line_files *files, uint64_t number)
{
    struct line_file *file = number < files->files.count ? &files->files.items[number] : NULL;
    const char *folder;

    if (!file || !file->name)
        return NULL;
    folder = files->folders.items[file->folder].name;
    if (file->name[0] == '/' || !folder || !*folder)
        return file->name;
    if (!file->path)
        file->path = format_text("%s/%s", folder, file->name);
    return file->path;
}
