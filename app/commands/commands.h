#ifndef APP_COMMANDS_COMMANDS_H
#define APP_COMMANDS_COMMANDS_H

#include "app/options.h"

Status command_run(const Options *options, const Log *log, Error *err);
Status command_compare(const Options *options, const Log *log, Error *err);
Status command_validate(const Options *options, const Log *log, Error *err);
Status command_check(const Options *options, const Log *log, Error *err);
Status command_info(const Options *options, const Log *log, Error *err);

#endif
