/* From 32-bit protected mode to long mode in the higher half. */
#include "../x86/boot.h"

#define CR4_PAE 0x20
#define MSR_EFER 0xc0000080
#define EFER_LONG_MODE 0x100

BOOT_PRELUDE

FUNCTION boot
    lgdt PHYSICAL(boot_gdt_register)
    mov $CR4_PAE | CR4_SSE, %eax
    mov %eax, %cr4
    mov $PHYSICAL(boot_root), %eax
    mov %eax, %cr3
    mov $MSR_EFER, %ecx
    rdmsr
    or $EFER_LONG_MODE, %eax
    wrmsr
    mov $CR0_RUNNING, %eax
    mov %eax, %cr0
    ljmp $SELECTOR_KERNEL_CODE, $PHYSICAL(1f)
    .code64
1:  mov $SELECTOR_KERNEL_DATA, %eax
    mov %eax, %ss
    mov $2f, %rax
    jmp *%rax
2:  mov boot_stack_top(%rip), %rsp
    xor %ebp, %ebp
    call *boot_main(%rip)
    ud2
END boot

/* RAM is mapped at 0 too, in this table alone, for CPUs that are still starting. */
    .data
    .balign PAGE_BYTES
    .globl boot_root
boot_root:
    .quad PHYSICAL(low_gigabytes) + PTE_KERNEL_TABLE
    .fill 510, 8, 0
    .quad PHYSICAL(high_gigabytes) + PTE_KERNEL_TABLE
low_gigabytes:
    .quad PHYSICAL(ram_directory) + PTE_KERNEL_TABLE
    .fill 511, 8, 0
high_gigabytes:
    .fill 510, 8, 0
    .quad PHYSICAL(ram_directory) + PTE_KERNEL_TABLE
    .quad PHYSICAL(top_directory) + PTE_KERNEL_TABLE
ram_directory:
    LARGE_PAGES 0, DISK_END/LARGE_PAGE_BYTES, PTE_KERNEL_LARGE
    .balign PAGE_BYTES, 0
top_directory:
    LARGE_PAGES MODULE_MEMORY, 2, PTE_KERNEL_LARGE
    .org top_directory + (DEVICE_MEMORY - 0xc0000000) / LARGE_PAGE_BYTES * 8
    LARGE_PAGES DEVICE_MEMORY, 2, PTE_DEVICE_LARGE
    .balign PAGE_BYTES, 0
