# The CPUs, and the compiler and QEMU for each.

EXAMPLE_CPUS := amd64 i386 powerpc riscv64 riscv32 riscv32-imc aarch64 \
	cortex-m0 cortex-m3 cortex-m4f cortex-m33
RECORD ?= samples
COMPILER ?= gcc
IS_CORTEX_M = $(filter cortex-m%,$(ARCH))

# For each CPU: its GNU target, flags, the addresses of code and data, and its QEMU.
amd64_TARGET := x86_64-linux-gnu
amd64_FLAGS := -mgeneral-regs-only -mno-red-zone -DKPROF_WITH_CLOCK=1
amd64_MEMORY := 0x100000 0
amd64_QEMU := qemu-system-x86_64 -M pc
i386_TARGET := i686-linux-gnu
i386_FLAGS := -m32 -mgeneral-regs-only -DKPROF_WITH_CLOCK=1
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

# Make's command line may name others. The environment may not: it often holds these for other work.
CROSS = $($(ARCH)_TARGET)-
QEMU = $(firstword $($(ARCH)_QEMU))
