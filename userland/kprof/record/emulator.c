#include "emulator.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/text.h"

#define PLUGIN "../lib/kprof/record.so" /* from kprof's own folder */
#define PATIENCE_SECONDS 5              /* between asking QEMU to end, and killing it */
#define NOT_RUN 127

/* QEMU takes one dash or two. */
static bool is_option(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + 1 + (word[1] == '-'), name) == 0;
}

const char *kernel_of_qemu(char *const *qemu)
{
    const char *kernel = NULL;

    for (; *qemu && qemu[1]; qemu++)
        if (is_option(*qemu, "kernel"))
            kernel = qemu[1];
    return kernel;
}

static bool chooses_hardware(char *const *word)
{
    const char *choice = word[1] ? strstr(word[1], "accel=") : NULL;

    if (is_option(*word, "accel") && word[1])
        return strncmp(choice ? choice + strlen("accel=") : word[1], "tcg", 3) != 0;
    return is_option(*word, "enable-kvm") ||
           (choice && (is_option(*word, "M") || is_option(*word, "machine")) &&
            strncmp(choice + strlen("accel="), "tcg", 3) != 0);
}

bool can_record(char *const *qemu)
{
    for (; *qemu; qemu++) {
        if (chooses_hardware(qemu)) {
            warn("cannot record with %s%s%s: under KVM and its like, QEMU does not see the guest's "
                 "instructions; use -accel tcg",
                 *qemu, is_option(*qemu, "enable-kvm") ? "" : " ",
                 is_option(*qemu, "enable-kvm") ? "" : qemu[1]);
            return false;
        }
        if (is_option(*qemu, "daemonize")) {
            warn("cannot record with -daemonize: kprof must wait for QEMU to end");
            return false;
        }
    }
    return true;
}

/* In the value of an option, QEMU reads two commas as one. Null after saying why. */
static char *plugin_option(int descriptor)
{
    char *program = realpath("/proc/self/exe", NULL), *folder = folder_of(program ? program : ".");
    char *path = format_text("%s/" PLUGIN, folder), *option = NULL;
    char *escaped = allocate(2 * strlen(path) + 1, 1), *to = escaped;

    for (const char *from = path; *from; *to++ = *from++)
        if (*from == ',')
            *to++ = ',';
    if (access(path, R_OK) == 0)
        option = format_text("file=%s,tables=/proc/%d/fd/%d", escaped, (int)getpid(), descriptor);
    else
        warn("cannot read the plugin %s: %s; `make install` puts it there", path, strerror(errno));
    free(program);
    free(folder);
    free(path);
    free(escaped);
    return option;
}

static _Noreturn void become_qemu(char *const *qemu, char *option, const sigset_t *mask)
{
    static char plugin[] = "-plugin";
    VECTOR(char *) words = {0};

    for (; *qemu; qemu++)
        PUSH(words, *qemu);
    PUSH(words, plugin);
    PUSH(words, option);
    PUSH(words, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(words.items[0], words.items);
    warn("cannot run %s: %s", words.items[0], strerror(errno));
    _exit(NOT_RUN);
}

/* The command may be a script that starts QEMU and passes no signal on. */
static void signal_qemu(pid_t child, const struct tables *tables, int number)
{
    kill(tables->qemu_process && number != SIGKILL ? tables->qemu_process : child, number);
    if (tables->qemu_process && number == SIGKILL)
        kill(tables->qemu_process, number);
}

/* When the time is up, or at a signal, asks QEMU to end; the next time, kills it. */
static int wait_for_qemu(pid_t child, const struct tables *tables, const sigset_t *signals,
                         double seconds)
{
    int status = 0, next = SIGTERM;

    while (waitpid(child, &status, WNOHANG) == 0) {
        struct timespec limit = {(time_t)seconds,
                                 (long)((seconds - (double)(time_t)seconds) * 1e9)};
        int number = sigtimedwait(signals, NULL, seconds > 0 ? &limit : NULL);

        if (number == SIGCHLD || (number < 0 && errno == EINTR))
            continue;
        signal_qemu(child, tables, number < 0 ? next : SIGTERM);
        next = SIGKILL;
        seconds = PATIENCE_SECONDS;
    }
    return status;
}

bool run_qemu(const struct record_options *options, const struct tables *tables, int descriptor,
              int *status)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    char *option = plugin_option(descriptor);
    sigset_t signals, before;
    pid_t child;

    if (!option)
        return false;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
        struct sigaction action;

        if (sigaction(endings[index], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[index]);
    }
    /* They stay blocked, so that a second Ctrl-C does not cost the profile. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    child = fork();
    if (child == 0)
        become_qemu(options->qemu, option, &before);
    free(option);
    if (child < 0) {
        warn("cannot run %s: %s", options->qemu[0], strerror(errno));
        return false;
    }
    *status = wait_for_qemu(child, tables, &signals, options->seconds);
    return tables->cpus || !WIFEXITED(*status) || WEXITSTATUS(*status) != NOT_RUN;
}
