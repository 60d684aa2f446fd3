/* Usage: run [--list | PREFIX | SUBJECT.CASE] */
#include "fixture.h"

static VECTOR(struct CMUnitTest) cases;

void register_case(const char *file, const char *name, CMUnitTestFunction function)
{
    const char *subject = strrchr(file, '/') + 1;

    PUSH(cases, (struct CMUnitTest){
                    .name = format_text("%.*s.%s", (int)strcspn(subject, "."), subject, name),
                    .test_func = function,
                    .setup_func = fixture_set_up,
                });
}

static bool is_wanted(const char *name, const char *wanted)
{
    return strchr(wanted, '.') ? !strcmp(name, wanted) : !strncmp(name, wanted, strlen(wanted));
}

int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "";
    static VECTOR(struct CMUnitTest) chosen;

    if (strcmp(wanted, "--list") == 0) {
        EACH (test, cases)
            puts(test->name);
        return 0;
    }
    EACH (test, cases)
        if (is_wanted(test->name, wanted))
            PUSH(chosen, *test);
    if (chosen.count == 0) {
        fprintf(stderr, "no case matches %s; try --list\n", wanted);
        return 2;
    }
    return _cmocka_run_group_tests("hosted", chosen.items, chosen.count, NULL, NULL) != 0;
}
