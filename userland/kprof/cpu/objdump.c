#include "objdump.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/text.h"
#include "cpu.h"

struct request {
    const struct elf_image *elf;
    const char *section; /* overlays, and a module's sections, share their addresses */
    uint64_t address, end;
};

const char *chosen_objdump(void)
{
    return getenv("OBJDUMP");
}

/* In a section that is not marked as code, `wanted` may be only a part. */
static const char *section_name(const struct elf_image *elf, const struct code_section *wanted)
{
    Elf_Scn *section = NULL;
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf->file, &names);
    while ((section = elf_nextscn(elf->file, section))) {
        const Elf_Data *data = gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC
                                   ? elf_getdata(section, NULL)
                                   : NULL;

        if (data && data->d_buf && (uintptr_t)wanted->code - (uintptr_t)data->d_buf < data->d_size)
            return elf_strptr(elf->file, names, header.sh_name);
    }
    return NULL;
}

/* Returns what it prints, or null. No shell sees the words. */
static FILE *start_program(const char *const *words, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int ends[2], error;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    error = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!error)
        return fdopen(ends[0], "r");
    close(ends[0]);
    return NULL;
}

/* A printable copy, with one blank between words. Spoils the text. */
static char *tidied(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++)
        if (!isspace((unsigned char)*from))
            *to++ = *from;
        else if (to > text && from[1] && !isspace((unsigned char)from[1]))
            *to++ = ' ';
    *to = 0;
    return printable(text, "");
}

/* An instruction's line is "ADDRESS:", blanks, and its text. */
static instruction_list read_lines(FILE *output, const struct request *request)
{
    instruction_list list = {0};
    uint64_t lowest = request->address;
    char *line = NULL, *rest;
    size_t room = 0;

    while (getline(&line, &room, output) >= 0) {
        uint64_t address = strtoull(line, &rest, 16);

        if (rest > line && rest[0] == ':' && isblank((unsigned char)rest[1]) && address >= lowest &&
            address < request->end) {
            PUSH(list, (struct instruction){address, .text = tidied(rest + 1)});
            lowest = address + 1;
        }
    }
    free(line);
    return list;
}

static const char *option_for(const char *program, const struct request *request)
{
    const struct objdump_setup *setup = &cpu_type_of(&request->elf->target)->objdump;
    bool is_a32 = elf_mode_at(request->elf, request->address) == MODE_A32;

    if (strstr(program, "llvm-objdump"))
        return is_a32 ? NULL : setup->llvm_option;
    return is_a32 ? NULL : setup->gnu_option;
}

static instruction_list ask_program(const char *program, const struct request *request)
{
    /* A name that begins with - or @ would be taken for options. */
    char *path = format_text("%s%s", request->elf->path[0] == '/' ? "" : "./", request->elf->path);
    char *section = format_text("--section=%s", request->section);
    char *start = format_text("--start-address=0x%" PRIx64, request->address);
    char *stop = format_text("--stop-address=0x%" PRIx64, request->end);
    const char *option = option_for(program, request);
    const char *words[] = {program, "-D", "-z",   "-C", "--no-show-raw-insn", section, start,
                           stop,    path, option, NULL};
    instruction_list list = {0};
    pid_t child;
    FILE *output = start_program(words, &child);
    int status = 0;

    if (output) {
        list = read_lines(output, request);
        fclose(output);
        waitpid(child, &status, 0);
    }
    if (status != 0 || !list.count || list.items[0].address != request->address) {
        instructions_free(&list);
        list = (instruction_list){0};
    }
    free(path);
    free(section);
    free(start);
    free(stop);
    return list;
}

instruction_list ask_objdump(const struct elf_image *elf, uint64_t address, uint64_t end)
{
    struct request request = {elf, section_name(elf, elf_section_at(elf, address)), address, end};
    const char *const *target = cpu_type_of(&elf->target)->objdump.targets;
    instruction_list list = {0};

    if (!request.section)
        return list;
    if (chosen_objdump())
        return *chosen_objdump() ? ask_program(chosen_objdump(), &request) : list;
    for (; target && *target && !list.count; target++) {
        char *program = format_text("%s-objdump", *target);

        list = ask_program(program, &request);
        free(program);
    }
    if (!list.count)
        list = ask_program("objdump", &request);
    return list.count ? list : ask_program("llvm-objdump", &request);
}
