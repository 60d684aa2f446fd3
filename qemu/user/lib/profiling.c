/* What kprof's userland asks of the system. */
#include "../../../userland/kgmon/kgmon.h"
#include "../../../userland/libgmon/port.h"
#include "system.h"

int kprof_call(struct kprof_request *request)
{
    return (int)raw_syscall(SYS_KPROF, (uintptr_t)request, 0, 0, 0);
}

int kprof_sys_profil(void *buffer, kprof_size bytes, uintfptr_t offset, unsigned scale)
{
    return (int)raw_syscall(SYS_PROFIL, (uintptr_t)buffer, bytes, offset, scale);
}

int kprof_sys_profil_query(struct kprof_profil_status *status)
{
    return (int)raw_syscall(SYS_PROFIL_QUERY, (uintptr_t)status, 0, 0, 0);
}
