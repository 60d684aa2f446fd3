#include "transcript.h"

#include <string.h>

#include "../elf/relocations.h"
#include "code_data.h"
#include "cpu.h"
#include "objdump.h"

struct scribe {
    const struct elf_image *elf;
    const struct cpu_type *cpu;
    struct transcript transcript;
    uint64_t address; /* of the next line */
    bool lacks_objdump, has_unknown_bytes;
};

static void add_line(struct scribe *scribe, struct code_line line)
{
    PUSH(scribe->transcript.lines, line);
    scribe->address += line.bytes;
}

static void add_data(struct scribe *scribe, uint64_t end)
{
    for (uint64_t start = scribe->address; scribe->address < end;)
        add_line(scribe, data_line(scribe->elf, start, scribe->address, end));
}

static void add_instruction(struct scribe *scribe, uint64_t bytes, const char *text)
{
    struct effect effect = written_effect_of(scribe->elf, scribe->address);
    size_t length = strlen(text);

    /* x86's rep has a target but no length: it repeats, and is no branch. */
    add_line(scribe, (struct code_line){
                         scribe->address, (unsigned)bytes,
                         copy_text(text, length - (length && text[length - 1] == ' ')),
                         .has_target = effect.has_target && effect.bytes, .target = effect.target});
}

/*
 * llvm-objdump can lose step after an instruction that it does not know. So lengths are our own,
 * except on x86, and this stops where objdump has no line.
 */
static void add_from_objdump(struct scribe *scribe, const instruction_list *list, uint64_t end)
{
    const struct instruction *found;

    while (scribe->address < end && (found = instruction_at(list, scribe->address))) {
        uint64_t left = end - scribe->address;
        uint64_t bytes =
            found + 1 < list->items + list->count ? found[1].address - found->address : left;

        if (scribe->cpu->alignment > 1)
            bytes = written_effect_of(scribe->elf, scribe->address).bytes;
        add_instruction(scribe, bytes && bytes < left ? bytes : left, found->text);
    }
}

static void add_from_capstone(struct scribe *scribe, uint64_t end)
{
    instruction_list list = disassemble(scribe->elf, scribe->address, end - scribe->address);

    EACH (instruction, list) {
        scribe->has_unknown_bytes |= instruction->text[0] == '.';
        add_instruction(scribe, instruction->bytes, instruction->text);
    }
    instructions_free(&list);
    add_data(scribe, end); /* an instruction that is cut off */
}

static void add_code(struct scribe *scribe, uint64_t end)
{
    while (scribe->address < end && !scribe->lacks_objdump) {
        instruction_list list = ask_objdump(scribe->elf, scribe->address, end);

        scribe->lacks_objdump = !list.count;
        add_from_objdump(scribe, &list, end);
        instructions_free(&list);
    }
    if (scribe->address < end)
        add_from_capstone(scribe, end);
}

static uint64_t end_of_mode(const struct elf_image *elf, uint64_t address, uint64_t end)
{
    enum code_mode mode = elf_mode_at(elf, address);

    while (address < end && elf_mode_at(elf, address) == mode)
        address++;
    return address;
}

static int compare_address(const void *address, const void *line)
{
    return COMPARE(*(const uint64_t *)address, ((const struct code_line *)line)->address);
}

/* A number is taken for an address only if a function, or one of these instructions, is there. */
static bool has_named_target(const struct scribe *scribe, const struct code_line *line)
{
    const struct symbol *symbol =
        line->has_target ? elf_symbol_at(scribe->elf, line->target) : NULL;
    const struct code_line *there;

    if (!symbol || !line->is_data)
        return symbol;
    there = bsearch(&line->target, scribe->transcript.lines.items, scribe->transcript.lines.count,
                    sizeof *there, compare_address);
    return there ? !there->is_data : symbol->address == line->target;
}

static void cut_at(char *text, const char *mark)
{
    char *found = strstr(text, mark);

    if (found)
        *found = 0;
}

/* In a far call on RISC-V, the first of the two instructions has the relocation. */
static bool shares_relocation(const struct scribe *scribe, const struct code_line *line)
{
    return line > scribe->transcript.lines.items && line->has_target && !line->is_data &&
           written_effect_of(scribe->elf, line->address).is_second_half;
}

/* objdump's own names stay where we have none, as for data and for calls through a PLT. */
static void settle_targets(struct scribe *scribe, const relocation_list *relocations)
{
    size_t next = 0;

    EACH (line, scribe->transcript.lines) {
        while (next < relocations->count && relocations->items[next].address < line->address)
            next++;
        if (next < relocations->count &&
            relocations->items[next].address - line->address < line->bytes)
            line->linked_name = relocations->items[next].name;
        else if (shares_relocation(scribe, line))
            line->linked_name = line[-1].linked_name;
        line->has_target = !line->linked_name && has_named_target(scribe, line);
        if (line->has_target || line->linked_name)
            cut_at(line->text, " <");
        if (line->linked_name)
            cut_at(line->text, " # ");
    }
}

static char *describe_problem(const struct scribe *scribe)
{
    const char *chosen = chosen_objdump(), *package = scribe->cpu->objdump.package;
    const char *result = scribe->has_unknown_bytes
                             ? " Instructions that kprof does not know are shown as bytes."
                             : "";

    if (scribe->lacks_objdump && chosen && *chosen)
        return format_text("OBJDUMP is %s, which cannot be run or cannot disassemble this file.%s",
                           chosen, result);
    if (!scribe->has_unknown_bytes)
        return NULL;
    if (chosen)
        return format_text("OBJDUMP is empty, so no objdump was run.%s", result);
    return format_text("No objdump was found that can disassemble this file.%s Install %s or llvm, "
                       "or set OBJDUMP to your toolchain's objdump.",
                       result, package ? package : "binutils-multiarch");
}

struct transcript transcribe(const struct elf_image *elf, uint64_t address, uint64_t bytes,
                             const struct read_ahead *ahead)
{
    struct scribe scribe = {elf, cpu_type_of(&elf->target), .address = address};
    relocation_list relocations;

    if (!elf_code(elf, address, &bytes))
        return (struct transcript){
            .problem = format_text("This file holds none of its code; give the one that was run.")};
    /* The last byte of the address space is left out, so that the end can be named. */
    bytes -= bytes && address + bytes == 0;
    while (scribe.address < address + bytes) {
        uint64_t end = end_of_mode(elf, scribe.address, address + bytes);
        enum code_mode mode = elf_mode_at(elf, scribe.address);

        if (mode == MODE_DATA) {
            add_data(&scribe, end);
            continue;
        }
        if (ahead && ahead->mode == mode)
            add_from_objdump(&scribe, &ahead->instructions, end);
        add_code(&scribe, end);
    }
    relocations = relocations_in(elf, address, bytes);
    settle_targets(&scribe, &relocations);
    free(relocations.items);
    scribe.transcript.problem = describe_problem(&scribe);
    return scribe.transcript;
}

void transcript_free(struct transcript *transcript)
{
    EACH (line, transcript->lines)
        free(line->text);
    free(transcript->lines.items);
    free(transcript->problem);
}
