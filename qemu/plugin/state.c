#include "state.h"

#include <pthread.h>

struct tables *tables;
struct cpu *cpus;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void lock_tables(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_tables(void)
{
    pthread_mutex_unlock(&lock);
}
