/* With addresses, so that QEMU loads a 64-bit ELF file too. */
    .section .text.boot, "ax"
    .code32
header:
    .long 0x1badb002, 0x10000, -(0x1badb002 + 0x10000)
    .long header, text_start, data_end, end, boot
