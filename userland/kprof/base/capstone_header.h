/* Capstone 4 or 5. pkg-config names the header's own folder; without it, that is not searched. */
#if __has_include(<capstone.h>)
#include <capstone.h>
#else
#include <capstone/capstone.h>
#endif
