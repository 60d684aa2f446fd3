# kprof. `make help` lists the commands and their variables.

ARCH ?= amd64
PROFILE ?= arcs
SMP ?= 1
ICOUNT ?= 1
CMD ?= kgmon -b; kbench; kgmon -h -p
PACKAGES ?= install
export PACKAGES

ARCHES := amd64 i386 powerpc
# Debian's own, because it sees the Debian packages that the tests need.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Werror

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
Q := $(if $(V),,@)
compile = $(Q)mkdir -p $(@D) && $(1) $(WARNINGS) -MMD -MP -c -o $@ $<

# Builds on every core, and keeps two runs from building the same files at once.
build = mkdir -p build && flock build/lock $(MAKE) $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc))

.PHONY: all host run shell clean help

# The core as the host's compiler builds it, which needs nothing installed.
all: host
host: $(patsubst %,build/host/%.o,$(wildcard kern/*.c userland/profile/*.c))
	@:

build/host/%.o: %
	$(call compile,$(CC) -O2 -g -Iinclude $(CPPFLAGS) $(CFLAGS))

-include $(wildcard build/host/*/*.d build/host/*/*/*.d)

run: TIMEOUT ?= 120
shell: TIMEOUT ?= 3600
shell: LAUNCH_OPTIONS := --shell
run shell:
	@qemu/packages.sh run $(ARCH)
	@+$(build) guest
	@$(MAKE) launch TIMEOUT='$(TIMEOUT)' LAUNCH_OPTIONS=$(LAUNCH_OPTIONS)

clean:
	rm -rf $(filter-out %/newlib $(ARCHES:%=build/%),$(wildcard build/* $(ARCHES:%=build/%/*)))

help:
	@cat docs/make-help.txt

include qemu/build.mk
include tests/build.mk
