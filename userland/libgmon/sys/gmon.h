/* Profiling for programs: see profil(2) and moncontrol(3). */
#ifndef SYS_GMON_H
#define SYS_GMON_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

int profil(void *buffer, size_t bytes, size_t offset, unsigned scale);

void monstartup(unsigned long low_pc, unsigned long high_pc);
void moncontrol(int on);
void _mcleanup(void);

#ifdef __cplusplus
}
#endif

#endif
