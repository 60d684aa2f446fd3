#include "../conduct.h"

#define DIVIDE 6 /* and 7, in opcodes 0xf6 and 0xf7 */

static bool is_prefix(unsigned byte)
{
    return byte == 0x66 || byte == 0xf2 || byte == 0xf3 || byte == 0x3e;
}

/* Those that compute, and fault only if their ModRM byte names memory. */
static bool computes(unsigned opcode, unsigned operation)
{
    return (opcode < 0x40 && opcode % 8 < 4) || opcode == 0x69 || opcode == 0x6b ||
           (opcode >= 0x80 && opcode <= 0x8b) || opcode >> 1 == 0xc0 >> 1 ||
           opcode >> 2 == 0xd0 >> 2 || opcode == 0x63 ||
           (opcode >> 1 == 0xf6 >> 1 && operation < DIVIDE) || (opcode >= 0xfe && operation < 2);
}

static bool has_no_memory_operand(unsigned opcode)
{
    return (opcode < 0x40 && (opcode % 8 == 4 || opcode % 8 == 5)) || opcode >> 4 == 4 ||
           opcode == 0x8d || (opcode >= 0x90 && opcode <= 0x99) || opcode >> 1 == 0xa8 >> 1 ||
           opcode >> 4 == 0xb;
}

static struct conduct of_escape(unsigned second, bool is_on_registers)
{
    if (second == 0x05 || second == 0x34) /* syscall, sysenter */
        return SYSCALL;
    if (second == 0x0b) /* ud2 */
        return TRAP;
    /* nop and endbr; cmov, setcc, imul, movzx, movsx */
    return SAFE_IF(second >> 1 == 0x1e >> 1 ||
                   (is_on_registers && (second >> 4 == 4 || second >> 4 == 9 || second == 0xaf ||
                                        (second & 0xf6) == 0xb6)));
}

/* Without a 64-bit mode, 0x40 to 0x4f are whole instructions, and then the section ends there. */
struct conduct x86_conduct_at(const struct code_place *at)
{
    int next = 0;
    unsigned opcode, modrm;

    while (is_prefix(bits_at(at, next, 1)))
        next++;
    next += bits_at(at, next, 1) >> 4 == 4 &&
            at->address + (unsigned)next + 1 < at->section->address + at->section->bytes;
    opcode = bits_at(at, next, 1);
    modrm = bits_at(at, next + 1, 1);
    if (opcode == 0x0f)
        return of_escape(modrm, bits_at(at, next + 2, 1) >> 6 == 3);
    if (opcode == 0xcd || opcode == 0xcc)
        return opcode == 0xcd ? SYSCALL : TRAP;
    if (opcode == 0xe8 || (opcode == 0xff && field(modrm, 3, 3, 0) == 2))
        return USES(SLOT_CALL);
    if (opcode == 0xc2 || opcode == 0xc3 || opcode == 0xcf)
        return USES(opcode == 0xcf ? SLOT_LOAD_FRAME : SLOT_LOAD_FIRST);
    if (opcode == 0x50 || opcode == 0x60) /* push of eax, rax or r8; pusha */
        return USES(SLOT_SAVE_REGISTERS);
    return SAFE_IF(has_no_memory_operand(opcode) ||
                   (modrm >> 6 == 3 && computes(opcode, field(modrm, 3, 3, 0))));
}
