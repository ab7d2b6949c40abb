/* Functions shared by the libFuzzer targets. */
#pragma once

#include "features/message/message.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/*
 * Parses `headers` and `data` as one message, and checks the invariants that message.h documents.
 */
void fuzz_parse_message(const char *headers, const uint8_t *data, size_t size);

/* Checks that the components of `url` are consistent, and that parsing is idempotent. */
void fuzz_check_url(const Url *url);

/* Overwrites a reused memfd with `data`, and returns its path. */
const char *fuzz_write_file(const uint8_t *data, size_t size);
