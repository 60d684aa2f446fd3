#include "code_text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "../base/text.h"
#include "../model/labels.h"

static bool is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *find_source(const struct elf_image *elf, uint64_t address, const char *path)
{
    const char *folder = elf_build_folder(elf, address);
    char *built = format_text("%s/%s", folder ? folder : ".", path);

    if (path[0] != '/' && is_regular(built))
        return built;
    free(built);
    return is_regular(path) ? format_text("%s", path) : NULL;
}

static char *without_tabs(const char *text)
{
    char *wider = allocate(strlen(text) + 1, 4), *to = wider;

    for (; *text; text++)
        to = *text == '\t' ? stpcpy(to, "    ") : mempcpy(to, text, 1);
    return wider;
}

char *read_source_line(FILE *source, unsigned *at, unsigned line)
{
    char *text = NULL, *result = NULL;
    size_t room = 0;

    while (source && *at < line && getline(&text, &room, source) >= 0)
        ++*at;
    if (text && *at == line) {
        char *wider;

        text[strcspn(text, "\r\n")] = 0;
        wider = without_tabs(text + (line == 1 && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
        result = printable(wider, "");
        free(wider);
    }
    free(text);
    return result;
}

static char *label_of_target(struct namesakes *namesakes, uint64_t target)
{
    const struct elf_image *elf = namesakes->definitions.elf;
    const struct symbol *symbol = elf_symbol_at(elf, target);
    struct identity identity = identify(namesakes, symbol);
    char *label = identity.doubt >= DOUBT_FOLDED ? label_of_choice(namesakes, &identity)
                                                 : label_of_name(namesakes, identity.name);
    uint64_t offset = target - elf->names.items[symbol->first_name].address;
    char *whole = offset ? format_text("%s+0x%" PRIx64, label, offset) : format_text("%s", label);

    free(identity.rivals.items);
    free(label);
    return whole;
}

char *describe_instruction(struct namesakes *namesakes, const struct code_line *line)
{
    char *name, *shown, *whole;

    if (!line->linked_name && !line->has_target)
        return format_text("%s", line->text);
    name =
        line->linked_name ? demangle(line->linked_name) : label_of_target(namesakes, line->target);
    shown = printable(name, "");
    whole = format_text("%s <%s>", line->text, shown);
    free(shown);
    free(name);
    return whole;
}
