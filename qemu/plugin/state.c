#include "state.h"

#include <pthread.h>

struct tables *tables;
struct cpu *cpus;

static pthread_mutex_t lock;

void make_lock(void)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void lock_tables(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_tables(void)
{
    pthread_mutex_unlock(&lock);
}
