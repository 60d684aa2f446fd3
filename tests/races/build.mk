# The core under ThreadSanitizer, with 64-bit and with 32-bit counts. test_races.py runs these.

RACE_FEATURES := $(HOSTED_EVENTS) $(NO_ASM_HOOKS) -DKPROF_WITH_INSTRUMENT=1 -DKPROF_WITH_VALUES=1 \
	$(WITH_MEASURES)
RACE_FLAGS := -fsanitize=thread -fno-pie -no-pie $(RACE_FEATURES)
RACE_SOURCES := $(HOSTED_PRODUCT) tests/hosted/main.c tests/hosted/fixture.c \
	tests/hosted/events.c $(wildcard tests/races/*.c)
RACE_FOLDERS := build/hosted/races-wide build/hosted/races-narrow

$(eval $(call hosted_program,races-wide,$(RACE_FLAGS),$(RACE_SOURCES)))
$(eval $(call hosted_program,races-narrow,$(RACE_FLAGS) -DKPROF_WIDE=0,$(RACE_SOURCES)))

# ThreadSanitizer ignores fences, which the models check. Hidden, the core's own mmap and abort
# stay out of the libraries' way.
$(addsuffix /kern/%.o,$(RACE_FOLDERS)): HOSTED_FLAGS = -Wall -Werror -Wno-tsan \
	-fvisibility=hidden -include tests/races/atomics.h
# Or it would take each switch of threads for synchronization.
$(RACE_FOLDERS:%=%/tests/races/scheduler.c.o): HOSTED_FLAGS += -fno-sanitize=thread

hosted-tests: $(RACE_FOLDERS:%=%/run)
