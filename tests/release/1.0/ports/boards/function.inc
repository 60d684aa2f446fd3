.macro FUNCTION name
    .globl \name
    .type \name, %function
\name:
.endm
