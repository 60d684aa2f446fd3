# libFuzzer targets, under ASan and UBSan. test_fuzz.py runs each briefly, and `make fuzz` for long.

FUZZ_CC ?= clang
FUZZ_TARGETS ?= dump console gmon image
FUZZ_SECONDS ?= 600
# Optimizing takes four times as long to compile, which only a long run repays.
FUZZ_LEVEL := $(if $(filter fuzz,$(MAKECMDGOALS)),O1,O0)
FUZZ_BUILD := build/fuzz/$(FUZZ_LEVEL)
FUZZ_FLAGS := -$(FUZZ_LEVEL) -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(PROFILE_SOURCES) $(POSTMORTEM_SOURCES) \
	$(filter-out %/main.c %/command.c %/verbs.c,$(ANALYSER_SOURCES)) tests/fuzz/exercise.c
FUZZ_OBJECTS := $(FUZZ_SOURCES:%=$(FUZZ_BUILD)/%.o)
FUZZ_MAINS := $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%.c.o)

$(FUZZ_BUILD)/kern/%.o $(FUZZ_BUILD)/userland/postmortem/%.o: HOST_FLAGS += $(POSTMORTEM_FLAGS)
$(FUZZ_BUILD)/%.o: % tests/fuzz/build.mk | host-libraries
	$(Q)mkdir -p $(@D) && $(FUZZ_CC) $(HOST_FLAGS) -iquote . $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-Wno-unknown-attributes -MMD -MP -c -o $@ $<

$(FUZZ_BUILD)/userland/kprof/page/page.c.o: $(PAGE_PARTS)

$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%): $(FUZZ_BUILD)/%: $(FUZZ_BUILD)/tests/fuzz/%.c.o $(FUZZ_OBJECTS)
	$(Q)$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(HOST_LIBS)

# Real code, with symbols, lines and unwind tables, for the addresses in a profile to fall into.
$(FUZZ_BUILD)/program.elf: userland/profile/merge.c
	$(Q)mkdir -p $(@D) && $(CC) $(HOST_FLAGS) -O2 -g -static -nostdlib -o $@ $< \
		-Wl,-Ttext=0x100000,-e0,--unresolved-symbols=ignore-all

$(FUZZ_BUILD)/make-arena: tests/fuzz/make_arena.c $(KERN_SOURCES) $(KERN_HEADERS) $(wildcard include/kprof/*.h)
	$(Q)mkdir -p $(@D) && $(CC) $(HOST_FLAGS) $(POSTMORTEM_FLAGS) -DKPROF_WITH_INSTRUMENT=1 \
		$(WARNINGS) -o $@ $(filter %.c,$^)

.PHONY: fuzz-targets fuzz
fuzz-targets: $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%) $(FUZZ_BUILD)/program.elf $(FUZZ_BUILD)/make-arena
	@:

fuzz:
	@$(need) host test
	@+$(build) fuzz-targets FUZZ_LEVEL=$(FUZZ_LEVEL)
	@PYTHONPATH=tests $(PYTHON) -B tests/fuzz/fuzzing.py $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(if $(COMPILES),$(patsubst %.o,%.d,$(FUZZ_OBJECTS) $(FUZZ_MAINS)))
