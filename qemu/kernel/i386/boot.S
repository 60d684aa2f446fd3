/* From protected mode without paging to the higher half. */
#include "../x86/boot.h"

#define CR4_LARGE_PAGES 0x10
#define DIRECTORY_ENTRY(address) boot_root + (address) / LARGE_PAGE_BYTES * 4

BOOT_PRELUDE

FUNCTION boot
    lgdt PHYSICAL(boot_gdt_register)
    mov $SELECTOR_KERNEL_DATA, %eax
    mov %eax, %ds
    mov %eax, %es
    mov %eax, %ss
    mov $CR4_LARGE_PAGES | CR4_SSE, %eax
    mov %eax, %cr4
    mov $PHYSICAL(boot_root), %eax
    mov %eax, %cr3
    mov $CR0_RUNNING, %eax
    mov %eax, %cr0
    ljmp $SELECTOR_KERNEL_CODE, $1f
1:  mov boot_stack_top, %esp
    xor %ebp, %ebp
    call *boot_main
    ud2
END boot

/* The kernel is mapped at 0 too, in this table alone, for CPUs that are still starting. */
    .data
    .balign PAGE_BYTES
    .globl boot_root
boot_root:
    LARGE_PAGES 0, 1, PTE_KERNEL_LARGE
    .org DIRECTORY_ENTRY(KERNEL_BASE)
    LARGE_PAGES 0, DISK_END/LARGE_PAGE_BYTES, PTE_KERNEL_LARGE
    .org DIRECTORY_ENTRY(MODULE_BASE)
    LARGE_PAGES MODULE_MEMORY, 1, PTE_KERNEL_LARGE
    .org DIRECTORY_ENTRY(DEVICE_MEMORY)
    LARGE_PAGES DEVICE_MEMORY, 1, PTE_DEVICE_LARGE
    .balign PAGE_BYTES, 0
