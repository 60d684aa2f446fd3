#include "disassemble.h"

#include "cpu.h"

struct capstone {
    csh handle;
    cs_insn *decoded; /* null if there is no decoder */
};

static struct capstone open_decoder(const struct decoder *decoder, const struct target *target)
{
    bool is_big_endian = decoder && decoder->has_both_byte_orders && target->big_endian;
    csh handle;

    if (!decoder || cs_open(decoder->arch, decoder->mode | (is_big_endian ? CS_MODE_BIG_ENDIAN : 0),
                            &handle) != CS_ERR_OK)
        return (struct capstone){0};
    if (decoder->syntax)
        cs_option(handle, CS_OPT_SYNTAX, decoder->syntax);
    return (struct capstone){handle, cs_malloc(handle)};
}

static void close_decoder(struct capstone *capstone)
{
    if (capstone->decoded) {
        cs_free(capstone->decoded, 1);
        cs_close(&capstone->handle);
    }
}

static char *spell_bytes(const uint8_t *code, size_t count)
{
    char *text = format_text(".byte 0x%02x", code[0]);

    for (size_t index = 1; index < count; index++) {
        char *longer = format_text("%s, 0x%02x", text, code[index]);

        free(text);
        text = longer;
    }
    return text;
}

struct effect written_effect_of(const struct elf_image *elf, uint64_t address)
{
    const struct cpu_type *cpu = cpu_type_of(&elf->target);
    struct code_place at = {&elf->target, elf_section_at(elf, address), address,
                            elf_mode_at(elf, address)};
    struct effect effect;

    if (!cpu->effect_at || !at.section || !at.section->code || at.mode == MODE_DATA)
        return (struct effect){0};
    effect = cpu->effect_at(&at);
    if (elf->target.word_bytes == 4)
        effect.target &= UINT32_MAX;
    return effect;
}

struct effect effect_of(const struct elf_image *elf, uint64_t address)
{
    struct effect effect = written_effect_of(elf, address);

    effect.has_target &= !elf->is_relocatable || effect.role != ROLE_CALL;
    return effect;
}

/* Its length is 0 if it is cut off. */
static struct instruction decode(const struct elf_image *elf, const struct capstone *capstone,
                                 const uint8_t *code, size_t left, uint64_t address)
{
    struct instruction instruction = {address, .effect = effect_of(elf, address)};
    cs_insn *decoded = capstone->decoded;

    if (decoded && cs_disasm_iter(capstone->handle, &code, &left, &address, decoded)) {
        instruction.bytes = decoded->size;
        instruction.text = format_text("%s %s", decoded->mnemonic, decoded->op_str);
        return instruction;
    }
    instruction.bytes =
        instruction.effect.bytes ? instruction.effect.bytes : cpu_type_of(&elf->target)->alignment;
    if (instruction.bytes > left)
        return (struct instruction){0};
    instruction.text = spell_bytes(code, instruction.bytes);
    return instruction;
}

instruction_list disassemble(const struct elf_image *elf, uint64_t address, uint64_t bytes)
{
    const struct cpu_type *cpu = cpu_type_of(&elf->target);
    const uint8_t *code = elf_code(elf, address, &bytes);
    struct capstone decoders[] = {[MODE_USUAL] = open_decoder(cpu->decoder, &elf->target),
                                  [MODE_A32] = open_decoder(cpu->a32_decoder, &elf->target),
                                  [MODE_DATA] = {0}};
    instruction_list list = {0};
    unsigned guarded = 0;

    for (uint64_t done = 0; code && done < bytes;) {
        struct instruction instruction = decode(elf, &decoders[elf_mode_at(elf, address + done)],
                                                code + done, bytes - done, address + done);

        if (!instruction.bytes)
            break;
        instruction.effect.is_conditional |= guarded != 0;
        guarded = guarded ? guarded - 1 : instruction.effect.guards;
        done += instruction.bytes;
        PUSH(list, instruction);
    }
    close_decoder(&decoders[MODE_USUAL]);
    close_decoder(&decoders[MODE_A32]);
    return list;
}

void instructions_free(instruction_list *instructions)
{
    EACH (instruction, *instructions)
        free(instruction->text);
    free(instructions->items);
}

static int compare_address(const void *address, const void *instruction)
{
    return COMPARE(*(const uint64_t *)address, ((const struct instruction *)instruction)->address);
}

const struct instruction *instruction_at(const instruction_list *instructions, uint64_t address)
{
    return instructions->count ? bsearch(&address, instructions->items, instructions->count,
                                         sizeof *instructions->items, compare_address)
                               : NULL;
}

unsigned successors_of(const instruction_list *instructions, const struct instruction *instruction,
                       const struct instruction *next[2])
{
    const struct effect *effect = &instruction->effect;
    unsigned count = 0;

    if (falls_through(effect) && instruction + 1 < instructions->items + instructions->count)
        next[count++] = instruction + 1;
    if (effect->role == ROLE_JUMP && effect->has_target &&
        (next[count] = instruction_at(instructions, effect->target)))
        count++;
    return count;
}
