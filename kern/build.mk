# The two files that adopters take, and the check of the layers.

DIST := build/dist
KERN_SOURCES := $(sort $(wildcard kern/*.c kern/*/*.c))
KERN_HEADERS := $(sort $(wildcard kern/*.h kern/*/*.h)) arch/patch.h
PUBLIC_HEADERS := $(patsubst %,include/kprof/%.h,kprof clock check)
CORE_PARTS := $(KERN_HEADERS) $(sort $(wildcard arch/*/*.c)) $(KERN_SOURCES)
ALL_PARTS := $(wildcard include/kprof/* kern/*.* kern/*/* arch/*.h arch/*/*) LICENSE
AMALGAMATE := awk -f kern/amalgamate.awk -v traits='$(sort $(wildcard arch/*/traits.h))'

# What a whole operating system uses. The reference kernel and the tests add to it.
OS_FEATURES := $(patsubst %,-DKPROF_WITH_%=1,STACKS CLOCK MODULES CONTROL PROFIL)
WITH_MEASURES := -DKPROF_WITH_MEASURES=1
# For running the core in a program on any host.
NO_ASM_HOOKS := -DKPROF_HOSTED -DKPROF_WITH_MCOUNT=0 -DKPROF_WITH_FENTRY=0

KERNEL_FILES := kprof.h kprof.c kprof_freertos.h CMakeLists.txt

.PHONY: two-files
two-files: $(KERNEL_FILES:%=$(DIST)/%)
	@:

$(DIST)/kprof.h: $(ALL_PARTS)
	$(Q)mkdir -p $(@D) && $(AMALGAMATE) -v header=1 $(PUBLIC_HEADERS) > $@

$(DIST)/kprof.c: $(ALL_PARTS)
	$(Q)mkdir -p $(@D) && $(AMALGAMATE) $(CORE_PARTS) > $@

$(DIST)/kprof_freertos.h: include/kprof/kprof_freertos.h
$(DIST)/CMakeLists.txt: kern/CMakeLists.txt
$(DIST)/kprof_freertos.h $(DIST)/CMakeLists.txt:
	$(Q)mkdir -p $(@D) && cp $< $@

# The host's build of the core lacks the hooks and some features, so the core is compiled again.
.PHONY: layers
lint: layers
layers:
	@$(need) host $(EXAMPLE_CPUS)
	@+$(build) host
	$(Q)rm -rf build/layers && $(PYTHON) -B tests/core_objects.py build/layers
	$(PYTHON) -B tests/layers.py build/host build/layers/*
