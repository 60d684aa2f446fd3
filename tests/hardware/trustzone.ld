/* The build defines PROFILER_ADDRESS, which is Secure or not. RAM is zero when QEMU starts. */
ENTRY(boot)
SECTIONS
{
    text_start = 0x00200000;
    .non_secure 0x00200000 : { *(.non_secure) }
    has_ticked = 0x00280000;
    non_secure_main_stack = 0x00290000;
    non_secure_process_stack = 0x002a0000;

    .secure 0x10000000 : { *(.secure) }
    secure_main_stack = 0x10090000;
    secure_process_stack = 0x100a0000;
    text_end = 0x10020000;

    .text PROFILER_ADDRESS : { *(.text .text.* .rodata .rodata.*) }
    .data PROFILER_ADDRESS + 0x20000 : { *(.data .data.* .bss .bss.*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
