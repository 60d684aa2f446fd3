/* Follows frame pointers. Every read is checked first, and frames must rise, so it always ends. */
#include "../arena/images.h"
#include "../arena/markers.h"
#include "../process/process.h"
#include "stacks.h"

#if KPROF_WITH_STACKS

#define WORD sizeof(uintfptr_t)

struct walker {
    struct kprof_walk *walk;
    struct kprof_arena *arena;
    struct kprof_process *process;
    struct kprof_registers at;
    uintfptr_t user_fp;
};

enum walk_end {
    WALK_AT_BOTTOM,
    WALK_AT_TRAP, /* `at` now holds what the trap interrupted */
    WALK_CUT
};

KPROF_INLINE int is_word_within(uintfptr_t address, uintfptr_t start, uintfptr_t end)
{
    return address >= start && address < end && end - address >= WORD;
}

/* A process chooses its own frame pointer. Without a user range, peek_user has to be the judge. */
KPROF_INLINE int may_be_user_word(const struct kprof_arena *arena, uintfptr_t address)
{
    return !arena->user_end ||
           is_word_within(address, (uintfptr_t)arena->user_start, (uintfptr_t)arena->user_end);
}

static KPROF_UNTRACED int read_word(const struct walker *walker, uintfptr_t address,
                                    uintfptr_t *word)
{
    const struct kprof_registers *at = &walker->at;

    if (address % WORD != 0)
        return 0;
    if (at->is_user)
        return kprof_core.peek_user && may_be_user_word(walker->arena, address) &&
               kprof_core.peek_user(address, word) == 0;
    if (!is_word_within(address, at->stack_start, at->stack_end))
        return 0;
    *word = *(const volatile uintfptr_t *)address;
    return 1;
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

static KPROF_UNTRACED enum walk_end follow_frames(struct walker *walker)
{
    uintfptr_t fp = first_whole_frame(walker), next = 0, address;

    for (unsigned depth = 0; !is_bottom(walker, fp); depth++, fp = next) {
        uintfptr_t record = fp + (uintfptr_t)KPROF_FRAME_RECORD * WORD;
        unsigned count = walker->walk->count;
        int rises;

        if (!read_word(walker, record, &next))
            return WALK_CUT;
        rises = next > fp || is_bottom(walker, next);
        if (KPROF_RETURN_IN_NEXT_FRAME && (is_bottom(walker, next) || !rises))
            return rises ? WALK_AT_BOTTOM : WALK_CUT;
        if (!read_word(walker, (KPROF_RETURN_IN_NEXT_FRAME ? next : record) + WORD, &address))
            return WALK_CUT;

        if (KPROF_RETURN_IN_NEXT_FRAME && depth == 0)
            add_hint(walker, 3, address);
        else if (address == 0)
            return WALK_AT_BOTTOM;
        else if (!walker->at.is_user && !is_return_address(walker, address))
            return depth > 0 && next == 0 ? WALK_AT_BOTTOM : WALK_CUT; /* a CPU's start-up code */
        else if (!add_frame(walker, KPROF_FRAME_RETURN, address - 1))
            return WALK_CUT;

        if (walker->walk->count > count && is_in_stub(walker, address - 1)) {
            uintfptr_t stub_sp = KPROF_RETURN_IN_NEXT_FRAME ? next : record + 2 * WORD;

            /* The frames beyond would skip the function that was interrupted. */
            if (!kprof_core.read_trap_frame)
                return WALK_AT_BOTTOM;
            if (kprof_core.read_trap_frame(stub_sp, &walker->at) == 0)
                return WALK_AT_TRAP;
        }
        if (!rises)
            return WALK_CUT;
    }
    return WALK_AT_BOTTOM;
}

KPROF_INLINE void load_registers(struct kprof_registers *to, const struct kprof_registers *from)
{
    to->pc = from->pc;
    to->sp = from->sp;
    to->fp = from->fp;
    to->link[0] = from->link[0];
    to->link[1] = from->link[1];
    to->stack_start = from->stack_start;
    to->stack_end = from->stack_end;
}

KPROF_UNTRACED void kprof_walk_stack(struct kprof_walk *walk, struct kprof_arena *arena,
                                     const struct kprof_tick *tick)
{
    const struct kprof_registers *user = tick->user_registers;
    unsigned kind = tick->state == KPROF_IN_IDLE ? KPROF_FRAME_IDLE_PC : KPROF_FRAME_PC;
    struct walker walker;
    enum walk_end end;

    walker.walk = walk;
    walker.arena = arena;
    walker.process = tick->process;
    walker.user_fp = user ? user->fp : 0;
    load_registers(&walker.at, tick->registers);
    walker.at.pc = tick->pc;
    walker.at.is_user = tick->state == KPROF_IN_USER;
    walk->count = 0;
    do {
        if (walker.at.is_user && !kprof_sees_user(tick->process)) {
            end = WALK_AT_BOTTOM;
            break;
        }
        if (!add_frame(&walker, kind, walker.at.pc)) {
            end = WALK_CUT;
            break;
        }
        end = WALK_AT_BOTTOM;
        if (kprof_core.read_trap_frame || !is_in_stub(&walker, walker.at.pc)) {
            add_hints(&walker);
            end = follow_frames(&walker);
        }
        kind = KPROF_FRAME_PC;
        /* A sample in a stub, or early in its handler, ends without having met the trap frame. */
        if (end == WALK_AT_BOTTOM && !walker.at.is_user && user) {
            load_registers(&walker.at, user);
            walker.at.is_user = 1;
            end = WALK_AT_TRAP;
        }
    } while (end == WALK_AT_TRAP);
    walk->is_cut = end == WALK_CUT;
}

#endif
