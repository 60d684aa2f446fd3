# `make example`: builds one from the two files, runs it, and draws the flame graph.

EXAMPLE_CPUS := amd64 i386 powerpc riscv64 cortex-m3
RECORD ?= samples
COMPILER ?= gcc
WORKLOAD ?= qemu/examples/workload.c
BOARD = qemu/examples/$(if $(filter amd64 i386,$(ARCH)),x86,$(ARCH))/board.c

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
powerpc_MEMORY := 0x100000 0
powerpc_QEMU := qemu-system-ppc -M ppce500 -cpu e500mc
riscv64_TARGET := riscv64-linux-gnu
riscv64_FLAGS := -march=rv64imac$(if $(filter gcc,$(COMPILER)),_zicsr) -mabi=lp64 -mcmodel=medany -mno-relax
riscv64_MEMORY := 0x80000000 0
riscv64_QEMU := qemu-system-riscv64 -M virt -bios none
cortex-m3_TARGET := arm-none-eabi
cortex-m3_FLAGS := -mcpu=cortex-m3 -mthumb
cortex-m3_MEMORY := 0 0x20000000
cortex-m3_QEMU := qemu-system-arm -M mps2-an385
cortex-m3_LIBRARIES := -Wl,--start-group -lm -lc -lnosys -lgcc -Wl,--end-group

# For a bare Arm target, Clang's driver drops a plain -pg.
samples_FLAGS := $(if $(filter clang-cortex-m3,$(COMPILER)-$(ARCH)),-Xclang) -pg \
	$(if $(filter amd64 i386,$(ARCH)),-mfentry) \
	$(if $(filter-out cortex-m3,$(ARCH)),-DKPROF_WITH_STACKS=1)
timing_FLAGS := -finstrument-functions -fno-inline -DKPROF_WITH_INSTRUMENT=1 -DKPROF_WITH_TIMING=1
trace_FLAGS := -finstrument-functions -DKPROF_WITH_INSTRUMENT=1 -DKPROF_WITH_TRACE=1

gcc_COMMAND = $($(ARCH)_TARGET)-gcc $(if $(filter powerpc,$(ARCH)),-msdata=none)
clang_COMMAND = clang --target=$($(ARCH)_TARGET) $(if $(filter cortex-m3,$(ARCH)),-fshort-enums)
EXAMPLE_CC = $($(COMPILER)_COMMAND) $($(ARCH)_FLAGS) -O2 -g -ffreestanding -fno-pie \
	-fno-stack-protector -fno-omit-frame-pointer -fno-optimize-sibling-calls \
	-fno-asynchronous-unwind-tables -Wall -Wextra -Werror -I$(DIST) -DKPROF_WITH_CHECK=1
EXAMPLE_SOURCES = qemu/examples/$(ARCH)/boot.S qemu/examples/main.c $(WORKLOAD) $(DIST)/kprof.c $(BOARD)
EXAMPLE_OUT = $(or $(call at_home,$(OUT)),build/examples/$(ARCH))

.PHONY: example
example: TIMEOUT ?= 120
example:
	$(if $($(ARCH)_TARGET),,$(error ARCH is '$(ARCH)'; it must be one of $(EXAMPLE_CPUS)))
	$(if $($(RECORD)_FLAGS),,$(error RECORD is '$(RECORD)'; it must be samples, timing or trace))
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
	$(Q)timeout $(TIMEOUT) $($(ARCH)_QEMU) -icount shift=0,sleep=off -nodefaults -display none \
		-no-reboot -serial stdio -kernel '$(EXAMPLE_OUT)/kernel.elf' $(QEMU_FLAGS) \
		< /dev/null > '$(EXAMPLE_OUT)/console.log'
	@grep -v '^@k' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof flame -o '$(EXAMPLE_OUT)/flame.html' '$(EXAMPLE_OUT)/console.log'
	$(Q)build/bin/kprof report --flat --top 8 '$(EXAMPLE_OUT)/console.log'
	@echo 'The flame graph: $(EXAMPLE_OUT)/flame.html'
