/* Fuzzes the search for lines of text. The first two bytes give the width and the vertical scale.
 */
#include "features/ocr/text_lines.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || size - 2 <= data[0])
        return 0;
    int width = data[0] + 1;
    int scale = data[1] % 8 + 1;
    int height = (int)((size - 2) / width) * scale;
    g_autofree guint8 *pixels = g_malloc_n(height, width);
    for (int y = 0; y < height; y++)
        memcpy(pixels + (size_t)y * width, data + 2 + (size_t)(y / scale) * width, width);
    PixelView image = {pixels, width, height};
    TextLayout layout = text_lines_find(image);
    for (guint i = 0; i < layout.lines->len; i++) {
        const TextBox *line = &g_array_index(layout.lines, TextBox, i);
        g_assert_true(line->left >= 0 && line->left < line->right && line->right <= width);
        g_free((guint8 *)text_lines_crop(image, layout.slope, line).pixels);
    }
    g_array_unref(layout.lines);
    return 0;
}
