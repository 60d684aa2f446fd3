#include "disassemble.h"

#include <capstone/capstone.h>

static bool open_decoder(const struct target *target, csh *decoder)
{
    if (target->machine == EM_PPC)
        return cs_open(CS_ARCH_PPC, target->big_endian ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN,
                       decoder) == CS_ERR_OK;
    return (target->machine == EM_386 || target->machine == EM_X86_64) &&
           cs_open(CS_ARCH_X86, target->machine == EM_386 ? CS_MODE_32 : CS_MODE_64, decoder) ==
               CS_ERR_OK &&
           cs_option(*decoder, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT) == CS_ERR_OK;
}

instruction_list disassemble(const struct elf_image *elf, uint64_t address, uint64_t bytes)
{
    const uint8_t *code = elf_code(elf, address, &bytes);
    size_t left = code ? bytes : 0, word = elf->target.machine == EM_PPC ? 4 : 1;
    instruction_list list = {0};
    csh decoder;
    cs_insn *decoded = open_decoder(&elf->target, &decoder) ? cs_malloc(decoder) : NULL;

    while (left >= word) {
        if (decoded && cs_disasm_iter(decoder, &code, &left, &address, decoded)) {
            PUSH(list,
                 (struct instruction){decoded->address, decoded->size,
                                      format_text("%s %s", decoded->mnemonic, decoded->op_str)});
            continue;
        }
        PUSH(list,
             (struct instruction){address, (unsigned)word,
                                  word == 1 ? format_text(".byte 0x%02x", code[0])
                                            : format_text(".byte 0x%02x, 0x%02x, 0x%02x, 0x%02x",
                                                          code[0], code[1], code[2], code[3])});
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
