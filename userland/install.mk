# `make install` and `make dist`.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*KPROF_VERSION "\(.*\)"/\1/p' include/kprof/base.h)
TARBALL := $(DIST)/kprof-$(VERSION).tar.gz
SHIPPED := Makefile README.md LICENSE arch docs include kern qemu tests userland .ci .clang-format \
	.clang-tidy .editorconfig .eslintrc.json .flake8 .gitignore

# They keep their places, because they include each other by relative paths.
LIBGMON_FILES := $(wildcard userland/libgmon/*.[ch] userland/libgmon/sys/*.h include/kprof/*.h \
	userland/profile/gmon_encode.[ch] userland/profile/output.[ch] arch/*/hooks.[ch] arch/*/traits.h \
	arch/*/cpu.h) arch/arm/registers.h arch/cortex-m/baseline_hooks.c arch/arch.h arch/cpu_table.h \
	$(addprefix kern/,arc_table.c compiler.h count.h hook.h masked_atomics.h)

installed = '$(subst ','\'',$(call at_home,$(DESTDIR))$(call at_home,$(PREFIX)))/$(1)'

# For a system's own programs, each as one file.
PROGRAM_FILES := $(DIST)/kgmon.c $(DIST)/libgmon.c $(DIST)/sys/gmon.h
HOOKED_FILES := kern/hook.h $(wildcard arch/*/hooks.c) arch/cortex-m/baseline_hooks.c kern/arc_table.c \
	userland/libgmon/count_call.c

$(DIST)/kgmon.c: $(ALL_PARTS) $(wildcard userland/kgmon/* userland/profile/*.* userland/profile/*/*)
	$(Q)mkdir -p $(@D) && $(AMALGAMATE) -v program=kgmon $(KGMON_SOURCES) > $@

$(DIST)/libgmon.c: $(ALL_PARTS) $(LIBGMON_FILES)
	$(Q)mkdir -p $(@D) && $(AMALGAMATE) -v program=libgmon -v hooked='$(HOOKED_FILES)' \
		$(wildcard userland/libgmon/*.c) userland/profile/gmon_encode.c userland/profile/output.c > $@

$(DIST)/sys/gmon.h: userland/libgmon/sys/gmon.h
	$(Q)mkdir -p $(@D) && cp $< $@

.PHONY: dist install program-files
program-files: $(PROGRAM_FILES)
	@:

# The kernel's files lie at the top of the tarball too, where CMake's FetchContent looks.
dist: two-files program-files
	$(Q)tar --create --gzip --file $(TARBALL).$$$$ --transform 's,^,kprof-$(VERSION)/,' --sort=name \
		--owner=0 --group=0 --numeric-owner --exclude=__pycache__ $(SHIPPED) \
		--directory $(DIST) $(KERNEL_FILES) && mv $(TARBALL).$$$$ $(TARBALL)
	@echo $(KERNEL_FILES:%=$(DIST)/%) $(PROGRAM_FILES) $(TARBALL)

install:
	@+$(build) host two-files program-files
	$(Q)install -D -t $(call installed,bin) build/bin/kprof build/bin/kgmon
	$(Q)install -D -m 644 -t $(call installed,lib/kprof) $(RECORD_PLUGIN)
	$(Q)install -D -m 644 -t $(call installed,share/kprof) $(KERNEL_FILES:%=$(DIST)/%) LICENSE \
		$(DIST)/kgmon.c $(DIST)/libgmon.c
	$(Q)install -D -m 644 -t $(call installed,share/doc/kprof) docs/*.md docs/*.png
	$(Q)for page in docs/man/*; do \
		install -D -m 644 -t $(call installed,share/man/man)$${page##*.} $$page || exit; done
	$(Q)for name in kprof kgmon; do install -D -m 644 userland/completion.bash \
		$(call installed,share/bash-completion/completions/)$$name || exit; done
	$(Q)for file in $(LIBGMON_FILES); do \
		install -D -m 644 $$file $(call installed,share/kprof/libgmon/)$$file || exit; done
