/* Option parsing, error reporting and cleanup for the commands that train or generate. */
#pragma once

#include "base/command.h"

/* `options` is the structure that the command's option entries point into. */
typedef bool CommandFunction(const void *options, GError **error);

/*
 * Parses `argv`, calls `run`, reports any error and returns the exit status. It frees the strings
 * and string arrays that the entries of `syntax` point to, which must be nullptr on entry.
 */
int command_runner_execute(const CommandSyntax *syntax, char **argv, CommandFunction *run,
                           const void *options);
