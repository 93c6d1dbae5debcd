#include "app/console.h"

#include "base/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static atomic_int caught;
static sigset_t stopping;

/* `timeout` and batch systems signal a process and then its group, so a repeat within a second is the same wish. */
static void *await_signals(void *unused)
{
    int number = 0;
    sigwait(&stopping, &number);
    caught = number;
    for (const double first = clock_seconds(); clock_seconds() < first + 1;)
        sigwait(&stopping, &number);
    _exit(128 + number);
    return unused;
}

/* A handler would not do: METIS puts in its own for SIGTERM while it works. */
void console_catch_signals(void)
{
    pthread_t thread = {0};
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    if (pthread_create(&thread, NULL, await_signals, NULL) == 0)
        pthread_detach(thread);
    else
        pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
}

int console_signal(void)
{
    return caught;
}

Console console_open(bool quiet)
{
    return (Console){quiet, isatty(STDERR_FILENO), false, clock_seconds()};
}

void console_clear_line(Console *console)
{
    if (console->line_open)
        fputs("\r\033[K", stderr);
    console->line_open = false;
}

static void show_progress(Console *console, const char *text)
{
    struct winsize window = {0};
    if (clock_seconds() - console->shown_at < (console->on_terminal ? 0.2 : 3))
        return;
    console->shown_at = clock_seconds();
    console->line_open = console->on_terminal;
    if (!console->on_terminal) {
        fprintf(stderr, "valence: %s\n", text);
        return;
    }
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col - 1, text); /* a negative width is none */
}

int console_listen(void *context, valence_event event, const char *text)
{
    Console *console = context;
    if (console->quiet)
        return caught;
    if (event == VALENCE_PROGRESS) {
        show_progress(console, text);
    } else {
        console_clear_line(console);
        fprintf(stderr, "valence: %s%s\n", event == VALENCE_WARNING ? "warning: " : "", text);
    }
    return caught;
}
