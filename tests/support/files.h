/* Scratch directories, and files in the source tree. */
#pragma once

#include "tests/support/assertions.h"

/* Creates a temporary directory that other users, such as an unprivileged milter, can search. */
char *create_scratch_directory(void);

/* Removes `path` recursively. Returns 0, or -1 on failure. */
int remove_scratch_directory(const char *path);

/* Declares a test whose working directory is a new scratch directory. */
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Both functions create the parent directories of `path`. */
void write_text(const char *path, const char *text);
void write_gzipped_text(const char *path, const char *text);

/* `name` is relative to $SOURCE_DIR. */
char *get_source_path(const char *name);
GBytes *read_source_file(const char *name);
char *read_source_text(const char *name);
