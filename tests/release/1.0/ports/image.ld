/* image.c's two functions, at the offsets that fullest.h states. */
SECTIONS
{
    . = CODE_ADDRESS;
    .text : { *(.text.*_outer) . = 512; *(.text.*_inner) . = 1024; }
    .note.gnu.build-id : { *(.note.gnu.build-id) }
    /DISCARD/ : { *(.eh_frame .note.* .comment __mcount_loc __return_loc .ARM.exidx*) }
}
