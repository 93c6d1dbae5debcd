#include "output/journal.h"

#include "base/portable.h"

void journal_add_warning(Journal *journal, const char *message)
{
    if (journal->warning_count < JOURNAL_WARNINGS)
        error_format(&journal->warnings[journal->warning_count++], "%s", message);
}

int journal_residual_count(const Journal *journal)
{
    return (int)MIN(JOURNAL_RESIDUALS, DIVIDE_UP(journal->iterations, INT64_C(1) << journal->halvings));
}

void journal_add_residual(Journal *journal, double residual)
{
    if (journal->iterations >> journal->halvings == JOURNAL_RESIDUALS) {
        for (int k = 0; k < JOURNAL_RESIDUALS / 2; k++)
            journal->residuals[k] = journal->residuals[2 * k];
        journal->halvings++;
    }
    if (journal->iterations % (INT64_C(1) << journal->halvings) == 0)
        journal->residuals[journal->iterations >> journal->halvings] = residual;
    journal->iterations++;
}

void journal_exchange(Journal *journal, Archive *archive)
{
    EXCHANGE(archive, "iterations logged", journal->iterations);
    EXCHANGE(archive, "residual halvings", journal->halvings);
    archive_bytes(archive, "residuals", journal->residuals, journal_residual_count(journal) * (int64_t)sizeof(double));
}
