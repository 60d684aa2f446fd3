/*
 * A small shell: `sh` reads the console, and `sh FILE` stops at the first command that fails.
 * It knows ; & | < > quotes, NAME=VALUE before a command, `wait` and `exit`.
 */
#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

#define LINE_BYTES 8192
#define WORDS_MAX 64
#define STAGES_MAX 8
#define EXIT_SYNTAX 2
#define EXIT_CANNOT_RUN 127

struct stage {
    char *words[WORDS_MAX + 1];
    char *input, *output;
};

struct pipeline {
    struct stage stages[STAGES_MAX];
    int count;
    bool background;
    char text[LINE_BYTES + 1]; /* the words, without their quotes */
};

static bool stop_at_failure;

static bool syntax_error(const char *problem)
{
    fiprintf(stderr, "sh: %s\n", problem);
    return false;
}

static void skip_blanks(const char **line)
{
    while (isspace((unsigned char)**line))
        ++*line;
}

static bool take_word(const char **line, char **text, char **word)
{
    char quote = 0;

    skip_blanks(line);
    if (!**line || strchr(";&|<>", **line))
        return syntax_error("a word is missing");
    for (*word = *text; **line; ++*line) {
        if (!quote && (isspace((unsigned char)**line) || strchr(";&|<>", **line)))
            break;
        if (quote ? **line == quote : **line == '\'' || **line == '"')
            quote = (char)(quote ? 0 : **line);
        else
            *(*text)++ = **line;
    }
    *(*text)++ = 0;
    return !quote || syntax_error("a quote is not closed");
}

static bool parse_stage(const char **line, char **text, struct stage *stage)
{
    int words = 0;

    for (skip_blanks(line); **line && !strchr(";&|", **line); skip_blanks(line)) {
        char **word = &stage->words[words];

        if (**line == '<' || **line == '>')
            word = *(*line)++ == '<' ? &stage->input : &stage->output;
        else if (words++ == WORDS_MAX)
            return syntax_error("too many words");
        if (!take_word(line, text, word))
            return false;
    }
    return words || syntax_error("a command is missing");
}

static bool parse_pipeline(const char **line, struct pipeline *pipeline)
{
    char *text = pipeline->text;

    memset(pipeline->stages, 0, sizeof pipeline->stages);
    for (pipeline->count = 0; pipeline->count < STAGES_MAX; ++*line) {
        if (!parse_stage(line, &text, &pipeline->stages[pipeline->count++]))
            return false;
        if (**line != '|') {
            /* `a && b` is `a; b`, in a script that stops at the first failure. */
            pipeline->background = **line == '&' && (*line)[1] != '&';
            *line += strspn(*line, "&");
            return true;
        }
    }
    return syntax_error("the pipeline is too long");
}

static void move_fd(int from, int to, const char *name)
{
    if (from < 0)
        _exit(report_errno(name));
    if (from != to) {
        dup2(from, to);
        close(from);
    }
}

static _Noreturn void exec_stage(struct stage *stage)
{
    char **words = stage->words;

    if (stage->input)
        move_fd(open(stage->input, O_RDONLY), STDIN_FILENO, stage->input);
    if (stage->output)
        move_fd(open(stage->output, O_WRONLY | O_CREAT | O_TRUNC, 0644), STDOUT_FILENO,
                stage->output);
    for (; words[1] && strchr(words[0], '='); words++)
        putenv(words[0]);
    execvp(words[0], words);
    report_errno(words[0]);
    _exit(EXIT_CANNOT_RUN);
}

static int exit_code(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int wait_for_all(void)
{
    int status, failure = 0;

    while (wait(&status) > 0)
        failure = failure ? failure : exit_code(status);
    return failure;
}

/* Returns the status of the last stage that failed. */
static int run_pipeline(struct pipeline *pipeline)
{
    pid_t pids[STAGES_MAX];
    int input = STDIN_FILENO, failure = 0, started = 0;

    for (; started < pipeline->count; started++) {
        int fds[2] = {-1, STDOUT_FILENO};

        if ((started + 1 < pipeline->count && pipe(fds) != 0) || (pids[started] = fork()) < 0) {
            failure = report_errno(pipeline->stages[started].words[0]);
            break;
        }
        if (pids[started] == 0) {
            close(fds[0]);
            move_fd(input, STDIN_FILENO, "pipe");
            move_fd(fds[1], STDOUT_FILENO, "pipe");
            exec_stage(&pipeline->stages[started]);
        }
        if (input != STDIN_FILENO)
            close(input);
        if (fds[1] != STDOUT_FILENO)
            close(fds[1]);
        input = fds[0];
    }
    if (input > STDIN_FILENO)
        close(input);
    for (int index = 0, status; !pipeline->background && index < started; index++)
        if (waitpid(pids[index], &status, 0) > 0 && status)
            failure = exit_code(status);
    return failure;
}

static int run_line(const char *line)
{
    static struct pipeline pipeline;
    char **words = pipeline.stages[0].words;
    int status = 0;

    while (status == 0) {
        line += strspn(line, "; \t\r\n");
        if (!*line || *line == '#')
            break;
        if (!parse_pipeline(&line, &pipeline))
            return EXIT_SYNTAX;
        if (strcmp(words[0], "exit") == 0)
            exit(words[1] ? (int)strtol(words[1], NULL, 10) : 0);
        status = strcmp(words[0], "wait") == 0 ? wait_for_all() : run_pipeline(&pipeline);
        if (status && stop_at_failure)
            fiprintf(stderr, "sh: %s failed with status %d\n", words[0], status);
    }
    return status;
}

int main(int argc, char **argv)
{
    static char line[LINE_BYTES];
    FILE *script = argc > 1 ? fopen(argv[1], "r") : stdin;

    if (!script)
        return report_errno(argv[1]);
    stop_at_failure = script != stdin;
    for (;;) {
        int status;

        if (script == stdin)
            fputs(getuid() == 0 ? "# " : "$ ", stderr);
        if (!fgets(line, sizeof line, script))
            return 0;
        if (strlen(line) == sizeof line - 1) {
            syntax_error("the line is too long");
            return EXIT_SYNTAX;
        }
        status = run_line(line);
        if (status && stop_at_failure)
            return status;
    }
}
