/* amd64 and i386, decoded by Capstone. */
#include "../base/capstone_header.h"
#include "machine.h"

#define SP 4
#define FP 5

struct x86_decoder {
    csh handle;
    cs_insn *decoded;
    uint8_t names[X86_REG_ENDING]; /* of the whole register, plus one */
};

static struct x86_decoder *open_decoder(unsigned word_bytes)
{
    static const x86_reg parts[][5] = {
        {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
        {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
        {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
        {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
        {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
        {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
        {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
        {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL}};
    struct x86_decoder *decoder = allocate(1, sizeof *decoder);

    for (uint8_t name = 0; name < 8; name++) {
        for (unsigned part = 0; part < 5 && parts[name][part]; part++)
            decoder->names[parts[name][part]] = name + 1;
        decoder->names[X86_REG_R8 + name] = decoder->names[X86_REG_R8D + name] =
            decoder->names[X86_REG_R8W + name] = decoder->names[X86_REG_R8B + name] = name + 9;
    }
    if (cs_open(CS_ARCH_X86, word_bytes == 8 ? CS_MODE_64 : CS_MODE_32, &decoder->handle) ==
        CS_ERR_OK) {
        cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
        decoder->decoded = cs_malloc(decoder->handle);
    }
    return decoder;
}

void x86_decoder_close(struct x86_decoder *decoder)
{
    if (decoder && decoder->decoded) {
        cs_free(decoder->decoded, 1);
        cs_close(&decoder->handle);
    }
    free(decoder);
}

static struct value held_in(const struct step *step, x86_reg part)
{
    unsigned name = (*step->decoder)->names[part];

    return name ? value_of(step, name - 1) : UNKNOWN;
}

static struct value address_of(const struct step *step, const x86_op_mem *memory)
{
    return memory->index || memory->segment == X86_REG_FS || memory->segment == X86_REG_GS
               ? UNKNOWN
               : plus(held_in(step, memory->base), (uint64_t)memory->disp);
}

/* Writing half of a register clears the rest, so a constant is still whole. */
static struct value if_whole(const struct step *step, const cs_x86_op *operand, struct value value)
{
    return operand->size == step->convention->word_bytes ||
                   (operand->size == 4 && value.kind == VALUE_CONSTANT)
               ? value
               : UNKNOWN;
}

static struct value read_operand(const struct step *step, const cs_x86_op *operand)
{
    if (operand->type == X86_OP_IMM)
        return constant((uint64_t)operand->imm);
    return if_whole(step, operand,
                    operand->type == X86_OP_REG ? held_in(step, operand->reg)
                                                : machine_load(step->convention, step->machine,
                                                               address_of(step, &operand->mem)));
}

static void write_operand(struct step *step, const cs_x86_op *operand, struct value value)
{
    value = if_whole(step, operand, value);
    if (operand->type == X86_OP_MEM)
        store_word(step, address_of(step, &operand->mem), value);
    else if ((*step->decoder)->names[operand->reg])
        set_register(step, (*step->decoder)->names[operand->reg] - 1u, value);
}

static void push(struct step *step, struct value value)
{
    set_register(step, SP, plus(value_of(step, SP), -(uint64_t)step->convention->word_bytes));
    store_word(step, value_of(step, SP), value);
}

static struct value pop(struct step *step)
{
    struct value value = machine_load(step->convention, step->machine, value_of(step, SP));

    set_register(step, SP, plus(value_of(step, SP), step->convention->word_bytes));
    return value;
}

static void forget_written(struct step *step)
{
    const struct x86_decoder *decoder = *step->decoder;
    cs_regs read, written;
    uint8_t reads, writes = 0;

    cs_regs_access(decoder->handle, decoder->decoded, read, &reads, written, &writes);
    while (writes--)
        if (decoder->names[written[writes]])
            set_register(step, decoder->names[written[writes]] - 1u, UNKNOWN);
}

/* Returns false for an instruction that does not move the stack pointer by itself. */
static bool use_stack(struct step *step, unsigned id, const cs_x86_op *first, bool has_operand)
{
    switch (id) {
    case X86_INS_PUSH:
        push(step, read_operand(step, first));
        return true;
    case X86_INS_PUSHFD:
    case X86_INS_PUSHFQ:
        push(step, UNKNOWN);
        return true;
    case X86_INS_PUSHAL:
        for (unsigned name = 0; name < 8; name++)
            push(step, name == SP ? UNKNOWN : value_of(step, name));
        return true;
    case X86_INS_POP:
        write_operand(step, first, pop(step));
        return true;
    case X86_INS_POPFD:
    case X86_INS_POPFQ:
        pop(step);
        return true;
    case X86_INS_POPAL:
        for (unsigned name = 8; name--;) {
            struct value value = pop(step);

            if (name != SP)
                set_register(step, name, value);
        }
        return true;
    case X86_INS_ENTER:
        push(step, value_of(step, FP));
        set_register(step, FP, value_of(step, SP));
        set_register(step, SP,
                     first[1].imm ? UNKNOWN : plus(value_of(step, SP), -(uint64_t)first->imm));
        return true;
    case X86_INS_LEAVE:
        set_register(step, SP, value_of(step, FP));
        set_register(step, FP, pop(step));
        return true;
    case X86_INS_RET:
        step->destination = pop(step);
        set_register(step, SP, plus(value_of(step, SP), has_operand ? (uint64_t)first->imm : 0));
        return true;
    default:
        return false;
    }
}

static bool is_same_register(const cs_x86_op *a, const cs_x86_op *b)
{
    return a->type == X86_OP_REG && b->type == X86_OP_REG && a->reg == b->reg;
}

/* Assemblers also pad i386 code with a mov or a lea that changes nothing. */
static bool is_padding(unsigned id, const cs_x86_op *to, const cs_x86_op *from)
{
    return id == X86_INS_NOP || id == X86_INS_INT3 ||
           (id == X86_INS_MOV && is_same_register(to, from) && to->reg == X86_REG_ESI) ||
           (id == X86_INS_LEA && to->reg == from->mem.base && !from->mem.disp &&
            (!from->mem.index || from->mem.index == X86_REG_EIZ));
}

static void compute(struct step *step, unsigned id, const cs_x86_op *to, const cs_x86_op *from)
{
    if (id == X86_INS_MOV || id == X86_INS_MOVABS)
        write_operand(step, to, read_operand(step, from));
    else if (id == X86_INS_LEA)
        write_operand(step, to, address_of(step, &from->mem));
    else if (id == X86_INS_ADD)
        write_operand(step, to, sum_of(read_operand(step, to), read_operand(step, from)));
    else if ((id == X86_INS_SUB || id == X86_INS_XOR) && is_same_register(to, from))
        write_operand(step, to, constant(0));
    else if (id == X86_INS_SUB)
        write_operand(step, to, difference_of(read_operand(step, to), read_operand(step, from)));
    else if (id == X86_INS_AND && from->type == X86_OP_IMM && to->type == X86_OP_REG)
        write_operand(step, to, rounded(step, read_operand(step, to)));
    else
        forget_written(step);
}

void simulate_x86(struct step *step)
{
    const struct code_section *section = step->at.section;
    uint64_t address = step->at.address;
    const uint8_t *code = section->code + (address - section->address);
    size_t left = section->bytes - (address - section->address);
    const cs_x86_op *operands;
    cs_insn *decoded;

    if (!*step->decoder)
        *step->decoder = open_decoder(step->convention->word_bytes);
    decoded = (*step->decoder)->decoded;
    step->effect.bytes = 0;
    if (!decoded || !cs_disasm_iter((*step->decoder)->handle, &code, &left, &address, decoded))
        return;
    operands = decoded->detail->x86.operands;
    step->effect.bytes = (uint8_t)decoded->size;
    step->is_padding = is_padding(decoded->id, operands, operands + 1);
    step->is_trap = decoded->id == X86_INS_UD2 || decoded->id == X86_INS_INT3;
    if (decoded->id == X86_INS_JMP)
        step->destination = read_operand(step, operands);
    if (!step->is_padding && step->effect.role != ROLE_CALL &&
        !use_stack(step, decoded->id, operands, decoded->detail->x86.op_count))
        compute(step, decoded->id, operands, operands + 1);
}
