/* Tests QR codes in BMP and WebP images, and codes that are cut into several images. */
#include "tests/support/qr_code.h"

constexpr int MODULE_PIXELS = 3;
constexpr int MARGIN = 2;
constexpr int SIDE = (QR_CODE_SIDE + 2 * MARGIN) * MODULE_PIXELS;

typedef struct {
    const char *name;
    guint header_size;
    guint bit_count;
    guint compression;
    guint32 values[2]; /* The light and the dark pixel. */
    guint32 masks[4];
    bool is_top_down;
} BmpFormat;

typedef struct {
    int x;
    int y;
    int width;
    int height;
} Rectangle;

static void append_integer(GString *out, guint32 value, guint size)
{
    for (guint i = 0; i < size; i++)
        g_string_append_c(out, (char)(value >> 8 * i));
}

static guint32 get_value(const BmpFormat *format, int x, int y)
{
    return format->values[qr_code_is_dark(x / MODULE_PIXELS - MARGIN, y / MODULE_PIXELS - MARGIN)];
}

static void append_packed_row(GString *out, const BmpFormat *format, Rectangle row, guint alignment)
{
    size_t start = out->len;
    for (int x = 0; x < row.width; x++) {
        guint32 value = get_value(format, row.x + x, row.y);
        guint bit = x * format->bit_count % 8;
        if (bit == 0)
            append_integer(out, value, (format->bit_count + 7) / 8);
        if (format->bit_count < 8)
            out->str[out->len - 1] =
                (char)((bit ? out->str[out->len - 1] : 0) | value << (8 - format->bit_count - bit));
    }
    while ((out->len - start) % alignment)
        g_string_append_c(out, 0);
}

/* Encodes the modules in turn as an absolute run, and as an encoded run or, if light, a delta. */
static void append_rle_row(GString *out, const BmpFormat *format, int y)
{
    for (int x = 0; x < SIDE; x += MODULE_PIXELS) {
        guint32 value = get_value(format, x, y);
        if (x % 2) {
            append_integer(out, MODULE_PIXELS << 8, 2);
            append_packed_row(out, format, (Rectangle){x, y, MODULE_PIXELS, 1}, 2);
        } else if (value == format->values[0]) {
            append_integer(out, 2 << 8 | MODULE_PIXELS << 16, 4);
        } else {
            append_integer(out, MODULE_PIXELS | value * (format->bit_count == 4 ? 0x11 : 1) << 8,
                           2);
        }
    }
    append_integer(out, 0, 2);
}

/* Returns a BMP file of `area`. Its palette has the two entries white and black. */
static GString *encode_bmp(const BmpFormat *format, Rectangle area)
{
    guint32 header[31] = {format->header_size,
                          area.width,
                          format->is_top_down ? -area.height : area.height,
                          1 | format->bit_count << 16,
                          format->compression,
                          [8] = 2};
    memcpy(header + 10, format->masks, sizeof format->masks);
    guint header_size = MAX(format->header_size, format->masks[0] ? 56 : 0);
    GString *out = g_string_new("BM");
    const guint32 file_header[] = {0, 0, 14 + header_size + 8};
    for (size_t i = 0; i < G_N_ELEMENTS(file_header); i++)
        append_integer(out, file_header[i], 4);
    for (guint i = 0; i < header_size / 4; i++)
        append_integer(out, header[i], 4);
    append_integer(out, 0xffffff, 4);
    append_integer(out, 0, 4);
    for (int i = 0; i < area.height; i++) {
        int y = area.y + (format->is_top_down ? i : area.height - 1 - i);
        if (format->compression == 1 || format->compression == 2)
            append_rle_row(out, format, y);
        else
            append_packed_row(out, format, (Rectangle){area.x, y, area.width, 1}, 4);
    }
    return out;
}

static void assert_file_links(const char *name, Bytes file, const char *expected)
{
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/octet-stream", "file", file);
    qr_code_assert_links(name, mail, expected);
}

static void test_bmp_formats_yield_the_link([[maybe_unused]] void **state)
{
    static const BmpFormat formats[] = {
        {"1 bit", 40, 1, .values = {0, 1}},
        {"2 bits", 40, 2, .values = {0, 1}},
        {"4 bits, OS/2 2.x", 64, 4, .values = {0, 1}},
        {"8 bits, top-down", 108, 8, .values = {0, 1}, .is_top_down = true},
        {"RLE8", 40, 8, 1, .values = {0, 1}},
        {"RLE4", 40, 4, 2, .values = {0, 1}},
        {"16 bits", 40, 16, .values = {0x7fff, 0x8010}},
        {"24 bits", 40, 24, .values = {0xffffff, 0x000080}},
        {"32 bits with an unused byte", 40, 32, .values = {0xffffffff, 0x01000000}},
        {"10-bit fields",
         40,
         32,
         3,
         {0x20080200, 0x0ff3fcff},
         .masks = {0x3ff00000, 0xffc00, 0x3ff}},
        {"only alpha", 124, 32, 3, {0, 0xff}, .masks = {0xff000000, 0xff0000, 0xff00, 0xff}},
        {"alpha fields", 40, 16, 6, {0, 0xf000}, .masks = {0xf00, 0xf0, 0xf, 0xf000}},
        {"all alpha 0", 124, 32, 3, {0xffffff, 0}, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GString) file = encode_bmp(&formats[i], (Rectangle){0, 0, SIDE, SIDE});
        assert_file_links(formats[i].name, bytes_from_gstring(file), QR_CODE_URL);
        assert_file_links(formats[i].name, (Bytes){file->str, file->len - 15}, QR_CODE_URL);
        for (size_t size = 0; size < 160; size += 3)
            assert_file_links(formats[i].name, (Bytes){file->str, size}, "");
    }
}

static void test_files_of_other_encoders_yield_the_link([[maybe_unused]] void **state)
{
    static const char *const names[] = {"qr-rle.bmp",       "qr-os2.bmp",      "qr-565.bmp",
                                        "qr.webp",          "qr-alpha.webp",   "qr-page.webp",
                                        "qr-lossless.webp", "qr-animated.webp"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Bytes file = case_get_file(names[i]);
        assert_file_links(names[i], file, QR_CODE_URL);
        assert_file_links(names[i], bytes_get_prefix(file, 60), "");
    }
    Bytes animation = case_get_file("qr-animated.webp");
    assert_file_links("truncated", bytes_get_prefix(animation, animation.size - 10), QR_CODE_URL);
}

typedef struct {
    const char *name;
    int column_count;
    int row_count;
    bool is_column_major;
    bool uses_data_urls;
} Split;

/* Returns a message that displays an unrelated image and then the pieces, in reverse part order. */
static GString *create_split_message(const Split *split)
{
    static const BmpFormat format = {"", 40, 1, .values = {0, 1}};
    GString *mail = g_string_new(MULTIPART("related") HTML);
    g_autoptr(GString) parts = g_string_new(END);
    for (int i = -1; i < split->column_count * split->row_count; i++) {
        int column = split->is_column_major ? i / split->row_count : i % split->column_count;
        int row = split->is_column_major ? i % split->row_count : i / split->column_count;
        Rectangle area = {.x = SIDE * column / split->column_count, SIDE * row / split->row_count};
        area.width = SIDE * (column + 1) / split->column_count - area.x;
        area.height = SIDE * (row + 1) / split->row_count - area.y;
        g_autoptr(GString) file =
            encode_bmp(&format, i < 0 ? (Rectangle){30, 30, SIDE, SIDE} : area);
        g_autofree char *encoded = g_base64_encode((const guchar *)file->str, file->len);
        if (split->uses_data_urls) {
            g_string_append_printf(mail, "<img src='data:image/bmp;base64,%s'>", encoded);
            continue;
        }
        g_string_append_printf(mail, "<img src='cid:%d%%40a.example'>", i);
        g_autoptr(GString) part = g_string_new(nullptr);
        g_string_printf(part, NEXT "Content-ID: <%d@a.example>\n", i);
        case_append_file(part, "image/bmp", "a.bmp", bytes_from_gstring(file));
        g_string_prepend(parts, part->str);
    }
    return g_string_append(mail, parts->str);
}

static void test_adjacent_images_are_joined([[maybe_unused]] void **state)
{
    static const Split splits[] = {
        {"side by side", 2, .row_count = 1},
        {"stacked", 1, .row_count = 3},
        {"strips narrower than a finder pattern", 12, .row_count = 1},
        {"a strip per module row", 1, 29, .uses_data_urls = true},
        {"a grid of unequal pieces", 2, .row_count = 2},
        {"a grid of equal pieces", 3, 3, .uses_data_urls = true},
        {"a grid of columns", 4, 3, .is_column_major = true},
        {"a fine grid", 8, .row_count = 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(splits); i++) {
        g_autoptr(GString) mail = create_split_message(&splits[i]);
        qr_code_assert_links(splits[i].name, mail, QR_CODE_URL);
        g_string_replace(mail, "<img ", "<img hidden ", 0);
        qr_code_assert_links(splits[i].name, mail, "");
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bmp_formats_yield_the_link),
        cmocka_unit_test(test_files_of_other_encoders_yield_the_link),
        cmocka_unit_test(test_adjacent_images_are_joined),
    };
    return cmocka_run_group_tests(tests, qr_code_set_up_group, case_tear_down_group);
}
