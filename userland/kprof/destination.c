#include "destination.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "../profile/host_output.h"
#include "base/text.h"
#include "input/content.h"

static bool is_input(const struct command *command)
{
    for (char **path = command->files; *path; path++)
        if (is_same_file(command->output, strcmp(*path, "-") == 0 ? "/dev/stdin" : *path))
            return true;
    return false;
}

/* What the file is, if it must stay. */
static const char *precious_kind(const struct command *command)
{
    switch (content_of(command->output)) {
    case CONTENT_UNREADABLE:
        return "unreadable, and so may be a profile";
    case CONTENT_ELF:
        return "an ELF file";
    case CONTENT_DUMP:
        return command->format == &dump_format ? NULL : "a dump";
    case CONTENT_GMON:
        /* A sum holds all that its inputs did. */
        return command->format == &gmon_format ||
                       (command->format == &dump_format && is_input(command))
                   ? NULL
                   : "a gmon.out";
    case CONTENT_LOG:
        return "a console log with a profile";
    case CONTENT_MEMORY:
        return "a memory image with a profile";
    default:
        return is_input(command) ? "one of the inputs" : NULL;
    }
}

bool may_replace(const struct command *command)
{
    const char *kind = strcmp(command->output, "-") != 0 && would_replace(command->output)
                           ? precious_kind(command)
                           : NULL;

    if (kind)
        warn("will not replace %s: it is %s; give -o another name, or remove the file first",
             command->output, kind);
    return !kind;
}

/* Opening a pipe would wait for its reader, and closing it end that. */
bool can_write(const struct command *command)
{
    struct output output;
    const char *problem;

    if (access(command->output, F_OK) == 0 && !would_replace(command->output))
        return true;
    problem = host_output_open(&output, command->output, 0666);
    if (problem)
        warn("cannot write %s: %s", command->output, problem);
    else
        output_discard(&output);
    return !problem;
}

static const char *write_file(const struct command *command, const struct analysis *analysis)
{
    struct output output;
    const char *problem = host_output_open(&output, command->output, 0666);

    if (problem)
        return problem;
    problem = command->format->write(output.file, analysis, command->export);
    if (!problem)
        return output_commit(&output) ? NULL : strerror(errno);
    output_discard(&output);
    return problem;
}

bool save_result(const struct command *command, const struct analysis *analysis)
{
    const char *problem = strcmp(command->output, "-") == 0
                              ? command->format->write(stdout, analysis, command->export)
                              : write_file(command, analysis);

    if (problem)
        warn("cannot write %s: %s", command->output, problem);
    return !problem;
}
