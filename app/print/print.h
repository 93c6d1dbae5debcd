/* The library's JSON reports, for people. */
#ifndef APP_PRINT_PRINT_H
#define APP_PRINT_PRINT_H

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* The left column. */
#define LABEL "%-18s "

static inline json_t *member(const json_t *object, const char *name)
{
    return json_object_get(object, name);
}

/* What is missing is 0, or empty. */
static inline double number(const json_t *object, const char *name)
{
    return json_number_value(member(object, name));
}

static inline double number_in(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

static inline const char *text(const json_t *object, const char *name)
{
    const char *value = json_string_value(member(object, name));
    return value ? value : "";
}

static inline void print_vector(const json_t *vector, const char *after)
{
    printf("(%.6g, %.6g, %.6g)%s", number_in(vector, 0), number_in(vector, 1), number_in(vector, 2), after);
}

/* A report without `load_steps` is its own only one. */
static inline size_t load_step_count(const json_t *report)
{
    return member(report, "load_steps") ? json_array_size(member(report, "load_steps")) : 1;
}

/* Gives one of them, after a line with its name if it has one. */
static inline const json_t *start_load_step(const json_t *report, size_t index)
{
    const json_t *step = json_array_get(member(report, "load_steps"), index);
    if (step)
        printf("\n" LABEL "%zu: %s\n", "load step", index + 1, text(step, "name"));
    return step ? step : report;
}

static inline bool is_analysis(const json_t *report, const char *name)
{
    return strcmp(text(report, "analysis"), name) == 0;
}

void print_counts(const json_t *report);
/* The mesh and the back end of a command that solves. */
void print_header(const json_t *report);

void print_mesh(const json_t *report);
void print_model(const json_t *report);
void print_run(const json_t *report);
void print_validation(const json_t *report);
void print_devices(const json_t *report);
void print_comparison(const json_t *report);
void print_comparison_csv(const json_t *report);
void print_sweep(const json_t *report);
void print_sweep_csv(const json_t *report);
void print_starting_config(const json_t *mesh, const char *path);

#endif
