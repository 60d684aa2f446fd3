#include "bad_frames.h"

int main(void)
{
    with_bad_frames();
    return 0;
}
