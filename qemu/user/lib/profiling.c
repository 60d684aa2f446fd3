/* What kprof's userland asks of the system. */
#include "../../../userland/kgmon/kgmon.h"
#include "system.h"

int kprof_call(struct kprof_request *request)
{
    return (int)raw_syscall(SYS_KPROF, (uintptr_t)request, 0, 0, 0);
}
