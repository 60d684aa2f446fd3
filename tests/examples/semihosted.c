/*
 * The system under kgmon.c and libgmon.c, on a Cortex-M3 whose files are the host's. For kgmon, the
 * kernel is kprof.c in the same image, with 7 samples in kprof_call.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kprof.h"

#ifdef __PICOLIBC__
int sys_semihost_rename(const char *from, const char *to);

int rename(const char *from, const char *to)
{
    return sys_semihost_rename(from, to);
}

int stat(const char *path, struct stat *status)
{
    (void)path, (void)status;
    errno = ENOENT;
    return -1;
}
#endif

#ifdef FOR_KGMON
static int copy_in(void *to, uintfptr_t from, kprof_size bytes)
{
    return !memcpy(to, (void *)from, bytes);
}

static int copy_out(uintfptr_t to, const void *from, kprof_size bytes)
{
    return !memcpy((void *)to, from, bytes);
}

int kprof_call(struct kprof_request *request)
{
    static kprof_u64 arena[1024];
    uintfptr_t here = (uintfptr_t)kprof_call & ~1u;

    if (kprof_init(&(struct kprof_config){.arena = arena,
                                          .arena_bytes = sizeof arena,
                                          .text_start = here,
                                          .text_end = here + 64,
                                          .rate_hz = 100,
                                          .copy_in = copy_in,
                                          .copy_out = copy_out}) == 0) {
        kprof_start(KPROF_SAMPLES);
        profclock(7, 0, here + 4);
    }
    return kprof_control((uintfptr_t)request, 1);
}
#else
int kprof_sys_profil(void *buffer, kprof_size bytes, uintfptr_t offset, unsigned scale)
{
    (void)buffer, (void)bytes, (void)offset, (void)scale;
    return 0;
}

int kprof_sys_profil_query(struct kprof_profil_status *status)
{
    status->rate_hz = 100;
    return 0;
}

#ifdef IDS
static const unsigned ids[] = {IDS};

uid_t getuid(void)
{
    return ids[0];
}

uid_t geteuid(void)
{
    return ids[1];
}

gid_t getgid(void)
{
    return ids[2];
}

gid_t getegid(void)
{
    return ids[3];
}
#endif

static __attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

int main(void)
{
    setenv("GMON_OUT_PREFIX", "chosen", 1);
    for (int call = 0; call < 123; call++)
        leaf();
    exit(0);
}
#endif
