// From boot to a profile on the serial port, in C++. kprof.c itself is compiled as C.
#include "../example.h"
#include "kprof.h"

extern "C" char text_start[], text_end[]; // from the linker script

namespace
{

kprof_u64 arena[512 * 1024 / 8];
kprof_config config;

KPROF_UNTRACED uintfptr_t end_of_stack(uintfptr_t /* sp */)
{
    return reinterpret_cast<uintfptr_t>(stack_end);
}

// Records for as long as it lives.
class Recording
{
  public:
    explicit Recording(unsigned mode)
    {
        kprof_start(mode);
    }
    Recording(const Recording &) = delete;
    Recording &operator=(const Recording &) = delete;
    ~Recording()
    {
        kprof_stop();
    }
};

} // namespace

void example_main()
{
    config.arena = arena;
    config.arena_bytes = sizeof arena;
    config.text_start = reinterpret_cast<uintfptr_t>(text_start);
    config.text_end = reinterpret_cast<uintfptr_t>(text_end);
    config.rate_hz = TIMER_HZ;
    config.stack_end = end_of_stack;
    board_init(&config);
    kprof_init(&config);
    kprof_check(board_put);
    {
        const Recording recording(KPROF_SAMPLES | KPROF_STACKS | KPROF_ARCS);

        workload();
    }
    kprof_print(board_put);
    board_power_off();
}
