/* libiberty's demangler. Some systems keep its header in a folder, and some do not. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
