/* Standard error, and the signals that stop a run. */
#ifndef APP_CONSOLE_H
#define APP_CONSOLE_H

#include <stdbool.h>
#include <valence.h>

typedef struct {
    bool quiet;
    bool on_terminal; /* progress is one line there, drawn over and over; in a log it is a plain line now and then */
    bool line_open;
    double shown_at;
} Console;

Console console_open(bool quiet);
int console_listen(void *context, valence_event event, const char *text);
void console_clear_line(Console *console);

/* From then on SIGINT and SIGTERM stop a run at its next report of progress. A second one ends it at once.
 * Call it before any thread is started. */
void console_catch_signals(void);
/* 0 if there has been none. */
int console_signal(void);

#endif
