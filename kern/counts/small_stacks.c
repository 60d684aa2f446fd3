/*
 * Stacks for a microcontroller: in a few KiB of RAM, and with little of the handler's stack.
 *
 * The thread is the root of the tree, and a frame holds its own count. In a small tree a frame is
 * only its function, so one node serves as a caller and as the sampled code. A call's address is
 * kept only where a tail call may lie between it and the callee, which the host then looks for.
 */
#include "../arena/images.h"
#include "../arena/markers.h"
#include "counts.h"
#include "stacks.h"
#include "tree.h"
#include "unwind.h"

#if KPROF_WITH_STACKS && KPROF_SMALL_STACKS

/* A tree of this size has room for every PC and call site. */
#define EXACT_STACK_SLOTS 8192

/* The index of a full tree is four fifths full, so searches are long now and then. */
#define SMALL_NODE_PROBES 256

/*
 * A walk finds the innermost frame first, but the tree needs the outermost first. To save stack,
 * only a *window* of the last frames found is kept. A deeper stack is walked again for the rest.
 */
#ifdef KPROF_ARCH_WINDOW_FRAMES
#define WINDOW_FRAMES KPROF_ARCH_WINDOW_FRAMES
#else
#define WINDOW_FRAMES 12
#endif

/* A frame in the window is its kind's index in the top two bits, and an offset in the kernel. */
#define FRAME_KINDS                                                           \
    (KPROF_FRAME_PC | KPROF_FRAME_UNWOUND << 8 | KPROF_FRAME_FUNCTION << 16 | \
     KPROF_FRAME_MARKER << 24)
#define AT_PC 0u
#define AT_CALL 0x40000000u
#define IN_FUNCTION 0x80000000u
#define AT_MARKER 0xc0000000u

struct window {
    kprof_u32 frames[WINDOW_FRAMES]; /* a ring of the last that were found */
    kprof_u8 next, depth, limit;
    kprof_u8 exception; /* whose handler the outermost frame is in, or 0; at most 255 */
};
KPROF_STATIC_ASSERT(depth_fits, KPROF_STACK_DEPTH < 255);

/* Two recorders may add equal nodes, and one may hide the other. The host sums them. */
static KPROF_UNTRACED KPROF_NOINLINE kprof_u32 claim_small_node(struct kprof_arena *arena,
                                                                struct kprof_tree *tree,
                                                                kprof_u32 link, uintfptr_t value)
{
    kprof_u32 entries = kprof_tree_entries(arena);
    kprof_u32 place = (kprof_node_hash(link, value) >> 16) * entries >> 16;

    for (unsigned step = 0; step < SMALL_NODE_PROBES; step++) {
        kprof_tree_entry *entry = &kprof_tree_index(arena, tree)[place];
        kprof_u32 found = KPROF_ACQUIRE(entry);

        if (!found) {
            if ((found = kprof_add_node(arena, tree, link, value)))
                KPROF_PUBLISH(entry, (kprof_tree_entry)found);
            return found;
        }
        if (tree->nodes[found - 1].link == link && tree->nodes[found - 1].value == value)
            return found;
        place = place + 1 < entries ? place + 1 : 0;
    }
    return 0;
}

KPROF_INLINE void add_to_window(struct window *window, kprof_u32 frame)
{
    window->frames[window->next] = frame;
    window->next = window->next == WINDOW_FRAMES - 1 ? 0 : window->next + 1;
    window->depth++;
}

KPROF_INLINE kprof_u32 take_from_window(struct window *window)
{
    window->next = window->next ? window->next - 1 : WINDOW_FRAMES - 1;
    window->depth--;
    return window->frames[window->next];
}

/* Adds the frames of one stack: from an interrupted PC to a handler's return, or to the end. */
KPROF_INLINE unsigned add_small_frames(struct kprof_arena *arena, struct window *window,
                                       struct kprof_registers *at, kprof_u32 kind)
{
    const struct kprof_image_slot *kernel = kprof_image_at(arena, 0);
    uintfptr_t first_sp = at->sp;
    kprof_u32 callee = 0; /* the entry that begins the last frame's function */

    for (;; kind = AT_CALL) {
        uintfptr_t offset = at->pc - (uintfptr_t)kernel->text_start, last_sp = at->sp;
        kprof_u32 in_block, frame = kind | (kprof_u32)offset, rule;
        const kprof_u32 *entry;
        unsigned end;
        int is_needed; /* the address itself, and not only its function */

        if (offset >= kernel->text_bytes || offset >= AT_CALL)
            return KPROF_CUT_RULE_BAD_RETURN;
        if (window->depth == window->limit)
            return KPROF_CUT_TOO_DEEP;
        if (kind == AT_PC && !kprof_can_unwind()) {
            add_to_window(window, frame);
            return KPROF_CUT_EMPTY_TABLE;
        }
        entry = kprof_unwind_entry(at->pc, &in_block);
        rule = *entry;
        is_needed = rule & KPROF_ENTRY_LEADS_ON && callee & KPROF_ENTRY_JUMPED_TO;
        if (kind == AT_CALL && kprof_ends_function(entry, in_block)) {
            if (kprof_is_made_up(entry, in_block))
                return KPROF_STEP_AT_BOTTOM;
            is_needed = 1; /* for the host to judge whether a call left it */
        }
        if (arena->stack_slots < EXACT_STACK_SLOTS) {
            while (!(*entry & KPROF_ENTRY_BEGINS))
                entry--;
            in_block -= *entry >> KPROF_ENTRY_SHIFT;
            if (!is_needed && *entry & KPROF_ENTRY_RULE && in_block <= offset)
                frame = IN_FUNCTION | ((kprof_u32)offset - in_block);
            callee = *entry;
        }
        add_to_window(window, frame);
        if (!KPROF_HAS_PLAIN_HANDLERS && kprof_stub_origin(arena, at->pc))
            return KPROF_STEP_AT_BOTTOM;
        end = kprof_unwind_step(at, rule, kind == AT_PC);
        /*
         * The hook for -pg pops a word for its caller. If it has done so, and that was the caller's
         * whole frame, then the interrupt has overwritten the return address there, and lr has it.
         */
        if (KPROF_HAS_PLAIN_HANDLERS && KPROF_WITH_MCOUNT && at->sp == first_sp &&
            last_sp < first_sp) {
            at->pc = at->link[0];
            end = KPROF_STEP_TAKEN;
        }
        if (end != KPROF_STEP_TAKEN || KPROF_IS_EXCEPTION_RETURN(at->pc))
            return end;
        at->pc = KPROF_ARCH_RETURN_ADDRESS(at, at->pc) - 1;
    }
}

/* An interrupt's handler ends its stack. That of a system call goes on in the code that made it. */
KPROF_INLINE unsigned leave_handler(KPROF_UNUSED struct window *window,
                                    KPROF_UNUSED struct kprof_registers *at)
{
#if KPROF_HAS_PLAIN_HANDLERS
    uintfptr_t frame = kprof_system_call_frame(window->exception, at), last;

    if (!frame)
        return KPROF_STEP_AT_BOTTOM;
    if (window->depth == window->limit)
        return KPROF_CUT_TOO_DEEP;
    if (frame != at->sp) {
        at->stack_start = frame;
        at->stack_end = kprof_core.stack_end ? kprof_core.stack_end(frame) : 0;
    }
    if (frame < at->stack_start || !kprof_read_stack(at, frame + KPROF_LAST_STACKED, &last))
        return KPROF_CUT_RULE_BAD_FRAME;
    window->exception = (kprof_u8)kprof_load_exception(at, (const uintfptr_t *)frame, at->pc);
    add_to_window(window, AT_MARKER | KPROF_FROM_TRAP);
#endif
    return KPROF_STEP_TAKEN;
}

KPROF_INLINE int is_a_call(const struct kprof_interrupted *from)
{
    return KPROF_WITH_MEASURES && !from->return_bits && from->tick->state == KPROF_IN_CALL;
}

KPROF_INLINE unsigned load_interrupted(struct kprof_registers *at,
                                       const struct kprof_interrupted *from)
{
#if KPROF_HAS_PLAIN_HANDLERS
    if (from->return_bits) {
        at->fp = from->fp;
        at->stack_start = (uintfptr_t)from->frame;
        at->stack_end = from->stack_end;
        return kprof_load_exception(at, from->frame, from->return_bits);
    }
#endif
    kprof_copy_registers(at, from->tick->registers);
    at->pc = from->tick->pc;
    if (KPROF_HAS_PLAIN_HANDLERS)
        at->link[1] = 0; /* there it would be taken for the address of an exception's frame */
    return is_a_call(from) ? KPROF_CURRENT_EXCEPTION() : 0;
}

/* Finds the innermost frames, up to the window's limit. Returns what ended the walk. */
static KPROF_UNTRACED KPROF_NOINLINE unsigned walk_into_window(struct kprof_arena *arena,
                                                               struct window *window,
                                                               const struct kprof_interrupted *from)
{
    struct kprof_registers at;
    unsigned end;

    window->exception = (kprof_u8)load_interrupted(&at, from);
    window->depth = window->next = 0;
    while ((end = add_small_frames(arena, window, &at,
                                   !window->depth && is_a_call(from) ? AT_CALL : AT_PC)) ==
               KPROF_STEP_TAKEN &&
           (end = leave_handler(window, &at)) == KPROF_STEP_TAKEN)
        continue;
    return end == KPROF_CUT_RULE_BAD_FRAME && !at.stack_end ? KPROF_CUT_NO_BOUNDS : end;
}

KPROF_INLINE kprof_u32 claim_small_frame(struct kprof_arena *arena, struct kprof_tree *tree,
                                         kprof_u32 parent, kprof_u32 frame)
{
    return claim_small_node(arena, tree,
                            KPROF_LINK(parent, FRAME_KINDS >> (frame >> 30 << 3) & 0xff,
                                       frame >= AT_MARKER ? KPROF_STACK_IMAGES_MAX : 0),
                            frame & ~AT_MARKER);
}

/* The thread, and the marks that stand above the outermost frame. */
KPROF_INLINE kprof_u32 claim_roots(struct kprof_arena *arena, struct kprof_tree *tree,
                                   kprof_u32 thread, unsigned exception, unsigned end)
{
    kprof_u32 node = claim_small_node(
        arena, tree, KPROF_LINK(KPROF_PROCESS_NONE, KPROF_FRAME_THREAD, KPROF_STACK_IMAGES_MAX),
        thread);

    if (node && KPROF_HAS_PLAIN_HANDLERS && exception)
        node = claim_small_frame(
            arena, tree, node,
            AT_MARKER | (KPROF_IS_INTERRUPT(exception) ? KPROF_FROM_INTERRUPT : KPROF_FROM_TRAP));
    if (node && end != KPROF_STEP_AT_BOTTOM)
        node = claim_small_node(arena, tree,
                                KPROF_LINK(node, KPROF_FRAME_CUT, KPROF_STACK_IMAGES_MAX), end);
    return node;
}

KPROF_UNTRACED kprof_u32 kprof_count_small_stack(struct kprof_arena *arena,
                                                 const struct kprof_interrupted *from,
                                                 kprof_u32 ticks)
{
    struct kprof_tree *tree = kprof_item(arena, &arena->stacks, KPROF_WITH_CPUS ? from->cpu : 0);
    struct window window;
    kprof_u32 node = 0;

    window.limit = KPROF_STACK_DEPTH;
    do {
        unsigned end = walk_into_window(arena, &window, from);

        /* Code outside the kernel's own is counted by its address, as it is without stacks. */
        if (!window.depth)
            return 0;
        if (!node)
            node = claim_roots(arena, tree, from->thread, window.exception, end);
        window.limit = (kprof_u8)(window.depth > WINDOW_FRAMES ? window.depth - WINDOW_FRAMES : 0);
        while (node && window.depth > window.limit)
            node = claim_small_frame(arena, tree, node, take_from_window(&window));
    } while (node && window.limit);
    kprof_count_add_wide(node ? &tree->nodes[node - 1].ticks
                              : &kprof_cpu_at(arena, from->cpu)->stacks_dropped,
                         ticks);
    return node;
}

#if KPROF_WITH_MEASURES
/*
 * Steps from kprof's own function to its caller. If that fails, the walk that follows is cut short
 * at once.
 */
KPROF_INLINE void step_to_caller(struct kprof_tick *tick, struct kprof_registers *at)
{
    kprof_u32 in_block;

    if (!kprof_can_unwind())
        tick->state = KPROF_IN_KERNEL;
    else if (kprof_unwind_step(at, *kprof_unwind_entry(tick->pc, &in_block), 1) != KPROF_STEP_TAKEN)
        at->stack_end = 0;
    tick->pc = tick->user_pc - 1;
}

KPROF_UNTRACED kprof_u32 kprof_enter_stack(struct kprof_arena *arena, unsigned cpu,
                                           const struct kprof_tick *tick)
{
    struct kprof_interrupted from;
    struct kprof_registers at;
    struct kprof_tick caller;

    from.tick = tick;
    from.return_bits = 0;
    from.cpu = cpu;
    from.thread = tick->thread;
    if (tick->state == KPROF_IN_CALL) {
        kprof_copy_registers(&at, tick->registers);
        caller.pc = tick->pc;
        caller.user_pc = tick->user_pc;
        caller.state = KPROF_IN_CALL;
        caller.registers = &at;
        step_to_caller(&caller, &at);
        from.tick = &caller;
    }
    return kprof_count_small_stack(arena, &from, 0);
}
#endif

#endif
