/* What a run has said on its way, kept for its report in a bounded space. */
#ifndef OUTPUT_JOURNAL_H
#define OUTPUT_JOURNAL_H

#include "base/archive.h"

enum { JOURNAL_WARNINGS = 32, JOURNAL_RESIDUALS = 2000 };

typedef struct {
    Error warnings[JOURNAL_WARNINGS];
    int warning_count;
    /* Of every `1 << halvings` iterations, the first. */
    double residuals[JOURNAL_RESIDUALS];
    int64_t iterations;
    int halvings;
} Journal;

void journal_add_warning(Journal *journal, const char *message);
void journal_add_residual(Journal *journal, double residual);
int journal_residual_count(const Journal *journal);
void journal_exchange(Journal *journal, Archive *archive);

#endif
