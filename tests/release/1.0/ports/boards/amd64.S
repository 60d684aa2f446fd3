/* A PC in long mode, with the first 4 MiB at their own addresses. */
#include "function.inc"
#include "multiboot.inc"

FUNCTION boot
    lgdt gdt_register
    mov $0x20, %eax /* PAE */
    mov %eax, %cr4
    mov $page_tables, %eax
    mov %eax, %cr3
    mov $0xc0000080, %ecx /* EFER */
    rdmsr
    or $0x100, %eax
    wrmsr
    mov $0x80000011, %eax
    mov %eax, %cr0
    ljmp $8, $1f
    .code64
1:  xor %ebp, %ebp
    mov $stack_end, %esp
    mov $0xc0000100, %ecx /* the base of fs, for value profiles */
    mov $thread_pointer, %eax
    xor %edx, %edx
    wrmsr
    call port_main
    mov $0xfe, %al /* a reset, which ends QEMU */
    out %al, $0x64
2:  jmp 2b

FUNCTION board_put
    mov %edi, %eax
    mov $0x3f8, %edx
    out %al, %dx
    ret

FUNCTION board_set_cpu_area
    mov $0xc0000101, %ecx /* the base of gs */
    mov %edi, %eax
    xor %edx, %edx
    wrmsr
    ret

    .data
    .balign 4096
page_tables:
    .quad page_tables + 0x1000 + 3
    .balign 4096
    .quad page_tables + 0x2000 + 3
    .balign 4096
    .quad 0x83, 0x200083
    .balign 4096
    .skip 64
thread_pointer:
    .quad thread_pointer
gdt:
    .quad 0, 0x00af9b000000ffff
gdt_register:
    .word 15
    .long gdt
