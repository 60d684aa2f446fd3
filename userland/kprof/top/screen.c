#include "screen.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "../base/text.h"
#include "page.h"

#define RECENT_SECONDS 5
#define REFRESH_SECONDS 1
#define KEY_WAIT_MS 20
#define NOTES_SHOWN 3
#define ESCAPE 27

static const char keys[] =
    "q quit  f functions  t threads  k keys  Enter callers  m measure  p pause  s save";

struct screen {
    struct feed *feed;
    const struct top_options *options;
    struct inputs *inputs;
    FILE *warnings; /* where standard error goes meanwhile */

    struct moment moment;
    struct figures figures;
    struct page page;
    char *problem; /* in place of a page */
    char *message; /* until the next key */

    char *measure;
    enum listing listing;
    VECTOR(char *) callees; /* the way from a function up through its callers */
    char *chosen;           /* the cursor follows a name, since the rows keep moving */
    size_t cursor, first_row;
    bool is_paused;
};

static void replace(char **text, char *new_text)
{
    free(*text);
    *text = new_text;
}

static void lay_out(struct screen *screen)
{
    const char *callee =
        screen->callees.count ? screen->callees.items[screen->callees.count - 1] : NULL;

    if (screen->listing == LIST_KEYS && !screen->figures.measure.key[0])
        screen->listing = LIST_FUNCTIONS;
    page_free(&screen->page);
    if (!screen->problem)
        screen->page = lay_out_page(&screen->figures, callee ? LIST_CALLERS : screen->listing,
                                    callee, NOTES_SHOWN);
    screen->cursor = 0;
    EACH (figure, screen->page.figures)
        if (screen->chosen && strcmp((*figure)->name, screen->chosen) == 0)
            screen->cursor = (size_t)(figure - screen->page.figures.items);
}

static char *last_warning(FILE *warnings)
{
    char *line = NULL, *last = format_text("%s", "");
    size_t room;

    rewind(warnings);
    while (getline(&line, &room, warnings) > 0)
        replace(&last, copy_text(line, strcspn(line, "\n")));
    free(line);
    return last;
}

static void work_out(struct screen *screen)
{
    rewind(screen->warnings);
    figures_free(&screen->figures);
    if (screen->moment.now.length) {
        bool ok = ftruncate(fileno(screen->warnings), 0) == 0 &&
                  work_out_figures(&screen->figures, &screen->moment, screen->measure, false,
                                   screen->options, screen->inputs);

        replace(&screen->problem, ok ? NULL : last_warning(screen->warnings));
    }
    lay_out(screen);
}

static void take_moment(struct screen *screen)
{
    char *problem;

    moment_free(&screen->moment);
    problem = feed_moment(screen->feed,
                          screen->options->seconds ? screen->options->seconds : RECENT_SECONDS,
                          &screen->moment);
    if (problem)
        replace(&screen->problem, format_text("Waiting: %s.", problem));
    free(problem);
    work_out(screen);
}

/* Inserting, unlike adding, cuts a line at the edge. */
static void draw_line(int row, const char *text, bool stands_out)
{
    char *line = printable(text, "");

    mvinsstr(row, 0, line);
    if (stands_out)
        mvchgat(row, 0, -1, A_REVERSE, 0, NULL);
    free(line);
}

static void draw(struct screen *screen)
{
    const struct page *page = &screen->page;
    char *title =
        format_text("kprof top%s: %s",
                    screen->is_paused                                      ? " (paused)"
                    : screen->feed->has_ended && !screen->feed->is_regular ? " (no writer)"
                                                                           : "",
                    screen->feed->path);
    int row = 1;
    size_t room;

    erase();
    draw_line(0, title, false);
    free(title);
    if (screen->problem) {
        char *line = printable(screen->problem, "");

        mvaddstr(row, 0, line);
        free(line);
    }
    EACH (line, page->head)
        draw_line(row++, *line, false);
    room = LINES - 1 > row ? (size_t)(LINES - 1 - row) : 0;
    if (screen->cursor < screen->first_row || !room)
        screen->first_row = screen->cursor;
    else if (screen->cursor >= screen->first_row + room)
        screen->first_row = screen->cursor + 1 - room;
    for (size_t index = screen->first_row; index < page->rows.count && row < LINES - 1; index++)
        draw_line(row++, page->rows.items[index], index == screen->cursor);
    move(LINES - 1, 0);
    clrtoeol();
    draw_line(LINES - 1, screen->message ? screen->message : keys, false);
    refresh();
}

static void move_cursor(struct screen *screen, long rows)
{
    long last = (long)screen->page.rows.count - 1, row = (long)screen->cursor + rows;

    if (last >= 0)
        replace(&screen->chosen,
                format_text("%s", screen->page.figures.items[row < 0      ? 0
                                                             : row > last ? last
                                                                          : row]
                                      ->name));
}

static void show_callers(struct screen *screen)
{
    if (screen->listing != LIST_FUNCTIONS || !screen->page.rows.count)
        return;
    PUSH(screen->callees, format_text("%s", screen->page.figures.items[screen->cursor]->name));
    replace(&screen->chosen, NULL);
}

static void go_back(struct screen *screen)
{
    if (screen->callees.count)
        replace(&screen->chosen, screen->callees.items[--screen->callees.count]);
}

static void show_listing(struct screen *screen, enum listing listing)
{
    while (screen->callees.count)
        go_back(screen);
    if (listing == LIST_KEYS && !screen->figures.measure.key[0])
        screen->message = format_text("This measure has no keys.");
    else
        screen->listing = listing;
}

static void show_next_measure(struct screen *screen)
{
    const struct figures *figures = &screen->figures;

    EACH (choice, figures->choices)
        if (strcmp(choice->name, figures->measure.name) == 0)
            replace(&screen->measure,
                    format_text("%s", figures->choices
                                          .items[(size_t)(choice + 1 - figures->choices.items) %
                                                 figures->choices.count]
                                          .name));
    if (figures->choices.count == 1)
        screen->message = format_text("There is no other measure.");
    work_out(screen);
}

/* Into a file that was not there. Returns what to tell the user. */
static char *save_dump(const struct held_dump *dump)
{
    for (unsigned number = 1;; number++) {
        char path[32];
        FILE *file;
        bool is_written;

        snprintf(path, sizeof path, "kprof-%u.out", number);
        if (!(file = fopen(path, "wbx")) && errno == EEXIST)
            continue;
        is_written = file && fwrite(dump->bytes, 1, dump->length, file) == dump->length;
        if (file && fclose(file) == 0 && is_written)
            return format_text("Saved all so far as %s.", path);
        char *message = format_text("Cannot save %s: %s.", path, strerror(errno));

        if (file)
            unlink(path);
        return message;
    }
}

static void save(struct screen *screen)
{
    struct moment all;
    char *problem = feed_moment(screen->feed, 0, &all);

    screen->message = problem ? format_text("Nothing to save: %s.", problem) : save_dump(&all.now);
    free(problem);
    moment_free(&all);
}

static void obey_key(struct screen *screen, int key)
{
    replace(&screen->message, NULL);
    if (key == KEY_UP || key == KEY_DOWN)
        move_cursor(screen, key == KEY_UP ? -1 : 1);
    else if (key == KEY_PPAGE || key == KEY_NPAGE)
        move_cursor(screen, key == KEY_PPAGE ? -LINES / 2 : LINES / 2);
    else if (key == '\n' || key == KEY_ENTER || key == KEY_RIGHT || key == 'c')
        show_callers(screen);
    else if (key == ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE)
        go_back(screen);
    else if (key == 'f' || key == 't' || key == 'k')
        show_listing(screen, key == 'f' ? LIST_FUNCTIONS : key == 't' ? LIST_THREADS : LIST_KEYS);
    else if (key == 'm')
        show_next_measure(screen);
    else if (key == 'p' || key == ' ')
        screen->is_paused = !screen->is_paused;
    else if (key == 's')
        save(screen);
    lay_out(screen);
}

/* The feed is read even while paused, or a device's buffer would overflow. */
static void run_screen(struct screen *screen)
{
    double due = 0;

    for (int key = ERR; key != 'q'; key = getch()) {
        double began = seconds_now();

        while (feed_read(screen->feed, 0) && seconds_now() < began + REFRESH_SECONDS)
            continue;
        if (key != ERR)
            obey_key(screen, key);
        if (!screen->is_paused && began >= due) {
            take_moment(screen);
            due = seconds_now() + REFRESH_SECONDS;
        } else if (key == ERR) {
            continue;
        }
        draw(screen);
    }
}

static void screen_free(struct screen *screen)
{
    while (screen->callees.count)
        go_back(screen);
    free(screen->callees.items);
    page_free(&screen->page);
    figures_free(&screen->figures);
    moment_free(&screen->moment);
    free(screen->problem);
    free(screen->message);
    free(screen->measure);
    free(screen->chosen);
}

bool watch_feed(struct feed *feed, const struct top_options *options, enum listing listing,
                struct inputs *inputs)
{
    struct screen screen = {feed, options, inputs, .listing = listing};
    FILE *keyboard = isatty(STDOUT_FILENO) ? fopen("/dev/tty", "r") : NULL;
    SCREEN *terminal;
    int errors;

    setlocale(LC_CTYPE, "");
    terminal = keyboard && (screen.warnings = tmpfile()) ? newterm(NULL, stdout, keyboard) : NULL;
    if (!terminal) {
        warn(!keyboard ? "top needs a terminal; --once prints one plain screen"
             : !screen.warnings
                 ? "cannot make a temporary file"
                 : "TERM names no terminal that is known; --once prints one plain screen");
        return false;
    }
    errors = dup(STDERR_FILENO);
    dup2(fileno(screen.warnings), STDERR_FILENO);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    set_escdelay(KEY_WAIT_MS);
    timeout(KEY_WAIT_MS);
    screen.measure = options->measure ? format_text("%s", options->measure) : NULL;
    run_screen(&screen);
    endwin();
    delscreen(terminal);
    dup2(errors, STDERR_FILENO);
    close(errors);
    fclose(screen.warnings);
    fclose(keyboard);
    screen_free(&screen);
    inputs->is_damaged = false; /* the screen has said so, and no result is written */
    return true;
}
