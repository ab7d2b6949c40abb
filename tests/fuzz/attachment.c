/* Fuzzes the parsers of PDFs, images, archives and calendars. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_parse_message("Content-Type: application/octet-stream; name=file\n\n", data, size);
    return 0;
}
