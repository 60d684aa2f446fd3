/* A PC, in the flat segments that multiboot leaves. */
#include "function.inc"
#include "multiboot.inc"

FUNCTION boot
    lgdt gdt_register
    xor %ebp, %ebp
    mov $stack_end, %esp
    call port_main
    mov $0xfe, %al /* a reset, which ends QEMU */
    out %al, $0x64
1:  jmp 1b

FUNCTION board_put
    mov 4(%esp), %eax
    mov $0x3f8, %edx
    out %al, %dx
    ret

FUNCTION board_set_cpu_area
    mov 4(%esp), %eax
    mov %ax, gdt + 10
    shr $16, %eax
    mov %al, gdt + 12
    mov $8, %eax
    mov %eax, %fs
    ret

    .data
gdt:
    .quad 0, 0x00cf93000000ffff
gdt_register:
    .word 15
    .long gdt
