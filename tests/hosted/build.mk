# The core and the profile code, run on the host. test_hosted.py runs what this builds.

HOSTED_PRODUCT := $(KERN_SOURCES) $(PROFILE_SOURCES)
HOSTED_CASES := $(wildcard tests/hosted/*.c)
HOSTED_SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
HOSTED_EVENTS := -DKPROF_WITH_TIMING=1 -DKPROF_WITH_TRACE=1
HOSTED_PORTABLE := $(HOSTED_SANITIZE) $(HOSTED_EVENTS) $(NO_ASM_HOOKS) -DKPROF_WITH_INSTRUMENT=1 \
	-DKPROF_WITH_CHECK=1 -DKPROF_WITH_SCALARS=1 -fno-omit-frame-pointer -fno-pie -no-pie
SMALL_STACKS := -DKPROF_WITH_STACKS=1 -DKPROF_SMALL_STACKS=1 -DKPROF_UNWIND_BYTES=131072
HOSTED_LIBS := -lcmocka -lz -lm -lgcov -pthread
HOSTED_PROGRAMS :=

# $(1): the program's name; $(2): flags for compiling and linking; $(3): sources.
define hosted_program
HOSTED_PROGRAMS += build/hosted/$(1)/run
build/hosted/$(1)/run: $(3:%=build/hosted/$(1)/%.o)
	$$(Q)find $$(@D) -name '*.gcda' -delete && $$(CC) $(2) -o $$@ $$^ $$(HOSTED_LIBS)
build/hosted/$(1)/%.o: % tests/hosted/build.mk
	$$(Q)mkdir -p $$(@D) && $$(CC) -O1 -g -Iinclude -D_GNU_SOURCE $(OS_FEATURES) $(2) $$(HOSTED_FLAGS) -MMD -MP -c -o $$@ $$<
build/hosted/$(1)/%.o: HOSTED_FLAGS = $$(WARNINGS)
build/hosted/$(1)/tests/%.o: HOSTED_FLAGS = -Wall -Wextra -Werror -iquote .
-include $(if $(COMPILES),$(3:%=build/hosted/$(1)/%.d))
endef

$(eval $(call hosted_program,wide,$(HOSTED_PORTABLE),$(HOSTED_PRODUCT) $(HOSTED_CASES)))
$(eval $(call hosted_program,narrow,$(HOSTED_PORTABLE) -DKPROF_WIDE=0,\
	$(HOSTED_PRODUCT) $(HOSTED_CASES)))

# Apart, since the cases above pin the sizes of arenas without measures.
HOSTED_MEASURES := $(HOSTED_PRODUCT) tests/hosted/main.c tests/hosted/fixture.c tests/hosted/events.c \
	$(wildcard tests/hosted/measures/*.c)
$(eval $(call hosted_program,bills-wide,$(HOSTED_PORTABLE) $(WITH_MEASURES),$(HOSTED_MEASURES)))
$(eval $(call hosted_program,bills-narrow,$(HOSTED_PORTABLE) $(WITH_MEASURES) -DKPROF_WIDE=0,\
	$(HOSTED_MEASURES)))

HOSTED_STREAM := $(HOSTED_PRODUCT) tests/hosted/main.c tests/hosted/fixture.c tests/hosted/events.c \
	$(wildcard tests/hosted/live/*.c)
LIVE_FEATURES := $(WITH_MEASURES) -DKPROF_WITH_STREAM=1 -DKPROF_WITH_KGMON=1
LIVE_FLAGS := $(HOSTED_PORTABLE) $(LIVE_FEATURES)
$(eval $(call hosted_program,live-wide,$(LIVE_FLAGS),$(HOSTED_STREAM)))
$(eval $(call hosted_program,live-narrow,$(LIVE_FLAGS) -DKPROF_WIDE=0,$(HOSTED_STREAM)))

# kern/gcov/coverage.c has its own mmap and abort, so no sanitizer, and no counting of that file.
$(eval $(call hosted_program,values,-DKPROF_HOSTED -DKPROF_WITH_VALUES=1 -DKPROF_UNCOUNTED= -DKPROF_WIDE=0,\
	$(HOSTED_PRODUCT) tests/hosted/main.c tests/hosted/fixture.c tests/hosted/gcov/values.c))

# For tests/self_coverage.py.
build/hosted/wide/kern/%.o build/hosted/narrow/kern/%.o build/hosted/small/kern/%.o \
	build/hosted/bills-narrow/kern/%.o build/hosted/live-narrow/kern/%.o \
	build/hosted/values/kern/gcov/values.c.o: \
	HOSTED_FLAGS = $(WARNINGS) -O0 --coverage

# The real hooks save no vector register, and so can call no sanitizer.
ifeq ($(shell uname -m),x86_64)
HOSTED_HOOKS := $(HOSTED_PRODUCT) arch/amd64/hooks.c tests/hosted/main.c tests/hosted/fixture.c \
	tests/hosted/amd64/hooks.c tests/hosted/amd64/traced.c
$(eval $(call hosted_program,mcount,-fno-pie -no-pie,$(HOSTED_HOOKS)))
$(eval $(call hosted_program,fentry,-fno-pie -no-pie -mfentry $(HOSTED_EVENTS),\
	$(sort $(HOSTED_HOOKS) $(wildcard arch/amd64/*.c)) \
	tests/hosted/events.c tests/hosted/amd64/exits.c))
build/hosted/mcount/kern/%.o build/hosted/fentry/kern/%.o: \
	HOSTED_FLAGS = $(WARNINGS) -O2 -ffreestanding -mgeneral-regs-only
$(patsubst %,build/hosted/%/tests/hosted/amd64/traced.c.o,mcount fentry): HOSTED_FLAGS += -pg
build/hosted/fentry/tests/hosted/amd64/traced.c.o: HOSTED_FLAGS += -minstrument-return=call

# Its cases take their own stacks, so it needs its unwind table.
$(eval $(call hosted_program,small,-fno-pie -no-pie $(NO_ASM_HOOKS) $(SMALL_STACKS),\
	$(HOSTED_PRODUCT) tests/hosted/main.c tests/hosted/fixture.c tests/hosted/small/stacks.c))
HOSTED_PROGRAMS += build/hosted/small/unwound
build/hosted/small/unwound: build/hosted/small/run build/bin/kprof
	$(Q)build/bin/kprof unwind --quiet $< && touch $@
endif

.PHONY: hosted-tests
hosted-tests: $(HOSTED_PROGRAMS)
	@:
