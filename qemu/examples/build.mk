# `make example`: builds one from the two files, runs it, and draws the flame graph.

EXAMPLE_CPUS := amd64 i386 powerpc riscv64 riscv32 riscv32-imc aarch64 \
	cortex-m0 cortex-m3 cortex-m4f cortex-m33
RECORD ?= samples
COMPILER ?= gcc
WORKLOAD ?= qemu/examples/workload.c
IS_CORTEX_M = $(filter cortex-m%,$(ARCH))

# CPUs that are alike share their files.
BOOT_FOLDER = $(if $(IS_CORTEX_M),cortex-m3,$(if $(filter riscv%,$(ARCH)),riscv64,$(ARCH)))
BOARD_FOLDER = $(if $(filter amd64 i386,$(ARCH)),x86,$(or $(filter cortex-m0,$(ARCH)),$(BOOT_FOLDER)))
BOARD = qemu/examples/$(BOARD_FOLDER)/board.c

# For each CPU: its GNU target, flags, the addresses of code and data, and its QEMU.
amd64_TARGET := x86_64-linux-gnu
amd64_FLAGS := -mgeneral-regs-only -mno-red-zone -DKPROF_WITH_CLOCK=1
amd64_MEMORY := 0x100000 0
amd64_QEMU := qemu-system-x86_64 -M pc
i386_TARGET := i686-linux-gnu
i386_FLAGS := -mgeneral-regs-only -DKPROF_WITH_CLOCK=1
i386_MEMORY := 0x100000 0
i386_QEMU := qemu-system-i386 -M pc
powerpc_TARGET := powerpc-linux-gnu
powerpc_FLAGS := -msoft-float -mcpu=e500mc
powerpc_LIBRARIES := -lgcc
powerpc_MEMORY := 0x100000 0
powerpc_QEMU := qemu-system-ppc -M ppce500 -cpu e500mc
ZICSR = $(if $(filter gcc,$(COMPILER)),_zicsr)
riscv64_TARGET := riscv64-linux-gnu
riscv64_FLAGS := -march=rv64imac$(ZICSR) -mabi=lp64 -mcmodel=medany -mno-relax
riscv64_MEMORY := 0x80000000 0
WITH_COUNTERS = $(filter counters,$(RECORD))
SSCOFPMF := ,sscofpmf=on
riscv64_QEMU := qemu-system-riscv64 -M virt -bios none $(if $(WITH_COUNTERS),-cpu rv64$(SSCOFPMF))
riscv32_TARGET := riscv64-linux-gnu
riscv32_FLAGS := -march=rv32imac$(ZICSR) -mabi=ilp32 -mno-relax
riscv32_MEMORY := 0x80000000 0
riscv32_QEMU := qemu-system-riscv32 -M virt -bios none $(if $(WITH_COUNTERS),-cpu rv32$(SSCOFPMF))
riscv32-imc_TARGET := riscv64-linux-gnu
riscv32-imc_FLAGS := -march=rv32imc$(ZICSR) -mabi=ilp32 -mno-relax
riscv32-imc_MEMORY := 0x80000000 0
riscv32-imc_QEMU := qemu-system-riscv32 -M virt -bios none \
	-cpu rv32,a=off,f=off,d=off$(if $(WITH_COUNTERS),$(SSCOFPMF))
aarch64_TARGET := aarch64-linux-gnu
aarch64_FLAGS := -mgeneral-regs-only
aarch64_MEMORY := 0x40200000 0
aarch64_QEMU := qemu-system-aarch64 -M virt,gic-version=3 -cpu cortex-a53
cortex-m0_FLAGS := -mcpu=cortex-m0 -mthumb
cortex-m0_MEMORY := 0 0x20000000
# More memory than a micro:bit has, so that every example can have the same arena.
cortex-m0_QEMU := qemu-system-arm -M microbit -global nrf51-soc.sram-size=0x400000 \
	-global nrf51-soc.flash-size=0x100000
cortex-m3_FLAGS := -mcpu=cortex-m3 -mthumb
cortex-m3_MEMORY := 0 0x20000000
cortex-m3_QEMU := qemu-system-arm -M mps2-an385
cortex-m4f_FLAGS := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
cortex-m4f_MEMORY := 0 0x20000000
cortex-m4f_QEMU := qemu-system-arm -M mps2-an386
cortex-m33_FLAGS := -mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16
cortex-m33_MEMORY := 0x10000000 0x38000000
cortex-m33_QEMU := qemu-system-arm -M mps2-an505
ifneq ($(filter $(IS_CORTEX_M),$(EXAMPLE_CPUS)),)
$(ARCH)_TARGET := arm-none-eabi
$(ARCH)_LIBRARIES := -Wl,--start-group -lm -lc -lnosys -lgcc -Wl,--end-group
endif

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

NEWLIB_HEADERS = $(dir $(shell arm-none-eabi-gcc -print-file-name=libc.a))../include
gcc_COMMAND = $($(ARCH)_TARGET)-gcc $(if $(filter powerpc,$(ARCH)),-msdata=none)
clang_COMMAND = clang --target=$(if $(filter riscv32%,$(ARCH)),riscv32-linux-gnu,$($(ARCH)_TARGET)) \
	$(if $(IS_CORTEX_M),-fshort-enums -idirafter $(NEWLIB_HEADERS))
EXAMPLE_CC = $($(COMPILER)_COMMAND) $($(ARCH)_FLAGS) -O2 -g -ffreestanding -fno-pie \
	-fno-stack-protector $(if $(IS_CORTEX_M),,-fno-omit-frame-pointer) \
	-fno-optimize-sibling-calls -fno-asynchronous-unwind-tables \
	-Wall -Wextra -Werror -I$(DIST) -DKPROF_WITH_CHECK=1
EXAMPLE_SOURCES = qemu/examples/$(BOOT_FOLDER)/boot.S qemu/examples/main.c $(WORKLOAD) \
	$(DIST)/kprof.c $(BOARD)
EXAMPLE_OUT = $(or $(call at_home,$(OUT)),build/examples/$(ARCH))

.PHONY: example
example: TIMEOUT ?= 120
example:
	$(if $($(ARCH)_TARGET),,$(error ARCH is '$(ARCH)'; it must be one of $(EXAMPLE_CPUS)))
	$(if $($(RECORD)_FLAGS),,$(error RECORD is '$(RECORD)'; it must be samples, stream, counters, timing or trace))
	$(if $($(COMPILER)_COMMAND),,$(error COMPILER is '$(COMPILER)'; it must be gcc or clang))
	@qemu/packages.sh host $(ARCH) $(filter clang,$(COMPILER))
	@+$(build) host two-files ARCH=amd64
	$(Q)mkdir -p '$(EXAMPLE_OUT)' && for source in $(EXAMPLE_SOURCES); do \
		$(EXAMPLE_CC) $($(RECORD)_FLAGS) $(EXAMPLE_FLAGS) -c $$source \
			-o '$(EXAMPLE_OUT)'/$$(basename $$source).o || exit; done
	$(Q)$(gcc_COMMAND) $($(ARCH)_FLAGS) -nostdlib -static -no-pie -Wl,-z,noexecstack \
		-Wl,--build-id=none,-z,max-page-size=4096,--defsym=CODE_ADDRESS=$(word 1,$($(ARCH)_MEMORY)) \
		-Wl,--defsym=DATA_ADDRESS=$(word 2,$($(ARCH)_MEMORY)) -T qemu/examples/link.ld \
		$(foreach source,$(EXAMPLE_SOURCES),'$(EXAMPLE_OUT)/$(notdir $(source)).o') \
		$($(ARCH)_LIBRARIES) -o '$(EXAMPLE_OUT)/kernel.elf'
	$(Q)if $($(ARCH)_TARGET)-nm '$(EXAMPLE_OUT)/kernel.elf' | grep -qw kprof_unwind_table; then \
		build/bin/kprof unwind '$(EXAMPLE_OUT)/kernel.elf'; fi
	$(Q)timeout $(TIMEOUT) $(QEMU_WRAPPER) $($(ARCH)_QEMU) -icount shift=$(ICOUNT_SHIFT),sleep=off -nodefaults \
		-display none -no-reboot -serial stdio -kernel '$(EXAMPLE_OUT)/kernel.elf' $(QEMU_FLAGS) \
		< /dev/null > '$(EXAMPLE_OUT)/console.log'
	@grep -av '^@k' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof flame -o '$(EXAMPLE_OUT)/flame.html' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof report --flat --top 8 '$(EXAMPLE_OUT)/console.log'
	@echo 'The flame graph: $(EXAMPLE_OUT)/flame.html'
