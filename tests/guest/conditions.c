/* One decision. Each of the low eight bits of n asks for one of its eight cases. */
static long decide(int a, int b, int c)
{
    if ((a && b) || c) /* decision */
        return 1;
    return 0;
}

long kbench_extra(long n)
{
    long sum = 0;

    for (int bits = 0; bits < 8; bits++)
        if (n >> bits & 1)
            sum += decide(bits & 4, bits & 2, bits & 1);
    return sum;
}
