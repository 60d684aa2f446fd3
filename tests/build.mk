# Tests, benchmarks and linters.

PLUGIN := build/tests/count_instructions.so
TEST_ARCHES := $(if $(filter file,$(origin ARCH)),$(ARCHES),$(ARCH))
TESTS ?= $(if $(filter test-toolchains,$(MAKECMDGOALS)),tests/toolchains,tests)
ROWS ?= all
PYTEST = $(PYTHON) -B -m pytest -c tests/pytest.ini -q -n $$(nproc) $(TESTS) $(if $(K),-k '$(K)')

include tests/hosted/build.mk
include tests/races/build.mk
include tests/fuzz/build.mk

$(PLUGIN): tests/plugin/count_instructions.c qemu/plugin/api.c qemu/plugin/api.h
	$(Q)mkdir -p $(@D) && $(CC) -O2 -shared -fPIC -D_GNU_SOURCE $(WARNINGS) -o $@ $(filter %.c,$^)

.PHONY: test test-all test-toolchains check self-coverage bench guests
guests:
	@+for arch in $(ARCHES); do $(build) guest ARCH=$$arch || exit; done

# Tests that are asked for by name run on all their CPUs.
test: REPEATS := $(if $(K)$(filter-out tests,$(TESTS)),,--no-repeats)
test test-all:
	@$(need) host run $(EXAMPLE_CPUS) clang rust coverage test
	@+$(build) host two-files rust-libraries hosted-tests fuzz-targets $(PLUGIN)
	@$(MAKE) guests
	@$(PYTEST) $(REPEATS)

test-toolchains:
	@$(need) host run $(EXAMPLE_CPUS) coverage test
	@tests/toolchains/fetch.sh '$(CURDIR)/build/toolchains'
	@+$(build) host two-files $(PLUGIN) guest ARCH=amd64
	@$(PYTEST)

check:
	@$(need) host run $(EXAMPLE_CPUS) clang coverage test
	@+$(build) host two-files hosted-tests $(PLUGIN) guest ARCH=amd64
	@$(PYTEST) --quick

self-coverage:
	@$(need) host run $(ARCHES) test
	@+$(build) host hosted-tests
	@PYTHONPATH=tests $(PYTHON) -B tests/self_coverage.py

bench:
	@$(need) host run $(EXAMPLE_CPUS) clang bench
	@+$(build) host two-files $(PLUGIN)
	@PYTHONPATH=tests $(PYTHON) -B tests/bench/bench.py '$(ROWS)' $(TEST_ARCHES)

# What clang needs to read each group of files: "FLAGS : FILES" lines for tests/compile_commands.py.
GCC_ONLY := -pg -mfentry -mrecord-mcount -minstrument-return=call -mrecord-return \
	-msdata=none -mpreferred-stack-boundary=2 -mlong-double-64
clang_flags = --target=$(CROSS:-=) -Wno-unknown-attributes $(filter-out $(GCC_ONLY),$(1))
KERNEL_TEST_SOURCES = $(shell grep -l kbench_extra tests/guest/*.c tests/bench/*.c)
FOR_CORTEX_M := kern/counts/small_stacks.c tests/examples/tasks.c tests/examples/handler_stack.c
FOR_COUNTERS := kern/measures/pmu.c tests/examples/recounted.c
FOR_STREAMS := $(wildcard kern/live/*.c tests/hosted/live/*.c) kern/arena/series.c kern/control/kgmon.c \
	kern/dump/event_writer.c kern/dump/ring_reader.c
RELEASE_PORT_FLAGS := $(HOSTED_EVENTS) -DARENA_BYTES=2048 -DMODULE_ADDRESS=0x200000 \
	-DOWN_COUNTER=0 -DOUTER=module_outer -DINNER=module_inner

.PHONY: lint lint-tools guest-sources example-sources compile_commands.json
example-sources:
	@echo "$(wordlist 2,99,$(EXAMPLE_CC)) -DKPROF_WITH_STACKS=1 -DKPROF_WITH_TRACE=1 $(WITH_MEASURES) \
		-DKPROF_WITH_STREAM=1 -DSECONDS=1 -DMODE=1 : \
		$(if $(filter cortex-m3,$(ARCH)),arch/cortex-m/vectors.c $(wildcard tests/examples/rtos/*.c))"
	@echo "$(wordlist 2,99,$(EXAMPLE_CC)) $(filter -D%,$(samples_FLAGS)) \
		$(if $(filter riscv64,$(ARCH)),-DKPROF_MACHINE_HARTS=2) \
		$(if $(filter riscv64 aarch64,$(ARCH)),-DKPROF_WITH_PMU=1) : $(filter qemu/%.c,$(EXAMPLE_SOURCES)) \
		$(wildcard arch/$(ARCH)/*.c) $(if $(IS_CORTEX_M),$(filter-out %/vectors.c,$(wildcard arch/cortex-m/*.c)) $(FOR_CORTEX_M)) \
		$(if $(filter riscv64,$(ARCH)),tests/hardware/supervisor_kernel.c $(FOR_COUNTERS))"
	@echo "-I$(DIST) $(CXX_FLAGS) -DKPROF_WITH_CHECK=1 : $(c++_MAIN) $(c++_WORKLOAD)"
	@echo "-I$(DIST) : $(filter-out $(FOR_CORTEX_M) $(FOR_COUNTERS),$(wildcard tests/examples/*.c))"
	@echo "-DPROGRAM=calls -DSEVERAL_CPUS=0 : $(wildcard tests/record/guests/*.c)"
	@echo "-I$(DIST) -DKPROF_WITH_STACKS=1 : $(filter-out %/supervisor_kernel.c,$(wildcard tests/hardware/*.c))"
	@echo "-I$(DIST) -Iuserland/libgmon $(RELEASE_PORT_FLAGS) : $(wildcard tests/release/*/ports/*.c)"

guest-sources:
	@echo "$(call clang_flags,$(KERNEL_FLAGS)) -DKPROF_WITH_INSTRUMENT=1 -DKPROF_WITH_VALUES=1 \
		$(if $(filter amd64,$(ARCH)),-DKPROF_UNWIND_BYTES=64) -DKPROF_WITH_CHECK=1 -DKPROF_WITH_SCALARS=1 : \
		$(filter-out $(FOR_CORTEX_M) $(FOR_COUNTERS) $(FOR_STREAMS),$(CORE_SOURCES)) $(filter %.c,$(KERNEL_SOURCES)) \
		$(MODULE_SOURCES) $(KERNEL_TEST_SOURCES)"
	@echo "$(call clang_flags,$(USER_FLAGS)) : $(filter %.c,$(SYSTEM_SOURCES)) $(PROGRAM_SOURCES) \
		$(LIBGMON_SOURCES) \
		$(filter-out $(KERNEL_TEST_SOURCES),$(wildcard tests/guest/*.c))"

# Each file appears once: under the first architecture that builds it, or else under the host.
compile_commands.json:
	@{ for arch in $(ARCHES); do $(MAKE) -s guest-sources ARCH=$$arch PROFILE=timing; done; \
		$(foreach cpu,$(EXAMPLE_CPUS),$(MAKE) -s example-sources ARCH=$(cpu) COMPILER=clang;) \
		echo "-I. $(HOST_FLAGS) $(POSTMORTEM_FLAGS) : $(wildcard userland/postmortem/*.c)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) -DKPROF_WITH_VALUES=1 : $(wildcard tests/hosted/gcov/*.c)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) $(SMALL_STACKS) : $(wildcard tests/hosted/small/*.c)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) $(HOSTED_EVENTS) $(WITH_MEASURES) : $(wildcard tests/hosted/measures/*.c)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) $(HOSTED_EVENTS) $(LIVE_FEATURES) : $(FOR_STREAMS)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) $(RACE_FEATURES) : $(wildcard tests/races/*.c)"; \
		echo "-I. $(HOST_FLAGS) $(OS_FEATURES) $(HOSTED_EVENTS) -Wno-unknown-attributes : $$(find userland qemu/plugin tests -name '*.c' | xargs)"; } | \
		$(PYTHON) tests/compile_commands.py > $@

FOLDERS := include kern arch userland qemu tests
lint-tools:
	@$(need) host run $(EXAMPLE_CPUS) rust lint

lint: lint-tools
	@$(MAKE) guests two-files rust-libraries compile_commands.json
	find $(FOLDERS) -name '*.[ch]' -o -name '*.cpp' | xargs clang-format --dry-run --Werror
	@# One file at a time: clang-tidy 14 misreads va_list in every file after its first.
	find $(FOLDERS) -name '*.c' -o -name '*.cpp' | xargs -P $$(nproc) -n 1 clang-tidy --quiet 2>build/clang-tidy.log
	$(PYTHON) -m flake8 qemu tests
	$(PYTHON) -m mypy --strict --cache-dir build/mypy qemu/launcher
	NODE_PATH=/usr/share/nodejs eslint -f unix userland/kprof/page/script
	tsc -p userland/kprof/page/script
	$(RUSTC:rustc=rustfmt) --check --edition 2021 qemu/examples/rust/main.rs
	$(RUSTC:rustc=clippy-driver) $(RUST_EXAMPLE) --emit metadata --out-dir build/clippy
	shellcheck .ci/run qemu/*.sh tests/toolchains/*.sh
	shellcheck -s bash userland/completion.bash
	mandoc -T lint -W warning docs/man/*
