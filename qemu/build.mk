# Builds the reference kernel's objects and programs for $(ARCH). The launcher does the last
# link of each run, because that takes in the user's own files.

ifeq ($(ARCH),amd64)
NEWLIB_TARGET := x86_64-elf
ARCH_FOLDERS := amd64 x86
NO_FLOATS := -mgeneral-regs-only
KERNEL_CPU_FLAGS := -mcmodel=kernel -mno-red-zone
KERNEL_BASE := 0xffffffff80000000
HOOK_FLAGS := -pg -mfentry -mrecord-mcount
EXIT_HOOK_FLAGS := -minstrument-return=call -mrecord-return
CPU_SLOT := %gs:8
else ifeq ($(ARCH),i386)
NEWLIB_TARGET := i686-elf
ARCH_FOLDERS := i386 x86
NO_FLOATS := -mgeneral-regs-only
WORD_FLAGS := -m32
KERNEL_CPU_FLAGS := -mpreferred-stack-boundary=2
KERNEL_BASE := 0x80000000
HOOK_FLAGS := -pg -mfentry -mrecord-mcount
EXIT_HOOK_FLAGS := -minstrument-return=call -mrecord-return -ffunction-sections \
	-include kprof/exit_hook.h
CPU_SLOT := %fs:4
else ifeq ($(ARCH),powerpc)
NEWLIB_TARGET := powerpc-eabi
ARCH_FOLDERS := powerpc
NO_FLOATS := -msoft-float
KERNEL_CPU_FLAGS := -mcpu=e500mc -msdata=none
USER_CPU_FLAGS := -mcpu=e500mc -mhard-float -mlong-double-64
KERNEL_BASE := 0x80000000
HOOK_FLAGS := -pg
EXIT_HOOK_FLAGS := -ffunction-sections -include kprof/exit_hook.h
CPU_SLOT := 4(13)
# A module is beyond the reach of a plain branch.
MODULE_RELAX := -Wl,--relax
else ifeq ($(filter example%,$(MAKECMDGOALS)),)
$(error ARCH is '$(ARCH)'; it must be amd64, i386 or powerpc, except for `make example`)
endif

COUNTER_FLAGS := -fprofile-info-section -fdata-sections -fprofile-update=prefer-atomic
# GCC finds counts, and knows static functions, by the object's name. Both builds give this one.
TRAINING_NAME = -dumpdir '$(CURDIR)/$(GUEST)/values/$(*D)/' -dumpbase $(*F)

ifeq ($(HOOKS),portable)
HOOK_FLAGS := -finstrument-functions -fno-inline
EXIT_HOOK_FLAGS :=
HOOK_FEATURES := -DKPROF_WITH_INSTRUMENT=1
VARIANT := $(PROFILE)-portable
else ifeq ($(HOOKS),native)
HOOK_FEATURES := -DKPROF_WITH_PATCHING=1
VARIANT := $(PROFILE)
else
$(error HOOKS is '$(HOOKS)'; it must be native or portable)
endif

ifeq ($(PROFILE),arcs)
PROFILE_FLAGS := $(HOOK_FLAGS) -DPROFILE_HOOKS
FEATURES := $(HOOK_FEATURES)
else ifeq ($(PROFILE),timing)
PROFILE_FLAGS := $(HOOK_FLAGS) $(EXIT_HOOK_FLAGS) -DPROFILE_HOOKS
FEATURES := $(HOOK_FEATURES) -DKPROF_WITH_TIMING=1 -DKPROF_WITH_TRACE=1
else ifeq ($(PROFILE),coverage)
FEATURES := -DKPROF_WITH_COVERAGE=1
# From GCC 14 on.
CONDITION_FLAGS := $(shell $(CROSS)gcc -fcondition-coverage -E -x c /dev/null >/dev/null 2>&1 && \
	echo -fcondition-coverage)
GCOV_FLAGS := -O0 --coverage $(CONDITION_FLAGS) $(COUNTER_FLAGS)
else ifeq ($(PROFILE),values)
FEATURES := -DKPROF_WITH_VALUES=1
PROFILE_FLAGS := -DPROFILE_VALUES
GCOV_FLAGS := -fprofile-generate $(COUNTER_FLAGS)
PGO_FLAGS = $(TRAINING_NAME)
else ifeq ($(PROFILE),guided)
PROFILE_FLAGS := -DPROFILE_VALUES
# Functions that were running at the reset or the dump have counts that do not quite add up.
PGO_FLAGS = $(TRAINING_NAME) -fprofile-use=$(KERNEL)/gcda -fprofile-correction \
	-fdump-ipa-profile=$@.profile -fdump-ipa-profile_estimate-details=$@.estimate
else ifeq ($(PROFILE),none)
FEATURES := -DKPROF_WITH_TRACE=1
else
$(error PROFILE is '$(PROFILE)'; it must be none, arcs, timing, coverage or values)
endif

# Whether the hooks read a per-CPU slot is fixed when they are compiled.
ifeq ($(lastword $(filter percpu=%,$(BOOTARGS))),percpu=0)
VARIANT := $(VARIANT)-shared
else
FEATURES += '-DKPROF_CPU_SLOT=$(CPU_SLOT)'
endif

# Each compiler has its own objects. They share newlib, which is slow to build.
GUEST := build/$(ARCH)$(if $(call is_given,CROSS),/cc-$(firstword $(shell echo $(call quoted,$(CROSS)) | cksum)))
NEWLIB := build/$(ARCH)/newlib
KERNEL := $(GUEST)/$(VARIANT)

GUEST_FLAGS = $(WORD_FLAGS) -O2 -g -std=gnu11 -nostdinc -fno-pie -fno-stack-protector -fno-omit-frame-pointer \
	-fno-optimize-sibling-calls -Iinclude
COMPILER_INCLUDE = $(eval COMPILER_INCLUDE := \
	-isystem $(shell $(CROSS)gcc -print-file-name=include))$(COMPILER_INCLUDE)
GUEST_LDFLAGS := $(WORD_FLAGS) -nostdlib -static -no-pie -Wl,--build-id=sha1 -Wl,-z,noexecstack \
	-Wl,-z,max-page-size=4096

CORE_FLAGS = $(GUEST_FLAGS) $(COMPILER_INCLUDE) -ffreestanding -fno-asynchronous-unwind-tables \
	$(KERNEL_CPU_FLAGS) $(NO_FLOATS) $(OS_FEATURES) $(WITH_MEASURES) $(FEATURES)
KERNEL_FLAGS = $(CORE_FLAGS) $(PROFILE_FLAGS) -Iqemu/kernel -Iqemu/kernel/$(ARCH)
KERNEL_LDFLAGS := $(GUEST_LDFLAGS) -T qemu/kernel/kernel.ld \
	-Wl,--defsym=KERNEL_BASE=$(KERNEL_BASE),--defsym=LOAD_ADDRESS=0x100000
MODULE_LDFLAGS := $(GUEST_LDFLAGS) -T qemu/modules/module.ld $(MODULE_RELAX) \
	-Wl,--defsym=MODULE_BASE=$(KERNEL_BASE)+0x40000000
USER_FLAGS = $(GUEST_FLAGS) -isystem $(NEWLIB)/include $(COMPILER_INCLUDE) $(USER_CPU_FLAGS) \
	-D_LIBC_LIMITS_H_ -U__linux__ -U__linux -Ulinux -U__gnu_linux__ -U__unix__ -U__unix -Uunix \
	-Iqemu/user/lib -Iuserland/libgmon
USER_LIBS := -Wl,--gc-sections -Wl,--undefined=_start -Wl,--start-group $(GUEST)/libgmon.a \
	$(GUEST)/libsystem.a -L$(NEWLIB)/lib -lm -lc -lgcc -Wl,--end-group

CORE_SOURCES := $(KERN_SOURCES) $(wildcard $(ARCH_FOLDERS:%=arch/%/*.c))
KERNEL_SOURCES := $(wildcard qemu/kernel/*.c $(ARCH_FOLDERS:%=qemu/kernel/%/*.[cS]))
MODULE_SOURCES := $(wildcard qemu/modules/*.c)
SYSTEM_SOURCES := $(wildcard qemu/user/lib/*.c) qemu/user/lib/$(ARCH).S
HOOK_SOURCES := arch/$(ARCH)/hooks.c kern/arc_table.c userland/libgmon/count_call.c
LIBGMON_SOURCES := $(sort $(wildcard userland/libgmon/*.c) $(HOOK_SOURCES)) \
	userland/profile/gmon_encode.c userland/profile/output.c
PROGRAM_SOURCES := $(wildcard qemu/user/bin/*.c)

KERNEL_OBJECTS := $(patsubst %,$(KERNEL)/%.o,$(KERNEL_SOURCES) $(CORE_SOURCES))
MODULE_OBJECTS := $(MODULE_SOURCES:%=$(KERNEL)/%.o)
user_objects = $(1:%=$(GUEST)/user/%.o)
USER_OBJECTS := $(call user_objects,$(sort $(SYSTEM_SOURCES) $(KGMON_SOURCES) $(LIBGMON_SOURCES) \
	$(PROGRAM_SOURCES)))
LIBRARIES := $(GUEST)/libsystem.a $(GUEST)/libgmon.a
PROGRAMS := $(PROGRAM_SOURCES:qemu/user/bin/%.c=$(GUEST)/bin/%) $(GUEST)/bin/kgmon

.PHONY: guest
.SECONDARY: $(USER_OBJECTS)
guest: $(KERNEL_OBJECTS) $(MODULE_OBJECTS) $(PROGRAMS)
	@:

$(NEWLIB)/built:
	@qemu/newlib.sh $(NEWLIB) $(NEWLIB_TARGET) $(call quoted,$(CROSS)) $(WORD_FLAGS) $(USER_CPU_FLAGS)

$(KERNEL)/%.o: FLAGS = $(CORE_FLAGS) $(if $(filter coverage,$(PROFILE)),$(GCOV_FLAGS))
$(KERNEL)/qemu/%.o: FLAGS = $(KERNEL_FLAGS)
$(KERNEL)/qemu/kernel/%.c.o: FLAGS = $(KERNEL_FLAGS) $(GCOV_FLAGS) $(PGO_FLAGS)
ifeq ($(PROFILE),guided)
$(filter $(KERNEL)/qemu/kernel/%.c.o,$(KERNEL_OBJECTS)): $(GUEST)/guided/gcda/trained
endif
$(KERNEL)/%.o: % qemu/build.mk
	$(call compile,$(CROSS)gcc $(FLAGS))

# The hook saves no floating-point register, so the code behind it must use none.
$(call user_objects,$(HOOK_SOURCES)): FLAGS = $(NO_FLOATS)
$(GUEST)/user/%.o: % qemu/build.mk $(NEWLIB)/built
	$(call compile,$(CROSS)gcc $(USER_FLAGS) $(FLAGS))

$(GUEST)/libsystem.a: $(call user_objects,$(SYSTEM_SOURCES))
$(GUEST)/libgmon.a: $(call user_objects,$(LIBGMON_SOURCES))
$(LIBRARIES):
	$(Q)rm -f $@ && $(CROSS)ar rcs $@ $^

link_program = $(Q)mkdir -p $(@D) && \
	$(CROSS)gcc $(GUEST_LDFLAGS) -o $@ $(filter %.o,$^) $(USER_LIBS)

$(GUEST)/bin/kgmon: $(call user_objects,$(KGMON_SOURCES)) $(LIBRARIES)
	$(link_program)

$(GUEST)/bin/%: $(GUEST)/user/qemu/user/bin/%.c.o $(LIBRARIES)
	$(link_program)

-include $(if $(COMPILES),$(patsubst %.o,%.d,$(KERNEL_OBJECTS) $(MODULE_OBJECTS) $(USER_OBJECTS)))

# The launcher reads these from its environment, where the user's text needs no quoting.
LAUNCHER_SETTINGS := ARCH CROSS QEMU SMP ICOUNT CORE TIMEOUT KERNEL_FLAGS KERNEL_LDFLAGS KERNEL_OBJECTS \
	PROFILE KERNEL GCOV_FLAGS MODULE_LDFLAGS MODULE_OBJECTS USER_FLAGS GUEST_LDFLAGS USER_LIBS PROGRAMS
USER_TEXT := CMD BOOTARGS OUT KERNEL_SRC KERNEL_CFLAGS USER_SRC USER_CFLAGS QEMU_FLAGS RECORD_FLAGS
unexport $(USER_TEXT)
$(foreach name,$(LAUNCHER_SETTINGS),$(eval launch: export KPROF_$(name) = $$($(name))))
$(foreach name,$(USER_TEXT),$(eval launch: export KPROF_$(name) = $$(value $(name))))

.PHONY: launch
launch:
	@PYTHONPATH=qemu $(PYTHON) -B -m launcher $(LAUNCH_OPTIONS)
