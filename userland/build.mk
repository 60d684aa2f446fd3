# The host's tools.

HOST_SOURCES := $(wildcard userland/kprof/*.c userland/profile/*.c)
HOST_OBJECTS := $(HOST_SOURCES:%=build/host/%.o)
HOST_FLAGS := -Iinclude -D_GNU_SOURCE
HOST_LIBS := -ldw -lelf -liberty -lcapstone -lz -lm
HOST_HEADERS := elfutils/libdwfl.h libiberty/demangle.h capstone/capstone.h zlib.h
CFLAGS ?= -O2 -g

.PHONY: host host-libraries
host: build/bin/kprof
	@:

# Names the packages that are missing, and never installs them.
host-libraries:
	@printf '#include <%s>\n' $(HOST_HEADERS) | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 || \
		PACKAGES=check qemu/packages.sh host

build/host/%.o: % userland/build.mk | host-libraries
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS))

build/host/userland/kprof/flame.c.o: $(wildcard userland/kprof/flame/*)

build/bin/kprof: $(HOST_OBJECTS)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

-include $(HOST_OBJECTS:.o=.d)
