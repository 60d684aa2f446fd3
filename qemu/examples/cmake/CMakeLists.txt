# The amd64 example, built with CMake. Give -DKPROF_URL=<the tarball of `make dist`>.
cmake_minimum_required(VERSION 3.24)
project(kernel C ASM)

include(FetchContent)
set(KPROF_FEATURES STACKS CLOCK)
FetchContent_Declare(kprof URL ${KPROF_URL})
FetchContent_MakeAvailable(kprof)

add_executable(kernel.elf ../amd64/boot.S ../main.c ../workload.c ../x86/board.c)
target_link_libraries(kernel.elf PRIVATE kprof::kprof)
target_compile_options(kernel.elf PRIVATE -O2 -g -pg -mfentry -ffreestanding -fno-pie
    -fno-stack-protector -fno-omit-frame-pointer -fno-optimize-sibling-calls -mgeneral-regs-only
    -mno-red-zone)
target_link_options(kernel.elf PRIVATE -nostdlib -static -no-pie
    LINKER:-z,noexecstack,-z,max-page-size=4096,--build-id=none
    LINKER:--defsym=CODE_ADDRESS=0x100000,--defsym=DATA_ADDRESS=0
    -T${CMAKE_CURRENT_SOURCE_DIR}/../link.ld)
