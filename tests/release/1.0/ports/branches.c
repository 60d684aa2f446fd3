/* Of each ten rounds, seven call one function and three the other, through a pointer. */
int branches(int rounds);

static int seventy(void)
{
    return 7;
}

static int thirty(void)
{
    return 3;
}

int branches(int rounds)
{
    int sum = 0;

    for (int round = 0; round < rounds; round++) {
        int (*volatile function)(void) = round % 10 < 7 ? seventy : thirty;

        sum += function();
    }
    return sum;
}
