/* Errors travel up as a Status and one message; only app/ prints them. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

/* The first four are the program's exit statuses. */
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* the simulation or a validation failed */
    STATUS_BAD_INPUT = 2, /* the user can mend it by changing a file or an option */
    STATUS_MACHINE = 3,   /* no GPU, out of memory, a failed write */
    STATUS_STOPPED = 4,   /* at the wish of the log */
} Status;

typedef struct {
    char message[1024];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_format(Error *err, const char *format, ...) PRINTF_LIKE(2);
void error_append(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* Puts a place in front of the message of a failure, and passes the status on. */
Status error_locate(Error *err, Status status, const char *format, ...) PRINTF_LIKE(3);

#define FAIL(err, status, ...) (error_format(err, __VA_ARGS__), (status))

/* Returning early leaks nothing, because memory belongs to a Pool. */
#define TRY(call)                     \
    do {                              \
        const Status tried_ = (call); \
        if (tried_ != STATUS_OK)      \
            return tried_;            \
    } while (0)

/* So many things are done, of a total that is 0 where it is not known. */
typedef struct {
    const char *noun;
    int64_t done, total;
} Progress;

/* Where warnings and news of a long run go. A zeroed Log drops them. */
typedef struct {
    void (*warn)(void *context, const char *message);
    bool (*progress)(void *context, Progress progress, const char *detail); /* returns whether to stop */
    void (*residual)(void *context, double residual);                       /* of each iteration */
    void *context;
} Log;

void log_warning(const Log *log, const char *format, ...) PRINTF_LIKE(2);
/* Fails with STATUS_STOPPED if the log asks for a stop. */
Status log_progress(const Log *log, Progress progress, Error *err, const char *format, ...) PRINTF_LIKE(4);
void log_residual(const Log *log, double residual);

#endif
