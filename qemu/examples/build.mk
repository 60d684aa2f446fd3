# `make example`: builds one from the two files, runs it, and draws the flame graph.

CLANG ?= clang
WRITTEN_IN ?= c
c_MAIN := qemu/examples/main.c
c_WORKLOAD := qemu/examples/workload.c
c++_MAIN := qemu/examples/c++/main.cpp
c++_WORKLOAD := qemu/examples/c++/workload.cpp
WORKLOAD ?= $($(WRITTEN_IN)_WORKLOAD)
IS_RUST = $(filter rust,$(WRITTEN_IN))

# CPUs that are alike share their files.
BOOT_FOLDER = $(if $(IS_CORTEX_M),cortex-m3,$(if $(filter riscv%,$(ARCH)),riscv64,$(ARCH)))
BOARD_FOLDER = $(if $(filter amd64 i386,$(ARCH)),x86,$(or $(filter cortex-m0,$(ARCH)),$(BOOT_FOLDER)))
BOARD = qemu/examples/$(BOARD_FOLDER)/board.c

# For a bare Arm target, Clang's driver drops a plain -pg, and its hook needs frame pointers.
# Arcs are off by default on a CPU without atomic instructions.
samples_FLAGS := $(if $(filter clang-cortex-m%,$(COMPILER)-$(ARCH)),-fno-omit-frame-pointer -Xclang) \
	-pg $(if $(filter amd64 i386,$(ARCH)),-mfentry) -DKPROF_WITH_STACKS=1 \
	$(if $(filter cortex-m0 riscv32-imc,$(ARCH)),-DKPROF_WITH_ARCS=1)
# A stream has four rounds a second, so this CPU is slowed down until the workload takes five.
stream_FLAGS := $(samples_FLAGS) -DKPROF_WITH_STREAM=1 -DTIMER_HZ=1000
ICOUNT_SHIFT = $(if $(filter stream,$(RECORD)),4,0)
counters_FLAGS := -DKPROF_WITH_ARCS=0 -DKPROF_WITH_STACKS=1 -DKPROF_WITH_PMU=1
EVENT_FLAGS := -finstrument-functions -DKPROF_WITH_INSTRUMENT=1 \
	$(if $(filter riscv%,$(ARCH)),-DKPROF_COUNTER=mcycle)
timing_FLAGS := $(EVENT_FLAGS) -fno-inline -DKPROF_WITH_TIMING=1
trace_FLAGS := $(EVENT_FLAGS) -DKPROF_WITH_TRACE=1

NEWLIB_HEADERS = $(dir $(shell $(CROSS)gcc -print-file-name=libc.a))../include
gcc_COMMAND = $(CROSS)gcc $(if $(filter powerpc,$(ARCH)),-msdata=none)
clang_COMMAND = $(CLANG) --target=$(if $(filter riscv32%,$(ARCH)),riscv32-linux-gnu,$($(ARCH)_TARGET)) \
	$(if $(IS_CORTEX_M),-fshort-enums -idirafter $(NEWLIB_HEADERS))
EXAMPLE_CC = $($(COMPILER)_COMMAND) $($(ARCH)_FLAGS) -O2 -g -ffreestanding -fno-pie \
	-fno-stack-protector $(if $(IS_CORTEX_M),,-fno-omit-frame-pointer) \
	-fno-optimize-sibling-calls -fno-asynchronous-unwind-tables \
	-Wall -Wextra $(WERROR) -I$(DIST) -DKPROF_WITH_CHECK=1
CXX_FLAGS := -std=c++17 -fno-exceptions -fno-rtti
RUST_FEATURES := -DKPROF_WITH_SCALARS=1 -DKPROF_WITH_STACKS=1 -DKPROF_WITH_ARCS=0
EXAMPLE_SOURCES = qemu/examples/$(BOOT_FOLDER)/boot.S $($(WRITTEN_IN)_MAIN) $(WORKLOAD) \
	$(DIST)/kprof.c $(if $(IS_RUST),,$(BOARD))
EXAMPLE_OUT = $(or $(call at_home,$(OUT)),build/examples/$(ARCH))
EXAMPLE_OBJECTS = $(foreach source,$(EXAMPLE_SOURCES),'$(EXAMPLE_OUT)/$(notdir $(source)).o') \
	$(if $(IS_RUST),'$(EXAMPLE_OUT)/libkernel.a' -Xlinker --gc-sections)
EXAMPLE_MACHINE = $(wordlist 2,99,$($(ARCH)_QEMU)) -icount shift=$(ICOUNT_SHIFT),sleep=off \
	-nodefaults -display none -no-reboot -serial stdio

include qemu/examples/rust/build.mk

.PHONY: example example-tools
example-tools:
	$(if $($(ARCH)_TARGET),,$(error ARCH is '$(ARCH)'; it must be one of $(EXAMPLE_CPUS)))
	$(if $($(RECORD)_FLAGS),,$(error RECORD is '$(RECORD)'; it must be samples, stream, counters, timing or trace))
	$(if $($(COMPILER)_COMMAND),,$(error COMPILER is '$(COMPILER)'; it must be gcc or clang))
	$(if $(filter c c++ rust,$(WRITTEN_IN)),,$(error WRITTEN_IN is '$(WRITTEN_IN)'; it must be c, c++ or rust))
	$(if $(filter c-% %-samples,$(WRITTEN_IN)-$(RECORD)),,$(error the $(WRITTEN_IN) example has only RECORD=samples))
	$(if $(filter-out amd64,$(if $(IS_RUST),$(ARCH))),$(error the rust example has only ARCH=amd64))
	@KPROF_NEEDS_CXX=$(filter c++-gcc,$(WRITTEN_IN)-$(COMPILER)) $(need) host $(ARCH) \
		$(if $(call is_given,CLANG),,$(filter clang,$(COMPILER))) $(if $(call is_given,RUSTC),,$(IS_RUST))

example: TIMEOUT ?= 120
example: example-tools
	@+$(build) host two-files $(if $(IS_RUST),rust-libraries) ARCH=amd64
	$(Q)mkdir -p '$(EXAMPLE_OUT)' && for source in $(EXAMPLE_SOURCES); do \
		$(EXAMPLE_CC) $(if $(IS_RUST),$(RUST_FEATURES),$($(RECORD)_FLAGS)) $(EXAMPLE_FLAGS) \
			$$(test $${source##*.} != cpp || echo $(CXX_FLAGS)) -c $$source \
			-o '$(EXAMPLE_OUT)'/$$(basename $$source).o || exit; done
	$(if $(IS_RUST),$(Q)$(RUST) $(RUST_EXAMPLE) --out-dir '$(EXAMPLE_OUT)')
	$(Q)$(gcc_COMMAND) $($(ARCH)_FLAGS) -nostdlib -static -no-pie -Wl,-z,noexecstack \
		-Wl,--build-id=none,-z,max-page-size=4096,--defsym=CODE_ADDRESS=$(word 1,$($(ARCH)_MEMORY)) \
		-Wl,--defsym=DATA_ADDRESS=$(word 2,$($(ARCH)_MEMORY)) -T qemu/examples/link.ld \
		$(EXAMPLE_OBJECTS) $($(ARCH)_LIBRARIES) -o '$(EXAMPLE_OUT)/kernel.elf'
	$(Q)if $(CROSS)nm '$(EXAMPLE_OUT)/kernel.elf' | grep -qw kprof_unwind_table; then \
		build/bin/kprof unwind '$(EXAMPLE_OUT)/kernel.elf'; fi
	$(Q)timeout $(TIMEOUT) $(QEMU_WRAPPER) $(QEMU) $(EXAMPLE_MACHINE) \
		-kernel '$(EXAMPLE_OUT)/kernel.elf' $(QEMU_FLAGS) < /dev/null > '$(EXAMPLE_OUT)/console.log'
	@sed '/^@k/d' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof flame -o '$(EXAMPLE_OUT)/flame.html' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof report --flat --top 8 '$(EXAMPLE_OUT)/console.log'
	@echo 'The flame graph: $(EXAMPLE_OUT)/flame.html'
