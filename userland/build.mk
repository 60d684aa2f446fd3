# The host's tools.

PROFILE_SOURCES := $(wildcard userland/profile/*.c userland/profile/*/*.c)
# What kgmon needs to turn a dump into a gmon.out.
DUMP_TO_GMON_SOURCES := $(patsubst %,userland/profile/%.c,dump/dump dump/gcda dump/measures dump/read \
	dump/records dump/run_record dump/stacks dump/subjects dump/threads \
	gmon/gmon_write gmon_encode measure memory output profile run)
KGMON_SOURCES := $(filter-out %/host.c,$(wildcard userland/kgmon/*.c)) kern/stream/text.c \
	$(DUMP_TO_GMON_SOURCES)
POSTMORTEM_SOURCES := $(wildcard userland/postmortem/*.c) $(KERN_SOURCES)
INSTRUCTION_SOURCES := $(wildcard userland/instructions/*.c)
ANALYSER_SOURCES := $(wildcard userland/kprof/*.c userland/kprof/*/*.c) $(INSTRUCTION_SOURCES)

host_objects = $(patsubst %,build/host/%.o,$(wildcard $(1)))
SHARED_OBJECTS := $(call host_objects,$(PROFILE_SOURCES) $(POSTMORTEM_SOURCES))
KPROF_OBJECTS := $(call host_objects,$(ANALYSER_SOURCES))
HOST_KGMON_OBJECTS := $(call host_objects,$(patsubst %,userland/kgmon/%.c,host options save status))
# A memory image is read by the core's own dump code.
POSTMORTEM_FLAGS := $(OS_FEATURES) $(WITH_MEASURES) $(NO_ASM_HOOKS) \
	-DKPROF_WITH_ARCS=1 -DKPROF_WITH_TRACE=1
PKG_CONFIG ?= pkg-config
# $(1): --cflags or --libs; $(2): the library's name there; $(3): what to use if it is not known.
pkg_config = $(shell $(PKG_CONFIG) $(1) $(2) 2>/dev/null || echo $(3))
LIBRARY_NAMES := libdw:dw libelf:elf capstone:capstone libutf8proc:utf8proc ncursesw:ncursesw zlib:z
name_in = $(word $(1),$(subst :, ,$(2)))
# Asked for once, and only if needed. As system headers, they are spared our warnings.
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(filter -I%,$(foreach library,\
	$(LIBRARY_NAMES),$(call pkg_config,--cflags,$(call name_in,1,$(library)))))))$(LIBRARY_FLAGS)
HOST_FLAGS = -Iinclude -D_GNU_SOURCE $(LIBRARY_FLAGS)
# libiberty has no file for pkg-config.
HOST_LIBS = $(foreach library,$(LIBRARY_NAMES),\
	$(call pkg_config,--libs,$(call name_in,1,$(library)),-l$(call name_in,2,$(library)))) -liberty -lm
CFLAGS ?= -O2 -g

.PHONY: host host-libraries
host: build/bin/kprof build/bin/kgmon
	@:

# Names what is missing, and never installs it.
host-libraries:
	@$(CC) $(LIBRARY_FLAGS) $(CPPFLAGS) -E userland/libraries.h >/dev/null 2>&1 || \
		PACKAGES=$(if $(filter skip,$(PACKAGES)),skip,check) $(need) host

build/host/kern/%.o build/host/userland/postmortem/%.o: HOST_FLAGS += $(POSTMORTEM_FLAGS)
build/host/%.o: % userland/build.mk | host-libraries
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS))

# A page is one file, so its modules are joined, without their imports. The last one starts it.
PAGE_MODULES := $(sort $(filter-out %/main.js,$(wildcard userland/kprof/page/script/*.js))) \
	userland/kprof/page/script/main.js
PAGE_PARTS := userland/kprof/page/page.html userland/kprof/page/page.css build/host/page.js
build/host/page.js: $(PAGE_MODULES) userland/build.mk
	$(Q)mkdir -p $(@D) && sed -e '/^import /d' -e 's/^export //' $(PAGE_MODULES) > $@.$$$$ && mv $@.$$$$ $@
build/host/userland/kprof/page/page.c.o: $(PAGE_PARTS)

build/bin/kprof: $(KPROF_OBJECTS)
build/bin/kgmon: $(HOST_KGMON_OBJECTS)
build/bin/kprof build/bin/kgmon: $(SHARED_OBJECTS)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

-include $(if $(COMPILES),$(patsubst %.o,%.d,$(SHARED_OBJECTS) $(KPROF_OBJECTS) $(HOST_KGMON_OBJECTS)))
