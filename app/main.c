#include "app/commands/commands.h"
#include "base/clock.h"

#include <errno.h>
#include <locale.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_warning(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "valence: warning: %s\n", message);
}

static void print_progress(void *context, const char *message)
{
    static const double interval = 3;
    double *last = context;
    if (clock_seconds() - *last < interval)
        return;
    *last = clock_seconds();
    fprintf(stderr, "valence: %s\n", message);
}

static Status execute(int argc, char **argv, Error *err)
{
    static Status (*const commands[COMMAND_COUNT])(const Options *, const Log *, Error *) = {
        [COMMAND_RUN] = command_run,     [COMMAND_COMPARE] = command_compare, [COMMAND_VALIDATE] = command_validate,
        [COMMAND_CHECK] = command_check, [COMMAND_INFO] = command_info,
    };
    SCOPED(options_release) Options options = {0};
    TRY(options_parse(argc, argv, &options, err));
    if (options.help || options.version) {
        fputs(options.help ? usage_text : "valence " VALENCE_VERSION "\n", stdout);
        return STATUS_OK;
    }
    if (options.threads)
        omp_set_num_threads(options.threads);
    double last_progress = clock_seconds();
    const Log log = options.quiet ? (Log){0} : (Log){print_warning, print_progress, &last_progress};
    return commands[options.command](&options, &log, err);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* names are UTF-8 whatever the user's locale */
    signal(SIGXFSZ, SIG_IGN);       /* so that a file size limit is a failed write like any other */
    Error err = {0};
    Status status = execute(argc, argv, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == STATUS_OK)
        status = FAIL(&err, STATUS_MACHINE, "cannot write to standard output: %s", strerror(errno));
    if (status != STATUS_OK)
        fprintf(stderr, "valence: error: %s\n", err.message);
    return (int)status;
}
