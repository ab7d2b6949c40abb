/*
 * Fuzzes the model loader. The checksum is recomputed, and each model that loads scans a message.
 */
#include "classifier/scan.h"
#include "features/mime/message_parser.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* Most mutations preserve offsets, and are near the section table or the model description. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const size_t window = 32;
    if (size <= window || seed % 16 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const uint8_t *description = memmem(data, size, "\"layers\"", strlen("\"layers\""));
    gint32 centre = description && g_rand_boolean(random) ? (gint32)(description - data) : 0;
    gint32 max_distance = 1 << g_rand_int_range(random, 8, 22);
    gint32 offset = abs(centre + g_rand_int_range(random, -max_distance, max_distance));
    LLVMFuzzerMutate(data + offset % (size - window), window, window);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char mail[] = "From: Bank <a@bank.example>\nSubject: Your account\n\n"
                               "Confirm your password at https://bank.example.net/login today.\n";
    message_init();
    g_autofree guint8 *finalised = g_memdup2(data, size);
    model_file_finalise_header(finalised, size);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Model) model = model_open(fuzz_write_file(finalised, size), &error);
    g_assert(!model != !error);
    if (model) {
        g_autoptr(Scanner) scanner = scanner_new(model, nullptr);
        scan_result_free(
            scanner_scan(scanner, (const guint8 *)mail, sizeof mail - 1, MESSAGE_SCOPE_ALL, true));
    }
    return 0;
}
