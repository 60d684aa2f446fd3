/* The build defines where code and data go. RAM is zero when QEMU starts. */
ENTRY(boot)
PHDRS
{
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}
SECTIONS
{
    . = CODE_ADDRESS;
    .text : {
        text_start = .;
        KEEP(*(.text.boot))
        work_start = .; *(.text.work) work_end = .;
        *(EXCLUDE_FILE(late.o) .text EXCLUDE_FILE(late.o) .text.* .glink)
        early_text_end = .;
        *(.text .text.*)
        text_end = .;
    } :text
    .note.gnu.build-id : { *(.note.gnu.build-id) } :text
    .rodata : {
        *(.rodata .rodata.* .srodata .srodata.* .sdata2 .sdata2.* .ARM.exidx*)
        . = ALIGN(8);
        entry_sites = .; KEEP(*(__mcount_loc)) entry_sites_end = .;
        exit_sites = .; KEEP(*(__return_loc)) exit_sites_end = .;
        gcov_info = .; KEEP(*(.gcov_info)) gcov_info_end = .;
    } :text
    . = DATA_ADDRESS ? DATA_ADDRESS : ALIGN(4096);
    .data : { data_start = .; *(.data .data.* .sdata .sdata.* .got .got.plt .got2) } :data
    .tbss : { *(.tbss .tbss.*) } :data :tls
    data_end = .;
    .bss : {
        gcov_counters = .; *(.bss.__gcov[0-9].*) gcov_counters_end = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        stack_start = ALIGN(16);
        . = stack_start + 16384;
        stack_end = .;
    } :data
    end = .;
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
