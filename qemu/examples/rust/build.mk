# `make example WRITTEN_IN=rust`.

# Debian's own, because it finds the source of core that Debian installs.
RUSTC ?= $(firstword $(wildcard /usr/bin/rustc) rustc)
# rustc would look for make's jobserver, which is not passed on, and warn.
RUST = MAKEFLAGS= $(RUSTC)
RUST_FLAGS := --target x86_64-unknown-none -O -C panic=abort -C relocation-model=static \
	-C force-frame-pointers=yes
RUST_LIBRARIES = build/rust/$(word 2,$(shell $(RUST) --version))
RUST_CORE = $(shell $(RUST) --print sysroot)/lib/rustlib/src/rust/library/core
RUST_EXAMPLE = $(RUST_FLAGS) -g --edition 2021 --crate-name kernel --crate-type staticlib \
	$(if $(WERROR),-D warnings) -L $(RUST_LIBRARIES) qemu/examples/rust/main.rs

# `rustup target add` gives these two libraries ready-made. Debian has only the source of core,
# and the example needs nothing from compiler_builtins but that it exists.
rust_library = RUSTC_BOOTSTRAP=1 $(RUST) $(RUST_FLAGS) --crate-type rlib --crate-name $(1) \
	--cap-lints allow -L $(RUST_LIBRARIES) --out-dir $(RUST_LIBRARIES)

.PHONY: rust-libraries
rust-libraries:
	$(Q)test -d "$$($(RUST) $(RUST_FLAGS) --print target-libdir)" || \
		test -e $(RUST_LIBRARIES)/libcompiler_builtins.rlib || { \
		echo "Building Rust's core library; this happens once." && \
		$(call rust_library,core) '$(RUST_CORE)/src/lib.rs' \
			--edition $$(sed -n 's/^edition = "\(.*\)"/\1/p' '$(RUST_CORE)/Cargo.toml') && \
		echo '#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]' | \
			$(call rust_library,compiler_builtins) -; }
