/* Lines that run a known number of times. */
long kbench_extra(long n);

static volatile long always, thirds, others;

long kbench_extra(long n)
{
    for (long round = 0; round < n; round++) {
        always++;
        if (round % 3 == 0)
            thirds++;
        else
            others++;
    }
    return always;
}
