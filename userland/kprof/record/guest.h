/* Tells the plugin, and the profile, what the guest's ELF files hold. */
#ifndef GUEST_H
#define GUEST_H

#include "../../../qemu/plugin/tables.h"
#include "../elf/elf_image.h"

/* Makes it the next image of both. These two return false after saying why. */
bool add_guest_image(struct tables *tables, struct profile *profile, struct elf_image *elf);

/* Every function of that name, in any of the images, begins or ends the recording. */
bool add_trigger(struct tables *tables, struct elf_image *const *elves, size_t count,
                 const char *name, bool is_end);

#endif
