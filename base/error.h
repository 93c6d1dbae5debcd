/* Errors travel up as a Status and one message; only app/ prints them. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

/* The values are the program's exit statuses. */
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* the simulation or a validation failed */
    STATUS_BAD_INPUT = 2, /* the user can mend it by changing a file or an option */
    STATUS_MACHINE = 3,   /* no GPU, out of memory, a failed write */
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

/* Where warnings and news of a long run go. A zeroed Log drops them. */
typedef struct {
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, const char *message);
    void *context;
} Log;

void log_warning(const Log *log, const char *format, ...) PRINTF_LIKE(2);
void log_progress(const Log *log, const char *format, ...) PRINTF_LIKE(2);

#endif
