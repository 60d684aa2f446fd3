#include "disassemble.h"

#include <capstone/capstone.h>

static bool open_decoder(const struct target *target, csh *decoder)
{
    if (target->machine == EM_PPC)
        return cs_open(CS_ARCH_PPC, target->big_endian ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN,
                       decoder) == CS_ERR_OK;
    if (target->machine == EM_ARM)
        return cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS, decoder) == CS_ERR_OK;
    return (target->machine == EM_386 || target->machine == EM_X86_64) &&
           cs_open(CS_ARCH_X86, target->machine == EM_386 ? CS_MODE_32 : CS_MODE_64, decoder) ==
               CS_ERR_OK &&
           cs_option(*decoder, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT) == CS_ERR_OK;
}

/* Capstone 4 does not know RISC-V, but an instruction's first byte tells its length. */
static size_t undecoded_bytes(unsigned machine, uint8_t first)
{
    if (machine == EM_RISCV)
        return first % 4 == 3 ? 4 : 2;
    return machine == EM_PPC ? 4 : machine == EM_ARM ? 2 : 1;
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

instruction_list disassemble(const struct elf_image *elf, uint64_t address, uint64_t bytes)
{
    const uint8_t *code = elf_code(elf, address, &bytes);
    size_t left = code ? bytes : 0, word;
    instruction_list list = {0};
    csh decoder;
    cs_insn *decoded = open_decoder(&elf->target, &decoder) ? cs_malloc(decoder) : NULL;

    while (left) {
        if (decoded && cs_disasm_iter(decoder, &code, &left, &address, decoded)) {
            PUSH(list,
                 (struct instruction){decoded->address, decoded->size,
                                      format_text("%s %s", decoded->mnemonic, decoded->op_str)});
            continue;
        }
        word = undecoded_bytes(elf->target.machine, code[0]);
        if (word > left)
            break;
        PUSH(list, (struct instruction){address, (unsigned)word, spell_bytes(code, word)});
        code += word;
        address += word;
        left -= word;
    }
    if (decoded) {
        cs_free(decoded, 1);
        cs_close(&decoder);
    }
    return list;
}

void instructions_free(instruction_list *instructions)
{
    EACH (instruction, *instructions)
        free(instruction->text);
    free(instructions->items);
}
