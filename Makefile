# kprof. `make help` lists the commands and their variables.

ARCH ?= amd64
PROFILE ?= $(or $(filter coverage,$(MAKECMDGOALS)),$(if $(filter record,$(MAKECMDGOALS)),none,arcs))
export PROFILE
HOOKS ?= native
CORE ?= 0
SMP ?= 1
ICOUNT ?= 1
ifeq ($(LAUNCH_OPTIONS),--record)
CMD ?= kbench
else ifeq ($(PROFILE),timing)
CMD ?= kgmon -B; kbench; kgmon -h -p -P
else ifneq ($(filter coverage values,$(PROFILE)),)
CMD ?= kbench; kgmon -P
else
CMD ?= kgmon -b -g; kbench; kgmon -h -p -P
endif
PACKAGES ?= install
export PACKAGES

ARCHES := amd64 i386 powerpc
# Debian's own, because it sees the Debian packages that the tests need.
PYTHON ?= $$(command -v /usr/bin/python3 || echo python3)
# A warning fails the tests, but must not stop a user whose compiler is newer than ours.
WERROR ?= $(if $(filter test% check lint layers,$(MAKECMDGOALS)),-Werror)
export WERROR
WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla $(WERROR)

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
Q := $(if $(V),,@)
compile = $(Q)mkdir -p $(@D) && $(1) $(WARNINGS) -MMD -MP -c -o $@ $<

# These goals leave all compiling to another make. Reading the .d files would triple their time.
COMPILES := $(filter-out run record shell coverage launch,$(or $(MAKECMDGOALS),all))

# sh and zsh leave the ~ of PREFIX=~/.local alone, and our quotes would keep it. ~USER works too.
tilde_of = $(patsubst @%,%,$(filter @~%,$(firstword $(subst /, ,@$(1)))))
home_of = $(or $(if $(filter ~,$(1)),$(HOME),$(wildcard $(1))),$(error there is no home folder $(1)))
at_home = $(if $(tilde_of),$(subst @@$(tilde_of),$(call home_of,$(tilde_of)),@@$(1)),$(1))

# Makes sure of the named groups of packages. Without apt, it checks for this build's own tools.
# make expands a whole recipe before running it, so one that asks a tool needs it as a prerequisite.
is_given = $(filter command,$(origin $(1)))
quoted = '$(subst ','\'',$(1))'
need = KPROF_OWN_CROSS=$(call is_given,CROSS) KPROF_OWN_QEMU=$(call is_given,QEMU) \
	KPROF_GUEST_CC=$(call quoted,$(CROSS)gcc) KPROF_GUEST_QEMU=$(call quoted,$(QEMU)) \
	KPROF_HOST_CC=$(call quoted,$(CC) $(LIBRARY_FLAGS) $(CPPFLAGS)) qemu/packages.sh

# Builds on every core, and keeps two runs from building the same files at once.
build = mkdir -p build && flock build/lock $(MAKE) $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc))

.PHONY: all run record shell coverage pgo clean help

all: host

run record coverage: TIMEOUT ?= 120
shell: TIMEOUT ?= 3600
shell: LAUNCH_OPTIONS := --shell
coverage: LAUNCH_OPTIONS := --coverage
record: LAUNCH_OPTIONS := --record
run record shell coverage:
	@$(need) host run $(ARCH) $(filter coverage,$@)
	@+$(build) host guest
	@$(MAKE) launch TIMEOUT='$(TIMEOUT)' LAUNCH_OPTIONS=$(LAUNCH_OPTIONS)

pgo:
	@$(need) host run $(ARCH)
	@+$(build) host $(PLUGIN)
	@+PYTHONPATH=qemu $(PYTHON) -B -m launcher.pgo $(ARCH) $(GUEST) $(call quoted,$(CROSS)) $(PLUGIN)

clean:
	rm -rf $(filter-out %/newlib $(ARCHES:%=build/%),$(wildcard build/* $(ARCHES:%=build/%/*)))

help:
	@cat docs/make-help.txt

include kern/build.mk
include userland/build.mk
include qemu/plugin/build.mk
include userland/install.mk
include qemu/examples/cpus.mk
include qemu/build.mk
include qemu/examples/build.mk
include tests/build.mk
