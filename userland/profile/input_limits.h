/* How large an input may be. docs/man/kprof.1 states the same. */
#ifndef INPUT_LIMITS_H
#define INPUT_LIMITS_H

#define FILE_GIB_MAX 64
#define PIPE_GIB_MAX 1
#define STREAM_MIB_MAX 1024 /* of the packets in one log */
#define GMON_MIB_MAX 256
#define COVERAGE_MIB_MAX 256
#define DUMPS_MAX 4096      /* in one log */
#define ARENAS_MAX 16       /* in one memory image */
#define RECORDS_MAX 4194304 /* other than EVENTS */
#define ITEMS_MAX 16777216  /* counts, frames and names in one profile */
#define MEASURES_MAX 256    /* in one profile */
#define STACK_DEPTH_MAX 4096
#define STACK_STEPS_MAX 268435456 /* the depths of all stacks, summed */

#define TEXT_OF(number) #number
#define VALUE_TEXT(macro) TEXT_OF(macro)

#endif
