# Builds one port in the current folder, with the flags of 1.0's guide, and runs it:
#     make -f THIS TWO_FILES=FOLDER CPU=... PORT=... console.log

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
VPATH := $(HERE) $(HERE)boards $(TWO_FILES)
MAKEFLAGS += --no-builtin-rules

# For each CPU: its compiler, the addresses of code, data and a module, its QEMU, and its hooks.
X86_EXITS := -pg -mfentry -minstrument-return=call -mrecord-mcount -mrecord-return \
	-DKPROF_WITH_PATCHING=1
ADD_EXITS := -DKPROF_ADD_EXIT_HOOKS -include kprof.h
INSTRUMENT := -finstrument-functions -fno-inline -DKPROF_WITH_INSTRUMENT=1 -DOWN_COUNTER=0

amd64_CC := x86_64-linux-gnu-gcc -mgeneral-regs-only -mno-red-zone
amd64_MEMORY := 0x100000 0 0x200000
amd64_QEMU := qemu-system-x86_64 -M pc
amd64_HOOKS := $(X86_EXITS) -DKPROF_CPU_SLOT=%gs:8 -DOWN_COUNTER=1
i386_CC := i686-linux-gnu-gcc -mgeneral-regs-only
i386_MEMORY := 0x100000 0 0x200000
i386_QEMU := qemu-system-i386 -M pc
i386_HOOKS := $(X86_EXITS) $(ADD_EXITS) -DKPROF_CPU_SLOT=%fs:4 -DOWN_COUNTER=1
powerpc_CC := powerpc-linux-gnu-gcc -msoft-float -mcpu=e500mc -msdata=none
powerpc_MEMORY := 0x100000 0 0x200000
powerpc_QEMU := qemu-system-ppc -M ppce500 -cpu e500mc
powerpc_HOOKS := -pg $(ADD_EXITS) '-DKPROF_CPU_SLOT=4(13)' -DOWN_COUNTER=1
riscv64_CC := riscv64-linux-gnu-gcc -march=rv64imac_zicsr -mabi=lp64 -mcmodel=medany -mno-relax
riscv64_MEMORY := 0x80000000 0 0x80100000
riscv64_QEMU := qemu-system-riscv64 -M virt -bios none
riscv64_HOOKS := $(INSTRUMENT) '-DKPROF_CPU_SLOT=8(tp)'
cortex-m3_CC := arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb
cortex-m3_MEMORY := 0 0x20000000 0x100000
cortex-m3_QEMU := qemu-system-arm -M mps2-an385
cortex-m3_HOOKS := $(INSTRUMENT)

MODULE_ADDRESS := $(word 3,$($(CPU)_MEMORY))
BUILD_ID := none
COUNTERS := -fprofile-info-section -fprofile-update=prefer-atomic -fprofile-dir=/port \
	-fprofile-prefix-path=$(CURDIR)

ifeq ($(PORT),smallest)
OBJECTS := smallest.o
FLAGS := -Os -DKPROF_WITH_ARCS=0 -DARENA_BYTES=2048 \
	$(if $(filter cortex-m3,$(CPU)),-DKPROF_SAMPLE_BYTES=64)
LINK_FLAGS := -Wl,--gc-sections
LIBRARIES := $(if $(filter powerpc,$(CPU)),-lgcc)
else ifeq ($(PORT),arcs)
OBJECTS := smallest.o
FLAGS := -O2 -pg -DARENA_BYTES=16384 \
	$(if $(filter amd64 i386,$(CPU)),-fno-shrink-wrap -DKPROF_WITH_MCOUNT=1 -DKPROF_WITH_FENTRY=0)
else ifneq ($(filter fullest portable,$(PORT)),)
OBJECTS := fullest.o scenes.o services.o work.o stubs.o late.o
FLAGS := -O2 $(patsubst %,-DKPROF_WITH_%=1,ARCS CPUS CHECK CLOCK MODULES CONTROL PROFIL TIMING TRACE) \
	$(if $(filter-out cortex-m3,$(CPU)),-DKPROF_WITH_STACKS=1) -DMODULE_ADDRESS=$(MODULE_ADDRESS) \
	$(if $(filter fullest,$(PORT)),$($(CPU)_HOOKS),$(INSTRUMENT) -DKPROF_WITH_MCOUNT=0 \
		-DKPROF_STACK_DEPTH=32 -DKPROF_PROCESS_MAPS=2)
BUILD_ID := 0x6b65726e656c2773
IMAGES := module.elf app.elf
LOAD := -device loader,file=module.elf
else ifeq ($(PORT),coverage)
OBJECTS := covered.o branches.o
FLAGS := -O1 -DKPROF_WITH_COVERAGE=1
branches.o: FLAGS += --coverage -O0 $(COUNTERS)
LIBRARIES := -lgcov
else ifeq ($(PORT),values)
OBJECTS := covered.o branches.o
FLAGS := -O1 -DKPROF_WITH_VALUES=1
branches.o: FLAGS += -fprofile-generate -ftest-coverage -O0 $(COUNTERS)
LIBRARIES := -lgcov
endif

COMPILE = $($(CPU)_CC) $(FLAGS) -I$(TWO_FILES) -ffreestanding -fno-pie -fno-stack-protector \
	-fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-asynchronous-unwind-tables \
	-ffunction-sections -fdata-sections -Wall -Wextra -Werror -c
DEBUG := -g1 -ffile-prefix-map=$(HERE)= -ffile-prefix-map=$(CURDIR)=. -ffile-prefix-map=$(TWO_FILES)=.
LINK := $($(CPU)_CC) -nostdlib -static -no-pie -Wl,-z,noexecstack,-z,max-page-size=4096

console.log: kernel.elf $(IMAGES)
	timeout 120 $($(CPU)_QEMU) -icount shift=0,sleep=off -nodefaults -display none -no-reboot \
		-serial file:$@ -kernel $< $(LOAD) $(QEMU_FLAGS) < /dev/null

kernel.elf: $(CPU).o board.o $(OBJECTS) kprof.o
	$(LINK) $(LINK_FLAGS) -T $(HERE)kernel.ld -Wl,--build-id=$(BUILD_ID) \
		-Wl,--defsym=CODE_ADDRESS=$(word 1,$($(CPU)_MEMORY)) \
		-Wl,--defsym=DATA_ADDRESS=$(word 2,$($(CPU)_MEMORY)) -o $@ $^ $(LIBRARIES)

module.elf: module.o kernel.elf
	$(LINK) -T $(HERE)image.ld -Wl,--build-id=0x6d6f64756c652773 \
		-Wl,--defsym=CODE_ADDRESS=$(MODULE_ADDRESS),--just-symbols=kernel.elf -o $@ $<

# It never runs, so it has no hooks.
app.o: FLAGS := -O2
app.elf: app.o
	$(LINK) -T $(HERE)image.ld -Wl,--build-id=0x616e206170702773 \
		-Wl,--defsym=CODE_ADDRESS=0x40000000,--defsym=spend=0x40000000 -o $@ $<

module.o app.o: %.o: image.c
	$(COMPILE) $(DEBUG) -DOUTER=$*_outer -DINNER=$*_inner -o $@ $<

# Only the arcs port counts kprof's own calls, which are free to change and would fill small tables.
ifneq ($(PORT),arcs)
kprof.o: FLAGS := $(filter-out -pg -mfentry -minstrument-% -mrecord-% -finstrument-% $(ADD_EXITS),$(FLAGS)) -Os
endif
kprof.o: DEBUG :=
work.o: DEBUG += -g2
%.o: %.c
	$(COMPILE) $(DEBUG) -o $@ $<

%.o: %.S
	$(COMPILE) -o $@ $<
