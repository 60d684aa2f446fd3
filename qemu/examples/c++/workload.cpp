// 70% of the time is in Burner<70>::run and 30% in Burner<30>::run. Each is called 100 times.
#include "../example.h"

namespace jobs
{

struct Job {
    virtual void run() const = 0;
};

template <int Percent> struct Burner : Job {
    __attribute__((noinline)) void run() const override
    {
        for (long left = Percent * 3000L; left > 0; left--)
            __asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop");
    }
};

constexpr Burner<70> seventy;
constexpr Burner<30> thirty;
const Job *volatile queue[] = {&seventy, &thirty};

} // namespace jobs

void workload()
{
    for (int round = 0; round < 100; round++)
        for (const jobs::Job *job : jobs::queue)
            job->run();
}
