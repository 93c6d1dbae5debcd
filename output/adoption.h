/* Release 0.1 kept no ledger, and a folder may be copied without it. Its summary and its .pvd are then the record. */
#ifndef OUTPUT_ADOPTION_H
#define OUTPUT_ADOPTION_H

#include "output/ledger.h"

/* Enters the files of such a run. `was_used` says that valence has held the folder before. */
Status ledger_adopt(Ledger *ledger, bool was_used, Error *err);

#endif
