#include "blocks.h"

#include <elf.h>
#include <string.h>
#include <zlib.h>

#include "images.h"
#include "window.h"

#define INSTRUCTION_BYTES_MAX 16

static const struct decoder {
    unsigned machine;
    const char *qemus; /* the ends of their names, each between blanks */
    struct effect (*effect_at)(const struct code_place *at);
    struct conduct (*conduct_at)(const struct code_place *at);
} decoders[] =
    {
        {EM_386, " i386 x86_64 ", x86_effect_at, x86_conduct_at},
        {EM_X86_64, " x86_64 ", x86_effect_at, x86_conduct_at},
        {EM_PPC, " ppc ppc64 ", powerpc_effect_at, powerpc_conduct_at},
        {EM_RISCV, " riscv32 riscv64 ", riscv_effect_at, riscv_conduct_at},
        {EM_ARM, " arm aarch64 ", arm_effect_at, arm_conduct_at},
        {EM_AARCH64, " aarch64 ", aarch64_effect_at, aarch64_conduct_at},
},
  *decoder;

static struct target decoded_as;
static struct map block_numbers;

/* A block's code, while it is being described. */
struct translation {
    struct code_section code;
    enum code_mode mode;
    unsigned count;
    uint16_t offsets[BLOCK_INSTRUCTIONS_MAX + 1];
    uint8_t bytes[BLOCK_INSTRUCTIONS_MAX * INSTRUCTION_BYTES_MAX];
};

bool choose_decoder(const struct qemu_info *info)
{
    char *name = format_text(" %s ", info->target);

    for (size_t index = 0; index < sizeof decoders / sizeof *decoders; index++)
        if (decoders[index].machine == tables->target.machine &&
            strstr(decoders[index].qemus, name))
            decoder = &decoders[index];
    free(name);
    /* A 32-bit ELF file may hold 64-bit code, for a boot loader's sake. */
    decoded_as = tables->target;
    if (strcmp(info->target, "x86_64") == 0)
        decoded_as.machine = EM_X86_64;
    return decoder;
}

static uint64_t within_word(uint64_t address)
{
    return tables->target.word_bytes == 4 ? (uint32_t)address : address;
}

/* Near a page's end, QEMU 7.2 adds bytes that it peeked at to a Thumb instruction's size. */
static void copy_code(struct translation *own, const struct qemu_block *translated)
{
    uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translated, 0));

    own->count = (unsigned)qemu_plugin_tb_n_insns(translated);
    for (unsigned index = 0; index < own->count; index++) {
        const struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(translated, index);

        own->offsets[index] = (uint16_t)(qemu_plugin_insn_vaddr(instruction) - start);
        qemu_copy_bytes(instruction, &own->bytes[own->offsets[index]]);
        own->offsets[index + 1] =
            (uint16_t)(own->offsets[index] + qemu_plugin_insn_size(instruction));
    }
    own->code = (struct code_section){within_word(start), own->offsets[own->count], own->bytes};
}

static void trim_thumb(struct translation *own)
{
    unsigned last = own->offsets[own->count - 1];
    struct code_place at = {&decoded_as, &own->code, own->code.address + last, own->mode};

    if (tables->target.machine == EM_ARM && own->mode == MODE_USUAL)
        own->code.bytes = own->offsets[own->count] = (uint16_t)(last + arm_effect_at(&at).bytes);
}

/* QEMU does not say which of Arm's two instruction sets it has read. */
static enum code_mode mode_of(const struct translation *own, struct linked_place place)
{
    bool is_thumb = tables->has_no_mmu || place.address % 4 || own->code.bytes != 4ull * own->count;
    enum code_mode mode;

    if (tables->target.machine != EM_ARM || is_thumb)
        return MODE_USUAL;
    return find_mode(place, &mode) ? mode : MODE_A32;
}

/* x86 must not read into the next instruction. powerpc looks at its neighbours. */
static struct conduct conduct_of(const struct translation *own, unsigned index)
{
    struct code_section code = own->code;

    if (tables->target.machine != EM_PPC)
        code.bytes = own->offsets[index + 1];
    return decoder->conduct_at(
        &(struct code_place){&decoded_as, &code, code.address + own->offsets[index], own->mode});
}

static struct effect last_effect(const struct translation *own)
{
    unsigned last = own->offsets[own->count - 1], bytes = own->offsets[own->count] - last;
    struct effect effect = decoder->effect_at(
        &(struct code_place){&decoded_as, &own->code, own->code.address + last, own->mode});

    /* 16-bit x86 code has shorter offsets, and the end of one instruction may look like another. */
    if ((effect.bytes && effect.bytes != bytes) ||
        (effect.is_second_half && (own->count < 2 || last - own->offsets[own->count - 2] != 4)))
        effect.has_target = false;
    effect.target = within_word(effect.target);
    return effect;
}

/* A call within its own function reads the PC, makes a far jump in Thumb, or is a retpoline. */
static void demote_inward_call(struct block_of_code *block)
{
    struct guest_function *function = &tables->functions[block->last_function];
    uint64_t target = block->effect.target;
    bool reads_pc =
        target == address_in(tables, block, block->count) &&
        function_at((struct linked_place){block->image, target}) == block->last_function;

    if (block->effect.role != ROLE_CALL || !block->effect.has_target ||
        !(reads_pc ||
          (target != function->address && target - function->address < function->bytes)))
        return;
    block->effect.role = ROLE_JUMP;
    function->calls_inward |= !reads_pc;
}

static uint32_t add_block(const struct translation *own, uint32_t image, uint64_t ran_at)
{
    uint32_t first = take_entries(&tables->instruction_count, own->count + 1, INSTRUCTIONS_MAX);
    uint32_t number = first ? take_entries(&tables->block_count, 1, BLOCKS_MAX) : 0;
    struct block_of_code *block = &tables->blocks[number];
    uint64_t address = own->code.address;
    struct conduct conduct = {0};

    if (!number)
        return 0;
    *block = (struct block_of_code){
        address,
        ran_at,
        last_effect(own),
        first,
        function_at((struct linked_place){image, address}),
        function_at((struct linked_place){image, address + own->offsets[own->count - 1]}),
        (uint16_t)own->count,
        .image = (uint8_t)image};
    block->may_end_early =
        decoder->effect_at == x86_effect_at && own->count > 1 &&
        (ran_at + own->offsets[own->count - 1]) % PAGE_BYTES > PAGE_BYTES - INSTRUCTION_BYTES_MAX;
    for (unsigned index = 0; index < own->count; index++) {
        conduct = conduct_of(own, index);
        conduct.is_safe &= !(block->may_end_early && index + 2 == own->count);
        tables->instructions[first + index] =
            (struct guest_instruction){own->offsets[index], !conduct.is_safe};
        block->marks = (uint16_t)(block->marks + (!conduct.is_safe && index + 1 < own->count));
    }
    tables->instructions[first + own->count].offset = own->offsets[own->count];
    block->is_thumb = tables->target.machine == EM_ARM && own->mode == MODE_USUAL;
    block->is_syscall = conduct.is_syscall;
    block->raises_trap = conduct.raises_trap;
    block->is_entry = tables->functions[block->function].is_entry &&
                      tables->functions[block->function].address == address;
    demote_inward_call(block);
    return number;
}

struct block_of_code *describe_block(const struct qemu_block *translated,
                                     enum slot_use uses[BLOCK_INSTRUCTIONS_MAX])
{
    static struct translation own;
    struct linked_place place;
    struct block_of_code *block;
    uint32_t *number;
    uint64_t ran_at;

    copy_code(&own, translated);
    ran_at = own.code.address;
    place = locate_code(&own.code, qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(translated, 0)));
    own.code.address = place.address;
    own.mode = mode_of(&own, place);
    trim_thumb(&own);
    number =
        map_at(&block_numbers, ran_at,
               (uint32_t)crc32(place.image << 16 | own.count, own.bytes, (unsigned)own.code.bytes));
    if (*number == MAP_ABSENT)
        *number = add_block(&own, place.image, ran_at);
    block = *number ? &tables->blocks[*number] : NULL;
    for (unsigned index = 0; block && index < own.count; index++) {
        uses[index] = place.image == NO_GUEST_IMAGE ? SLOT_UNUSED : conduct_of(&own, index).slot;
        if (uses[index] == SLOT_CALL && block->effect.role != ROLE_CALL)
            uses[index] = SLOT_UNUSED;
    }
    return block;
}
