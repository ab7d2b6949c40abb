/* Fuzzes the parsers of Outlook .msg files, TNEF, signed data, calendars and inline uuencode. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_parse_message("Content-Type: application/vnd.ms-outlook\n\n", data, size);
    if (memmem(data, size, "begin ", strlen("begin ")))
        fuzz_parse_message("Content-Type: text/plain\n\n", data, size);
    return 0;
}
