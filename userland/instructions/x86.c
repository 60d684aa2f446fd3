/* amd64 and i386. */
#include <elf.h>

#include "effect.h"

#define PREFIXES_MAX 4

/* The opcode has `size` bytes of displacement after it, at `offset`. */
static struct effect of_relative(const struct code_place *at, enum role role, int offset,
                                 unsigned size, bool is_conditional)
{
    uint8_t bytes = (uint8_t)((unsigned)offset + size);

    return (struct effect){role, bytes, .is_conditional = is_conditional, .has_target = true,
                           .target = at->address + bytes +
                                     sign_extended(bits_at(at, offset, size), 8 * size)};
}

/* Opcode 0xff, whose ModRM byte is at `offset`. */
static struct effect of_indirect(const struct code_place *at, int offset)
{
    unsigned modrm = bits_at(at, offset, 1), mod = modrm >> 6, operation = field(modrm, 3, 3, 0);
    bool has_sib = mod != 3 && modrm % 8 == 4;
    unsigned base = (has_sib ? bits_at(at, offset + 1, 1) : modrm) % 8;
    int displacement = mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0;

    if (operation == 2 || operation == 3)
        return (struct effect){ROLE_CALL, .bytes = (uint8_t)(offset + 1 + has_sib + displacement)};
    return effect_is(operation == 4 || operation == 5 ? ROLE_JUMP : ROLE_PLAIN);
}

/* Opcode 0x0f, whose second byte is at `offset`. */
static struct effect of_escape(const struct code_place *at, int offset)
{
    unsigned second = bits_at(at, offset, 1), third = bits_at(at, offset + 1, 1);

    if (second >> 4 == 8)
        return of_relative(at, ROLE_JUMP, offset + 1, 4, true);
    if (second == 0x07 || second == 0x35) /* sysret, sysexit */
        return effect_is(ROLE_TRAP_RETURN);
    if (second == 0x01 && (third == 0xc9 || third == 0xfb)) /* mwait, mwaitx */
        return effect_is(ROLE_HALT);
    if (second == 0x22 && third >> 3 == 0x18 && offset > 1 && bits_at(at, 0, 1) >> 2 == 0x11)
        return effect_is(ROLE_UNMASK); /* to cr8, the task priority */
    return effect_is(ROLE_PLAIN);
}

static bool is_prefix(const struct code_place *at, unsigned byte)
{
    return (byte & 0xfc) == 0x64 || (byte & 0xe7) == 0x26 || (byte & 0xfe) == 0xf2 ||
           (byte >> 4 == 4 && at->target->machine == EM_X86_64);
}

struct effect x86_effect_at(const struct code_place *at)
{
    static const uint8_t roles[256] = {
        [0x9d] = ROLE_UNMASK, [0xc2] = ROLE_RETURN,      [0xc3] = ROLE_RETURN, [0xca] = ROLE_RETURN,
        [0xcb] = ROLE_RETURN, [0xcf] = ROLE_TRAP_RETURN, [0xea] = ROLE_JUMP,   [0xf4] = ROLE_HALT,
        [0xfa] = ROLE_MASK,   [0xfb] = ROLE_UNMASK};
    bool repeats = false;
    unsigned opcode;
    int next = 1;

    for (; is_prefix(at, opcode = bits_at(at, next - 1, 1)) && next <= PREFIXES_MAX; next++)
        repeats |= opcode >> 4 == 0xf;
    if (opcode == 0xe8 || opcode == 0xe9)
        return of_relative(at, opcode == 0xe8 ? ROLE_CALL : ROLE_JUMP, next, 4, false);
    if (opcode >> 4 == 7 || opcode >> 2 == 0xe0 >> 2 || opcode == 0xeb)
        return of_relative(at, ROLE_JUMP, next, 1, opcode != 0xeb);
    if (opcode == 0xff)
        return of_indirect(at, next);
    if (opcode == 0x0f)
        return of_escape(at, next);
    if (opcode == 0x9a) /* a far call */
        return (struct effect){ROLE_CALL, .bytes = (uint8_t)(next + 6)};
    if (repeats && (opcode >> 4 == 0xa || opcode >> 2 == 0x6c >> 2)) /* a loop in one instruction */
        return may_jump_to(at->address);
    return effect_is(roles[opcode]);
}
