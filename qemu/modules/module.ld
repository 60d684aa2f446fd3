/* The build defines MODULE_BASE, and takes the kernel's symbols from kernel.elf. */
ENTRY(module)
PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    note PT_NOTE;
}
SECTIONS
{
    . = MODULE_BASE;
    .text : { *(.text .text.*) } :text
    . = ALIGN(4096);
    .note.gnu.build-id : { *(.note.gnu.build-id) } :data :note
    .data : { *(.rodata .rodata.* .data .data.* .sdata .sdata.*) } :data
    .sites ALIGN(8) : {
        module_entry_sites = .;
        KEEP(*(__mcount_loc))
        module_exit_sites = .;
        KEEP(*(__return_loc))
        module_sites_end = .;
    } :data
    .bss : { *(.sbss .bss .bss.* COMMON) } :data
    /DISCARD/ : { *(.eh_frame .note.GNU-stack .note.gnu.property .comment) }
}
