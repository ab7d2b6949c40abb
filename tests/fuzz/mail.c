/* Fuzzes the parsing of headers, MIME structure, transfer encodings and charsets. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_parse_message("", data, size);
    return 0;
}
