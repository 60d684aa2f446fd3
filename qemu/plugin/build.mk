# The plugin of `kprof record`. It lies where `make install` puts it, as seen from kprof.

RECORD_PLUGIN := build/lib/kprof/record.so
RECORD_SOURCES := $(wildcard qemu/plugin/*.c qemu/plugin/*/*.c) $(INSTRUCTION_SOURCES) \
	userland/kprof/base/map.c userland/profile/memory.c
RECORD_OBJECTS := $(RECORD_SOURCES:%=build/plugin/%.o)

build/plugin/%.o: % qemu/plugin/build.mk | host-libraries
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden)

$(RECORD_PLUGIN): $(RECORD_OBJECTS)
	$(Q)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -o $@ $^ $(call pkg_config,--libs,zlib,-lz)

host: $(RECORD_PLUGIN)

-include $(if $(COMPILES),$(RECORD_OBJECTS:.o=.d))
