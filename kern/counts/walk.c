/*
 * Walks a sample's stack, by the unwind table if there is one, and else by frame pointers. Every
 * read is checked first, and there is a greatest depth, so it always ends.
 *
 * Frame pointers skip the caller of a function that has no frame yet. So such a walk also keeps
 * *hints*: registers or stack words that may be that return address, for the host to choose from.
 */
#include "../arena/images.h"
#include "../process/process.h"
#include "stacks.h"
#include "unwind.h"

#if KPROF_WITH_STACKS && !KPROF_SMALL_STACKS

#define WORD sizeof(uintfptr_t)

/* How a walk ends, if not with an enum kprof_cut. At a trap, `at` holds what that interrupted. */
#define WALK_AT_BOTTOM KPROF_STEP_AT_BOTTOM
#define WALK_AT_TRAP (KPROF_STEP_AT_BOTTOM + 1)

/* A process chooses its own frame pointer. Without a user range, peek_user has to be the judge. */
KPROF_INLINE int may_be_user_word(const struct kprof_arena *arena, uintfptr_t address)
{
    uintfptr_t end = (uintfptr_t)arena->user_end;

    return !end ||
           (address >= (uintfptr_t)arena->user_start && address < end && end - address >= WORD);
}

static KPROF_UNTRACED KPROF_NOINLINE int read_user_word(const struct kprof_walk *walk,
                                                        uintfptr_t address, uintfptr_t *word)
{
    return address % WORD == 0 && kprof_core.peek_user && may_be_user_word(walk->arena, address) &&
           kprof_core.peek_user(address, word) == 0;
}

KPROF_HELPER int read_word(const struct kprof_walk *walk, uintfptr_t address, uintfptr_t *word)
{
    return walk->at.is_user ? read_user_word(walk, address, word)
                            : kprof_read_stack(&walk->at, address, word);
}

static KPROF_UNTRACED KPROF_NOINLINE int is_in_an_image(const struct kprof_walk *walk,
                                                        uintfptr_t pc)
{
    struct kprof_map_hit hit;
    kprof_u32 offset;

    if (walk->at.is_user)
        return kprof_find_map(walk->process, pc, &hit);
    return kprof_locate(walk->arena, pc, &offset) != KPROF_NO_IMAGE;
}

KPROF_INLINE int is_return_address(const struct kprof_walk *walk, uintfptr_t address)
{
    if (!KPROF_SMALL && !walk->at.is_user) {
        if (address - 1 - walk->text_start < walk->plain.text_bytes)
            return 1;
        if (kprof_image_count(walk->arena) == 1)
            return 0;
    }
    return is_in_an_image(walk, address - 1);
}

/* Small enough for one instruction on most CPUs. */
#define HASH_FACTOR 0x7c15

KPROF_INLINE kprof_u32 hash_with(kprof_u32 hash, uintfptr_t offset)
{
    return hash * HASH_FACTOR + (kprof_u32)offset;
}

KPROF_INLINE void put_frame(struct kprof_walk *walk, kprof_size index, unsigned kind,
                            uintfptr_t offset)
{
    walk->kinds[index] = (kprof_u8)kind;
    walk->offsets[index] = offset;
}

KPROF_HELPER int add_frame(struct kprof_walk *walk, unsigned kind, uintfptr_t address)
{
    kprof_size count = walk->count;
    uintfptr_t offset = address - walk->text_start;

    if (count == KPROF_STACK_DEPTH)
        return 0;
    walk->count = count + 1;
    walk->hash = hash_with(walk->hash, offset);
    put_frame(walk, count, kind | (walk->at.is_user ? KPROF_FRAME_USER : 0), offset);
    return 1;
}

/* Return addresses are kept less one, which puts them inside their call. */
KPROF_HELPER void add_hint(struct kprof_walk *walk, unsigned index, uintfptr_t address)
{
    address = KPROF_ARCH_RETURN_ADDRESS(&walk->at, address);
    if (is_return_address(walk, address))
        add_frame(walk, KPROF_FRAME_HINT + index, address - 1);
}

KPROF_INLINE void add_hint_from(struct kprof_walk *walk, unsigned index, uintfptr_t where)
{
    uintfptr_t address;

    if (read_word(walk, where, &address))
        add_hint(walk, index, address);
}

static KPROF_UNTRACED KPROF_NOINLINE void add_hints(struct kprof_walk *walk)
{
    if (KPROF_LINK_REGISTERS > 0)
        add_hint(walk, 0, walk->at.link[0]);
    if (KPROF_LINK_REGISTERS > 1)
        add_hint(walk, 1, walk->at.link[1]);
    if (KPROF_RETURN_IN_NEXT_FRAME)
        add_hint_from(walk, 2, walk->at.fp + WORD);
    for (unsigned index = 0; !KPROF_LINK_REGISTERS && index < KPROF_FRAME_HINTS; index++)
        add_hint_from(walk, index, walk->at.sp + index * WORD);
}

KPROF_INLINE int is_among_stubs(const struct kprof_plain_limits *limits, uintfptr_t offset)
{
    return offset - limits->stubs_offset < limits->stubs_bytes;
}

KPROF_INLINE int is_in_stub(const struct kprof_walk *walk, uintfptr_t pc)
{
    return !walk->at.is_user && is_among_stubs(&walk->plain, pc - walk->text_start);
}

KPROF_INLINE int is_bottom(const struct kprof_walk *walk, uintfptr_t fp)
{
    return fp == 0 || (!walk->at.is_user && fp == walk->user_fp);
}

/* A leaf's record has only the next frame pointer, which no return address can be mistaken for. */
KPROF_INLINE uintfptr_t first_whole_frame(const struct kprof_walk *walk)
{
    uintfptr_t fp = walk->at.fp, word;

    return KPROF_LEAF_SAVES_NO_RETURN && read_word(walk, fp - WORD, &word) && word > fp &&
                   !is_return_address(walk, word)
               ? word
               : fp;
}

/* The frames beyond a stub would skip the function that was interrupted. Returns 0 to go on. */
KPROF_INLINE unsigned leave_stub(struct kprof_walk *walk, uintfptr_t stub_sp)
{
    if (!kprof_core.read_trap_frame)
        return WALK_AT_BOTTOM;
    return kprof_core.read_trap_frame(stub_sp, &walk->at) == 0 ? WALK_AT_TRAP : 0;
}

#define TO_RECORD ((uintfptr_t)KPROF_FRAME_RECORD * WORD)

#if KPROF_SMALL || defined(KPROF_ARCH_READABLE) || KPROF_STACK_DEPTH < 8
#define TAKES_SHORT_CUTS 0
#else
#define TAKES_SHORT_CUTS 1
#endif

/*
 * On a CPU with few registers, the loop is not inlined, so that it has them all to itself. It also
 * reads its limits from memory.
 */
#ifdef KPROF_ARCH_FEW_REGISTERS
#define TIGHT_LOOP static KPROF_UNTRACED KPROF_NOINLINE
#else
#define TIGHT_LOOP KPROF_INLINE
#endif

/*
 * A short cut through the usual frames: those that rise within the stack, and return to the
 * kernel's own code outside its stubs. Gives the frame pointer of the first that is not such a one,
 * or 0 at the bottom.
 */
TIGHT_LOOP uintfptr_t add_plain_frames(struct kprof_walk *walk, uintfptr_t fp)
{
#ifdef KPROF_ARCH_FEW_REGISTERS
    const struct kprof_plain_limits *limits = &walk->plain;
#else
    const struct kprof_plain_limits copy = {walk->plain.last_fp, walk->plain.first_return,
                                            walk->plain.text_bytes, walk->plain.stubs_offset,
                                            walk->plain.stubs_bytes},
                                    *limits = &copy;
#endif
    kprof_size count = walk->count;
    kprof_u32 hash = walk->hash;

    while (count < KPROF_STACK_DEPTH) {
        const volatile uintfptr_t *record = (const volatile uintfptr_t *)(fp + TO_RECORD);
        uintfptr_t next = record[0], offset;

        if (KPROF_UNLIKELY(next <= fp || next > limits->last_fp || next % WORD != 0)) {
            if (next != 0)
                break;
            if (!KPROF_RETURN_IN_NEXT_FRAME) {
                offset = KPROF_ARCH_RETURN_ADDRESS(&walk->at, record[1]) - limits->first_return;
                if (offset >= limits->text_bytes || is_among_stubs(limits, offset))
                    break;
                hash = hash_with(hash, offset);
                put_frame(walk, count++, KPROF_FRAME_RETURN, offset);
            }
            fp = 0;
            break;
        }
        offset = (KPROF_RETURN_IN_NEXT_FRAME ? (const volatile uintfptr_t *)next : record)[1];
        offset = KPROF_ARCH_RETURN_ADDRESS(&walk->at, offset) - limits->first_return;
        if (KPROF_UNLIKELY(offset >= limits->text_bytes))
            break;
        hash = hash_with(hash, offset);
        put_frame(walk, count, KPROF_FRAME_RETURN, offset);
        if (KPROF_UNLIKELY(is_among_stubs(limits, offset)))
            break;
        count++;
        fp = next;
    }
    walk->count = count;
    walk->hash = hash;
    return fp;
}

/* Whether add_plain_frames may begin at fp. A user's frame pointer would end the chain. */
KPROF_INLINE int may_add_plain_frames(struct kprof_walk *walk, uintfptr_t fp)
{
    walk->plain.last_fp = walk->at.stack_end - 2 * WORD - TO_RECORD;
    return TAKES_SHORT_CUTS && !walk->at.is_user &&
           kprof_stack_holds(&walk->at, fp + TO_RECORD, 2) &&
           walk->user_fp - fp > walk->plain.last_fp - fp;
}

static KPROF_UNTRACED KPROF_NOINLINE unsigned follow_frames(struct kprof_walk *walk, uintfptr_t fp,
                                                            unsigned depth)
{
    uintfptr_t next = 0, address;

    for (; !is_bottom(walk, fp); depth++, fp = next) {
        uintfptr_t record = fp + TO_RECORD;
        kprof_size count = walk->count;
        unsigned end;
        int rises;

        if (!read_word(walk, record, &next))
            return KPROF_CUT_BAD_FRAME;
        rises = next > fp || is_bottom(walk, next);
        if (KPROF_RETURN_IN_NEXT_FRAME && (is_bottom(walk, next) || !rises))
            return rises ? WALK_AT_BOTTOM : KPROF_CUT_BAD_FRAME;
        if (!read_word(walk, (KPROF_RETURN_IN_NEXT_FRAME ? next : record) + WORD, &address))
            return KPROF_CUT_BAD_FRAME;
        address = KPROF_ARCH_RETURN_ADDRESS(&walk->at, address);

        if (KPROF_RETURN_IN_NEXT_FRAME && depth == 0)
            add_hint(walk, 3, address);
        else if (address == 0)
            return WALK_AT_BOTTOM;
        else if (!walk->at.is_user && !is_return_address(walk, address))
            return depth > 0 && next == 0 ? WALK_AT_BOTTOM /* a CPU's start-up code */
                                          : KPROF_CUT_BAD_RETURN;
        else if (!add_frame(walk, KPROF_FRAME_RETURN, address - 1))
            return KPROF_CUT_TOO_DEEP;

        /* A hint may be a stub's stale word. If it is not, the host ends the stack there. */
        if (walk->count > count && is_in_stub(walk, address - 1) &&
            (!KPROF_RETURN_IN_NEXT_FRAME || depth > 0 || kprof_core.read_trap_frame) &&
            (end = leave_stub(walk, KPROF_RETURN_IN_NEXT_FRAME ? next : record + 2 * WORD)))
            return end;
        if (!rises)
            return KPROF_CUT_BAD_FRAME;
        if (may_add_plain_frames(walk, next))
            next = add_plain_frames(walk, next);
    }
    return WALK_AT_BOTTOM;
}

#if KPROF_UNWIND_BYTES
/* The table is the kernel's own. In a module, the walk goes on by frame pointers. */
static KPROF_UNTRACED unsigned follow_table(struct kprof_walk *walk)
{
    struct kprof_registers *at = &walk->at;
    kprof_u32 offset;
    const kprof_u32 *entry = kprof_unwind_entry(at->pc, &offset);
    unsigned end, image;

    for (int is_first = 1; (end = kprof_unwind_step(at, *entry, is_first)) == KPROF_STEP_TAKEN;
         is_first = 0) {
        at->pc = KPROF_ARCH_RETURN_ADDRESS(at, at->pc);
        if ((image = kprof_locate(walk->arena, at->pc - 1, &offset)) == KPROF_NO_IMAGE)
            return KPROF_CUT_RULE_BAD_RETURN;
        entry = kprof_unwind_entry(at->pc - 1, &offset);
        if (image == 0 && kprof_is_made_up(entry, offset))
            return WALK_AT_BOTTOM;
        if (!add_frame(walk, image == 0 ? KPROF_FRAME_UNWOUND : KPROF_FRAME_RETURN, at->pc - 1))
            return KPROF_CUT_TOO_DEEP;
        if (image != 0)
            return follow_frames(walk, first_whole_frame(walk), 0);
        if (is_in_stub(walk, at->pc - 1) && (end = leave_stub(walk, at->sp)))
            return end;
    }
    return end;
}
#endif

#define STACKED_HINTS \
    (KPROF_RETURN_IN_NEXT_FRAME ? 2 : KPROF_LINK_REGISTERS ? 0 : KPROF_FRAME_HINTS)

/* The end of the walk so far, while it is in registers. */
struct tip {
    kprof_size count;
    kprof_u32 hash;
};

KPROF_INLINE void add_plain_hint(struct kprof_walk *walk, struct tip *tip, unsigned index,
                                 uintfptr_t word)
{
    uintfptr_t offset = KPROF_ARCH_RETURN_ADDRESS(&walk->at, word) - walk->plain.first_return;

    if (offset < walk->plain.text_bytes) {
        tip->hash = hash_with(tip->hash, offset);
        put_frame(walk, tip->count++, KPROF_FRAME_HINT + index, offset);
    }
}

/* add_hints, where every word can be read, there is room, and no module need be searched. */
KPROF_INLINE int add_plain_hints(struct kprof_walk *walk)
{
    const volatile uintfptr_t *top =
        (const volatile uintfptr_t *)(KPROF_RETURN_IN_NEXT_FRAME ? walk->at.fp : walk->at.sp);
    struct tip tip = {walk->count, walk->hash};

    if (tip.count > KPROF_STACK_DEPTH - KPROF_FRAME_HINTS || kprof_image_count(walk->arena) > 1 ||
        (STACKED_HINTS && !kprof_stack_holds(&walk->at, (uintfptr_t)top, STACKED_HINTS)))
        return 0;
    if (KPROF_LINK_REGISTERS > 0)
        add_plain_hint(walk, &tip, 0, walk->at.link[0]);
    if (KPROF_LINK_REGISTERS > 1)
        add_plain_hint(walk, &tip, 1, walk->at.link[1]);
    if (KPROF_RETURN_IN_NEXT_FRAME)
        add_plain_hint(walk, &tip, 2, top[1]);
    if (!KPROF_LINK_REGISTERS) {
        add_plain_hint(walk, &tip, 0, top[0]);
        add_plain_hint(walk, &tip, 1, top[1]);
        add_plain_hint(walk, &tip, 2, top[2]);
        add_plain_hint(walk, &tip, 3, top[3]);
    }
    walk->count = tip.count;
    walk->hash = tip.hash;
    return 1;
}

KPROF_INLINE unsigned follow_callers(struct kprof_walk *walk)
{
    uintfptr_t fp, next;
    kprof_u8 *first;

#if KPROF_UNWIND_BYTES
    kprof_u32 offset;

    if (!walk->at.is_user && kprof_can_unwind() &&
        kprof_locate(walk->arena, walk->at.pc, &offset) == 0)
        return follow_table(walk);
#endif
    if (!TAKES_SHORT_CUTS || walk->at.is_user || !add_plain_hints(walk))
        add_hints(walk);
    fp = first_whole_frame(walk);
    if (!may_add_plain_frames(walk, fp))
        return follow_frames(walk, fp, 0);
    first = &walk->kinds[walk->count];
    next = add_plain_frames(walk, fp);
    /* Where a return address lies in the next frame, the first is only a hint. */
    if (first < &walk->kinds[walk->count] && KPROF_RETURN_IN_NEXT_FRAME)
        *first = KPROF_FRAME_HINT + 3;
    return next ? follow_frames(walk, next, next != fp) : WALK_AT_BOTTOM;
}

/* kprof's own function has a whole frame, so there is no need for hints. */
KPROF_INLINE unsigned leave_own_frame(struct kprof_walk *walk)
{
    uintfptr_t fp = walk->at.fp;

#if KPROF_UNWIND_BYTES
    kprof_u32 offset;

    if (kprof_can_unwind() && kprof_locate(walk->arena, walk->at.pc, &offset) == 0)
        return follow_table(walk);
#endif
    if (may_add_plain_frames(walk, fp))
        fp = add_plain_frames(walk, fp);
    return fp ? follow_frames(walk, fp, 1) : WALK_AT_BOTTOM;
}

static KPROF_UNUSED KPROF_UNTRACED KPROF_NOINLINE unsigned
follow_own_callers(struct kprof_walk *walk, uintfptr_t return_address)
{
    unsigned end = walk->at.stack_end ? leave_own_frame(walk) : KPROF_CUT_NO_BOUNDS;

    if (!walk->count) {
        walk->at.is_user = 0;
        add_frame(walk, KPROF_FRAME_RETURN, return_address - 1);
    }
    return end;
}

KPROF_UNTRACED void kprof_walk_stack(struct kprof_walk *walk, struct kprof_arena *arena,
                                     const struct kprof_tick *tick)
{
    const struct kprof_registers *user = tick->user_registers;
    unsigned kind = tick->state == KPROF_IN_IDLE ? KPROF_FRAME_IDLE_PC : KPROF_FRAME_PC;
    unsigned end = WALK_AT_TRAP;

    walk->arena = arena;
    walk->process = tick->process;
    walk->text_start = (uintfptr_t)kprof_image_at(arena, 0)->text_start;
    walk->plain.text_bytes = KPROF_PEEK(&kprof_image_at(arena, 0)->text_bytes);
    walk->plain.first_return = walk->text_start + 1;
    walk->plain.stubs_offset = kprof_core.stubs_start - walk->text_start;
    walk->plain.stubs_bytes = kprof_core.stubs_bytes;
    walk->user_fp = user ? user->fp : 0;
    kprof_copy_registers(&walk->at, tick->registers);
    walk->at.pc = tick->pc;
    walk->at.is_user = tick->state == KPROF_IN_USER;
    walk->count = walk->kernel_frames = 0;
    walk->hash = 0;
    if (KPROF_WITH_MEASURES && KPROF_UNLIKELY(tick->state == KPROF_IN_CALL)) {
        end = follow_own_callers(walk, tick->user_pc);
        walk->kernel_frames = walk->count;
    }
    while (end == WALK_AT_TRAP) {
        int is_user = walk->at.is_user;

        if (is_user && (!kprof_sees_user(tick->process) || (walk->count && !walk->at.pc) ||
                        (KPROF_WITH_MEASURES && tick->state == KPROF_IN_CALL))) {
            end = WALK_AT_BOTTOM;
            break;
        }
        if (!add_frame(walk, kind, walk->at.pc)) {
            end = KPROF_CUT_TOO_DEEP;
            break;
        }
        end = WALK_AT_BOTTOM;
        if (kprof_core.read_trap_frame || !is_in_stub(walk, walk->at.pc))
            end = follow_callers(walk);
        if (!is_user)
            walk->kernel_frames = walk->count;
        kind = KPROF_FRAME_PC;
        /* A sample in a stub, or early in its handler, ends without having met the trap frame. */
        if (end == WALK_AT_BOTTOM && !walk->at.is_user && user) {
            kprof_copy_registers(&walk->at, user);
            walk->at.is_user = 1;
            end = WALK_AT_TRAP;
        }
    }
    walk->cut = end == WALK_AT_BOTTOM ? 0 : end;
}

#endif
