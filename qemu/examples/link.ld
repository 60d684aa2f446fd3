/* The build defines where code and data go. RAM is zero when QEMU starts. */
ENTRY(boot)
PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}
SECTIONS
{
    . = CODE_ADDRESS;
    .text : {
        text_start = .;
        KEEP(*(.text.boot))
        *(.text .text.* .glink)
        text_end = .;
    } :text
    .rodata : { *(.rodata .rodata.* .srodata .srodata.* .sdata2 .sdata2.* .ARM.exidx*) } :text
    . = DATA_ADDRESS ? DATA_ADDRESS : ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.* .got .got.plt .got2) } :data
    __patchable_function_entries : {
        entry_sites_start = .;
        KEEP(*(__patchable_function_entries))
        entry_sites_end = .;
    } :data
    data_end = .;
    .bss : {
        *(.sbss .sbss.* .bss .bss.* COMMON)
        stack_start = ALIGN(16);
        . = stack_start + 16384;
        stack_end = .;
    } :data
    end = .;
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
