/*
 * Routines without unwind tables, as kernels write them. Each takes a count above 0.
 *
 *     spin        a leaf that touches no stack
 *     crowded     a leaf that saves more registers than a sample has hints
 *     relay       calls `relayed`, and links no frame for that
 *     springboard jumps to spin
 */
void spin(long count);
void crowded(long count);
void relay(long count);
void relayed(long count);
void springboard(long count);

#define ROUTINE(name, code)                                                            \
    ".globl " #name "\n.type " #name ", %function\n" #name ":\n" code "\n.size " #name \
    ", . - " #name "\n"

/* clang-format off */
#if defined __x86_64__
#define SPIN "1: dec %rdi; jnz 1b"
#define RETURN "ret"
#define SAVE_MANY "push %rbx; push %r12; push %r13; push %r14; push %r15"
#define RESTORE_MANY "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx"
#define RELAY "push %rbx; call relayed; pop %rbx"
#define JUMP "jmp"
#elif defined __i386__
#define SPIN "mov $9, %ecx; 1: dec %ecx; jnz 1b"
#define RETURN "ret"
#define SAVE_MANY "push %ebx; push %esi; push %edi; sub $20, %esp"
#define RESTORE_MANY "add $20, %esp; pop %edi; pop %esi; pop %ebx"
#define RELAY "sub $8, %esp; pushl 12(%esp); call relayed; add $12, %esp"
#define JUMP "jmp"
#elif defined __powerpc__
#define SPIN "mtctr 3; 1: bdnz 1b"
#define RETURN "blr"
#define SAVE_MANY "stwu 1, -32(1); stmw 28, 16(1)"
#define RESTORE_MANY "lmw 28, 16(1); addi 1, 1, 32"
#define RELAY "mflr 0; stw 0, 4(1); stwu 1, -16(1); bl relayed; addi 1, 1, 16; lwz 0, 4(1); mtlr 0"
#define JUMP "b"
#elif defined __riscv
#if __riscv_xlen == 64
#define WORD "d"
#else
#define WORD "w"
#endif
#define SPIN "1: addi a0, a0, -1; bnez a0, 1b"
#define RETURN "ret"
#define SAVE_MANY "addi sp, sp, -32; s" WORD " s1, 0(sp); s" WORD " s2, 8(sp)"
#define RESTORE_MANY "l" WORD " s2, 8(sp); l" WORD " s1, 0(sp); addi sp, sp, 32"
#define RELAY "addi sp, sp, -16; s" WORD " ra, 8(sp); call relayed; l" WORD " ra, 8(sp); addi sp, sp, 16"
#define JUMP "tail"
#elif defined __aarch64__
#define SPIN "1: subs x0, x0, #1; b.ne 1b"
#define RETURN "ret"
#define SAVE_MANY "stp x19, x20, [sp, #-32]!; stp x21, x22, [sp, #16]"
#define RESTORE_MANY "ldp x21, x22, [sp, #16]; ldp x19, x20, [sp], #32"
#define RELAY "str x30, [sp, #-16]!; bl relayed; ldr x30, [sp], #16"
#define JUMP "b"
#else
#define SPIN ".syntax unified; 1: subs r0, #1; bne 1b"
#define RETURN "bx lr"
#define SAVE_MANY "push {r4, r5, r6, r7}; sub sp, #24"
#define RESTORE_MANY "add sp, #24; pop {r4, r5, r6, r7}"
#define RELAY "push {r4, lr}; bl relayed; pop {r4, pc}"
#define JUMP "b"
#endif

__asm__(".pushsection .text\n.balign 4\n"
        ROUTINE(spin, SPIN "\n" RETURN)
        ROUTINE(crowded, SAVE_MANY "\n" SPIN "\n" RESTORE_MANY "\n" RETURN)
        ROUTINE(relay, RELAY "\n" RETURN)
        ROUTINE(springboard, JUMP " spin")
        ".popsection");
/* clang-format on */
