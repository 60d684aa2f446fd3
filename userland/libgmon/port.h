/*
 * The two system calls that libgmon needs beyond newlib's own. Each returns what the kernel's
 * function of the same name, less "sys_", returned: 0 or a KPROF_E code.
 */
#ifndef GMON_PORT_H
#define GMON_PORT_H

#include <kprof/profil.h>

int kprof_sys_profil(void *buffer, kprof_size bytes, uintfptr_t offset, unsigned scale);
int kprof_sys_profil_query(struct kprof_profil_status *status);

#endif
