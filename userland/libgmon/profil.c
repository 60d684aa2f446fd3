#include <errno.h>

#include "port.h"
#include "sys/gmon.h"

int profil(void *buffer, size_t bytes, size_t offset, unsigned scale)
{
    int error;

    /* Another thread is at the buffer, and soon will not be. */
    do
        error = kprof_sys_profil(buffer, bytes, offset, scale);
    while (error == KPROF_EBUSY);
    if (error)
        errno = error == KPROF_EINVAL ? EINVAL : error == KPROF_EFAULT ? EFAULT : ENOSYS;
    return error ? -1 : 0;
}
