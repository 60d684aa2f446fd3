/* `kprof record`: runs the user's QEMU with our plugin, and makes a profile of what that counted.
 */
#ifndef RECORD_H
#define RECORD_H

#include "../input/inputs.h"

struct record_options {
    const char *from, *until; /* functions, or null */
    double seconds;           /* 0 for no limit */
    bool is_flat, is_quiet;
    char **qemu; /* its command line, which ends with null */
};

/* The value of QEMU's -kernel, or null. */
const char *kernel_of_qemu(char *const *qemu);

/* The first of the inputs' ELF files is the kernel. Returns false after saying why. */
bool record_profile(const struct record_options *options, struct inputs *inputs,
                    struct profile *profile);

#endif
