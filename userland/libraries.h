/* The libraries that the host's tools need. Make tries this file before it compiles them. */
#include <curses.h>
#include <elfutils/libdwfl.h>
#include <utf8proc.h>
#include <zlib.h>

#include "kprof/base/capstone_header.h"
#include "kprof/base/demangle_header.h"
