#include "disassemble.h"

#include <string.h>

#include "cpu.h"

static bool open_decoder(const struct target *target, csh *handle)
{
    const struct decoder *decoder = cpu_type_of(target)->decoder;
    bool is_big_endian = decoder && decoder->has_both_byte_orders && target->big_endian;

    return decoder &&
           cs_open(decoder->arch, decoder->mode | (is_big_endian ? CS_MODE_BIG_ENDIAN : 0),
                   handle) == CS_ERR_OK &&
           (!decoder->syntax || cs_option(*handle, CS_OPT_SYNTAX, decoder->syntax) == CS_ERR_OK);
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
    const struct cpu_type *cpu = cpu_type_of(&elf->target);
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
        word = cpu->undecoded_bytes ? cpu->undecoded_bytes(code[0]) : 1;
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

bool is_one_of(const struct instruction *instruction, const char *const *starts)
{
    for (; starts && *starts; starts++)
        if (strncmp(instruction->text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}
