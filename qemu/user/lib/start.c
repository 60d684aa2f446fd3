/* From _start to main. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

int main(int argc, char **argv, char **envp);
_Noreturn void start_program(uintptr_t *stack);

/* newlib's, and what it calls in turn. */
void __libc_init_array(void);
void __libc_fini_array(void);
void _init(void);
void _fini(void);

static const char *program_name;

void _init(void)
{
}

void _fini(void)
{
}

void start_program(uintptr_t *stack)
{
    int argc = (int)stack[1];
    char **argv = (char **)(stack + 2);

    environ = argv + argc + 1;
    program_name = argc ? argv[0] : "";
    atexit(__libc_fini_array);
    __libc_init_array();
    exit(main(argc, argv, environ));
}

int report_errno(const char *subject)
{
    fiprintf(stderr, "%s: %s: %s\n", program_name, subject, strerror(errno));
    return EXIT_FAILURE;
}
