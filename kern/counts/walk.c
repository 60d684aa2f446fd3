/*
 * Follows the unwind table if there is one, and else frame pointers. Every read is checked first,
 * and there is a greatest depth, so it always ends.
 */
#include "../arena/images.h"
#include "../arena/markers.h"
#include "../process/process.h"
#include "stacks.h"
#include "unwind.h"

#if KPROF_WITH_STACKS && !KPROF_SMALL_STACKS

#define WORD sizeof(uintfptr_t)

struct walker {
    struct kprof_walk *walk;
    struct kprof_arena *arena;
    struct kprof_process *process;
    struct kprof_registers at;
    uintfptr_t user_fp;
};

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

static KPROF_UNTRACED int read_word(const struct walker *walker, uintfptr_t address,
                                    uintfptr_t *word)
{
    if (!walker->at.is_user)
        return kprof_read_stack(&walker->at, address, word);
    return address % WORD == 0 && kprof_core.peek_user &&
           may_be_user_word(walker->arena, address) && kprof_core.peek_user(address, word) == 0;
}

static KPROF_UNTRACED int is_return_address(const struct walker *walker, uintfptr_t address)
{
    struct kprof_map_hit hit;
    kprof_u32 offset;

    if (walker->at.is_user)
        return kprof_find_map(walker->process, address - 1, &hit);
    return kprof_locate(walker->arena, address - 1, &offset) != KPROF_NO_IMAGE;
}

static KPROF_UNTRACED int add_frame(struct walker *walker, unsigned kind, uintfptr_t address)
{
    struct kprof_walk *walk = walker->walk;

    if (walk->count == KPROF_STACK_DEPTH)
        return 0;
    walk->kinds[walk->count] = (kprof_u8)(kind | (walker->at.is_user ? KPROF_FRAME_USER : 0));
    walk->addresses[walk->count++] = address;
    return 1;
}

/* Return addresses are kept less one, which puts them inside their call. */
static KPROF_UNTRACED void add_hint(struct walker *walker, unsigned index, uintfptr_t address)
{
    address = KPROF_ARCH_RETURN_ADDRESS(&walker->at, address);
    if (is_return_address(walker, address))
        add_frame(walker, KPROF_FRAME_HINT + index, address - 1);
}

KPROF_INLINE void add_hint_from(struct walker *walker, unsigned index, uintfptr_t where)
{
    uintfptr_t address;

    if (read_word(walker, where, &address))
        add_hint(walker, index, address);
}

static KPROF_UNTRACED void add_hints(struct walker *walker)
{
    if (KPROF_LINK_REGISTERS > 0)
        add_hint(walker, 0, walker->at.link[0]);
    if (KPROF_LINK_REGISTERS > 1)
        add_hint(walker, 1, walker->at.link[1]);
    if (KPROF_RETURN_IN_NEXT_FRAME)
        add_hint_from(walker, 2, walker->at.fp + WORD);
    for (unsigned index = 0; !KPROF_LINK_REGISTERS && index < KPROF_FRAME_HINTS; index++)
        add_hint_from(walker, index, walker->at.sp + index * WORD);
}

KPROF_INLINE int is_in_stub(const struct walker *walker, uintfptr_t pc)
{
    return !walker->at.is_user && kprof_stub_origin(walker->arena, pc) != KPROF_FROM_SITE;
}

KPROF_INLINE int is_bottom(const struct walker *walker, uintfptr_t fp)
{
    return fp == 0 || (!walker->at.is_user && fp == walker->user_fp);
}

/* A leaf's record has only the next frame pointer, which no return address can be mistaken for. */
KPROF_INLINE uintfptr_t first_whole_frame(const struct walker *walker)
{
    uintfptr_t fp = walker->at.fp, word;

    return KPROF_LEAF_SAVES_NO_RETURN && read_word(walker, fp - WORD, &word) && word > fp &&
                   !is_return_address(walker, word)
               ? word
               : fp;
}

/* The frames beyond a stub would skip the function that was interrupted. Returns 0 to go on. */
KPROF_INLINE unsigned leave_stub(struct walker *walker, uintfptr_t stub_sp)
{
    if (!kprof_core.read_trap_frame)
        return WALK_AT_BOTTOM;
    return kprof_core.read_trap_frame(stub_sp, &walker->at) == 0 ? WALK_AT_TRAP : 0;
}

static KPROF_UNTRACED unsigned follow_frames(struct walker *walker)
{
    uintfptr_t fp = first_whole_frame(walker), next = 0, address;

    for (unsigned depth = 0; !is_bottom(walker, fp); depth++, fp = next) {
        uintfptr_t record = fp + (uintfptr_t)KPROF_FRAME_RECORD * WORD;
        unsigned count = walker->walk->count, end;
        int rises;

        if (!read_word(walker, record, &next))
            return KPROF_CUT_BAD_FRAME;
        rises = next > fp || is_bottom(walker, next);
        if (KPROF_RETURN_IN_NEXT_FRAME && (is_bottom(walker, next) || !rises))
            return rises ? WALK_AT_BOTTOM : KPROF_CUT_BAD_FRAME;
        if (!read_word(walker, (KPROF_RETURN_IN_NEXT_FRAME ? next : record) + WORD, &address))
            return KPROF_CUT_BAD_FRAME;
        address = KPROF_ARCH_RETURN_ADDRESS(&walker->at, address);

        if (KPROF_RETURN_IN_NEXT_FRAME && depth == 0)
            add_hint(walker, 3, address);
        else if (address == 0)
            return WALK_AT_BOTTOM;
        else if (!walker->at.is_user && !is_return_address(walker, address))
            return depth > 0 && next == 0 ? WALK_AT_BOTTOM /* a CPU's start-up code */
                                          : KPROF_CUT_BAD_RETURN;
        else if (!add_frame(walker, KPROF_FRAME_RETURN, address - 1))
            return KPROF_CUT_TOO_DEEP;

        /* A hint may be a stub's stale word. If it is not, the host ends the stack there. */
        if (walker->walk->count > count && is_in_stub(walker, address - 1) &&
            (!KPROF_RETURN_IN_NEXT_FRAME || depth > 0 || kprof_core.read_trap_frame) &&
            (end = leave_stub(walker, KPROF_RETURN_IN_NEXT_FRAME ? next : record + 2 * WORD)))
            return end;
        if (!rises)
            return KPROF_CUT_BAD_FRAME;
    }
    return WALK_AT_BOTTOM;
}

#if KPROF_UNWIND_BYTES
/* The table is the kernel's own. In a module, the walk goes on by frame pointers. */
static KPROF_UNTRACED unsigned follow_table(struct walker *walker)
{
    struct kprof_registers *at = &walker->at;
    kprof_u32 offset;
    const kprof_u32 *entry = kprof_unwind_entry(at->pc, &offset);
    unsigned end, image;

    for (int is_first = 1; (end = kprof_unwind_step(at, *entry, is_first)) == KPROF_STEP_TAKEN;
         is_first = 0) {
        at->pc = KPROF_ARCH_RETURN_ADDRESS(at, at->pc);
        if ((image = kprof_locate(walker->arena, at->pc - 1, &offset)) == KPROF_NO_IMAGE)
            return KPROF_CUT_RULE_BAD_RETURN;
        entry = kprof_unwind_entry(at->pc - 1, &offset);
        if (image == 0 && kprof_is_made_up(entry, offset))
            return WALK_AT_BOTTOM;
        if (!add_frame(walker, image == 0 ? KPROF_FRAME_UNWOUND : KPROF_FRAME_RETURN, at->pc - 1))
            return KPROF_CUT_TOO_DEEP;
        if (image != 0)
            return follow_frames(walker);
        if (is_in_stub(walker, at->pc - 1) && (end = leave_stub(walker, at->sp)))
            return end;
    }
    return end;
}
#endif

KPROF_INLINE unsigned follow_callers(struct walker *walker)
{
#if KPROF_UNWIND_BYTES
    kprof_u32 offset;

    if (!walker->at.is_user && kprof_can_unwind() &&
        kprof_locate(walker->arena, walker->at.pc, &offset) == 0)
        return follow_table(walker);
#endif
    add_hints(walker);
    return follow_frames(walker);
}

KPROF_UNTRACED void kprof_walk_stack(struct kprof_walk *walk, struct kprof_arena *arena,
                                     const struct kprof_tick *tick)
{
    const struct kprof_registers *user = tick->user_registers;
    unsigned kind = tick->state == KPROF_IN_IDLE ? KPROF_FRAME_IDLE_PC : KPROF_FRAME_PC;
    struct walker walker;
    unsigned end;

    walker.walk = walk;
    walker.arena = arena;
    walker.process = tick->process;
    walker.user_fp = user ? user->fp : 0;
    kprof_copy_registers(&walker.at, tick->registers);
    walker.at.pc = tick->pc;
    walker.at.is_user = tick->state == KPROF_IN_USER;
    walk->count = 0;
    do {
        if (walker.at.is_user &&
            (!kprof_sees_user(tick->process) || (walk->count && !walker.at.pc))) {
            end = WALK_AT_BOTTOM;
            break;
        }
        if (!add_frame(&walker, kind, walker.at.pc)) {
            end = KPROF_CUT_TOO_DEEP;
            break;
        }
        end = WALK_AT_BOTTOM;
        if (kprof_core.read_trap_frame || !is_in_stub(&walker, walker.at.pc))
            end = follow_callers(&walker);
        kind = KPROF_FRAME_PC;
        /* A sample in a stub, or early in its handler, ends without having met the trap frame. */
        if (end == WALK_AT_BOTTOM && !walker.at.is_user && user) {
            kprof_copy_registers(&walker.at, user);
            walker.at.is_user = 1;
            end = WALK_AT_TRAP;
        }
    } while (end == WALK_AT_TRAP);
    walk->cut = end == WALK_AT_BOTTOM ? 0 : end;
}

#endif
