/* Implements ISO 32000, section 7.4. */
#include "features/pdf_objects/pdf_filter.h"

#include "features/pdf_objects/pdf_syntax.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

constexpr int TIFF_PREDICTOR = 2;
constexpr int FIRST_PNG_PREDICTOR = 10;
constexpr guint LZW_CLEAR_CODE = 256;
constexpr guint LZW_END_CODE = 257;
constexpr guint LZW_CODE_COUNT = 4096;

/* Costs in work units. */
constexpr int DEFLATE_BLOCK_COST = 1500;
constexpr int INPUT_BYTE_COST = 6;
constexpr int OUTPUT_BYTE_COST = 2;
constexpr int FILTER_COST = 1000;
constexpr int FILTER_ROW_COST = 10;
constexpr int PREDICTED_BYTE_COST = 3;
constexpr int INFLATE_STEP_BYTES = 256 * 1024;

static void inflate_data(GString *out, Bytes data, size_t max_size, WorkBudget *work)
{
    z_stream stream = {.next_in = (const Bytef *)data.data, .avail_in = (uInt)data.size};
    int status = inflateInit(&stream);
    /* The output is used even if its checksum is wrong. */
    inflateValidate(&stream, false);
    while (status == Z_OK && out->len < max_size && work_reserve(work, DEFLATE_BLOCK_COST)) {
        size_t output_offset = out->len;
        size_t input_size = stream.avail_in;
        g_string_set_size(
            out, MIN(max_size, output_offset + MIN(output_offset + 4096, INFLATE_STEP_BYTES)));
        stream.next_out = (Bytef *)out->str + output_offset;
        stream.avail_out = (uInt)(out->len - output_offset);
        /* Empty deflate blocks use CPU time but produce no output, so each block is charged. */
        status = inflate(&stream, Z_BLOCK);
        g_string_truncate(out, out->len - stream.avail_out);
        work_charge(work, INPUT_BYTE_COST * (input_size - stream.avail_in) +
                              OUTPUT_BYTE_COST * (out->len - output_offset));
    }
    inflateEnd(&stream);
}

static void append_group(GString *out, guint32 group, gssize size)
{
    group = GUINT32_TO_BE(group);
    g_string_append_len(out, (const char *)&group, size);
}

static void decode_base85(GString *out, Bytes data, size_t max_size)
{
    guint32 group = 0;
    int digit_count = 0;
    for (size_t i = 0; i < data.size && data.data[i] != '~' && out->len < max_size; i++) {
        char c = data.data[i];
        if (c >= '!' && c <= 'u') {
            group = group * 85 + (guint)(c - '!');
            digit_count++;
        }
        if (digit_count == 5 || (c == 'z' && digit_count == 0)) {
            append_group(out, group, 4);
            group = digit_count = 0;
        }
    }
    for (int i = digit_count; i < 5; i++)
        group = group * 85 + 84;
    append_group(out, group, MAX(digit_count - 1, 0));
}

static void decode_run_length(GString *out, Bytes rest, size_t max_size)
{
    while (rest.size > 1 && (guchar)rest.data[0] != 128 && out->len < max_size) {
        size_t code = (guchar)rest.data[0];
        if (code < 128) {
            bytes_append(out, bytes_get_prefix(bytes_skip(rest, 1), code + 1));
        } else {
            size_t offset = out->len;
            memset(g_string_set_size(out, offset + 257 - code)->str + offset, rest.data[1],
                   257 - code);
        }
        rest = bytes_skip(rest, code < 128 ? code + 2 : 2);
    }
}

/* A table entry is a range of `out`: one code's output and the first byte of the next code's. */
static void decode_lzw(GString *out, Bytes data, size_t max_size, bool has_early_change)
{
    size_t offsets[LZW_CODE_COUNT];
    guint16 sizes[LZW_CODE_COUNT];
    guint next_code = LZW_END_CODE + 1;
    guint32 bits = 0;
    guint bit_count = 0;
    for (size_t i = 0; i < data.size && out->len < max_size; i++) {
        bits = bits << 8 | (guchar)data.data[i];
        bit_count += 8;
        guint width = MIN(g_bit_storage(next_code - 1 + has_early_change), 12);
        if (bit_count < width)
            continue;
        bit_count -= width;
        guint code = bits >> bit_count & ((1U << width) - 1);
        if (code == LZW_CLEAR_CODE) {
            next_code = LZW_END_CODE + 1;
            continue;
        }
        if (code == LZW_END_CODE || code >= next_code)
            return;
        size_t offset = out->len;
        size_t size = code < LZW_CLEAR_CODE ? 1 : sizes[code];
        char *target = g_string_set_size(out, offset + size)->str + offset;
        if (code < LZW_CLEAR_CODE) {
            target[0] = (char)code;
        } else {
            /* The last byte of the newest entry is the first byte that this code writes. */
            memcpy(target, out->str + offsets[code], size - 1);
            target[size - 1] = out->str[offsets[code] + size - 1];
        }
        if (next_code < LZW_CODE_COUNT) {
            offsets[next_code] = offset;
            sizes[next_code++] = (guint16)(size + 1);
        }
    }
}

static int compute_paeth_predictor(int left, int above, int corner)
{
    int from_left = abs(above - corner);
    int from_above = abs(left - corner);
    int from_corner = abs(left + above - 2 * corner);
    return from_left <= MIN(from_above, from_corner) ? left
           : from_above <= from_corner               ? above
                                                     : corner;
}

/* Reverses PNG row filter type `filter` in `row`. `pixel_size` is the number of bytes per pixel. */
static void unfilter_row(guint filter, guint8 *row, const guint8 *above, size_t size,
                         size_t pixel_size)
{
    for (size_t i = 0; filter && i < size; i++) {
        int left = i >= pixel_size ? row[i - pixel_size] : 0;
        row[i] += filter == 1   ? left
                  : filter == 2 ? above[i]
                  : filter == 3 ? (left + above[i]) / 2
                                : compute_paeth_predictor(
                                      left, above[i], i >= pixel_size ? above[i - pixel_size] : 0);
    }
}

/* Adds to each sample of `row` the previous sample of its channel. */
static void reverse_tiff_predictor(guint8 *row, size_t size, const PdfFilter *filter)
{
    size_t depth = filter->bit_depth;
    size_t distance = filter->channel_count * depth;
    guint mask = (1U << depth) - 1;
    for (size_t bit = distance; bit + depth <= 8 * size; bit += depth) {
        guint8 *target = row + bit / 8;
        const guint8 *left = row + (bit - distance) / 8;
        if (depth == 16) {
            guint sum = (target[0] + left[0]) * 256U + target[1] + left[1];
            target[0] = (guint8)(sum >> 8);
            target[1] = (guint8)sum;
        } else {
            size_t shift = 8 - depth - bit % 8;
            guint sum = (*target >> shift) + (*left >> (8 - depth - (bit - distance) % 8));
            *target = (guint8)((*target & ~(mask << shift)) | (sum & mask) << shift);
        }
    }
}

static void reverse_predictor(GString *data, const PdfFilter *filter, WorkBudget *work)
{
    bool is_png = filter->predictor >= FIRST_PNG_PREDICTOR;
    guint depth = filter->bit_depth;
    if ((!is_png && filter->predictor != TIFF_PREDICTOR) || depth > 16 || (depth & (depth - 1)))
        return;
    size_t pixel_bits = (size_t)filter->channel_count * depth;
    size_t row_size = MIN((pixel_bits * filter->column_count + 7) / 8, data->len);
    work_charge(work, PREDICTED_BYTE_COST * data->len * (is_png ? 1 : 16 / depth) +
                          FILTER_ROW_COST * data->len / (row_size + 1));
    g_autofree guint8 *zero_row = g_malloc0(row_size);
    guint8 *row = (guint8 *)data->str;
    size_t output_size = 0;
    for (size_t offset = 0; offset + is_png < data->len; offset += row_size + is_png) {
        size_t size = MIN(row_size, data->len - offset - is_png);
        if (is_png) {
            guint type = (guchar)data->str[offset];
            memmove(row, data->str + offset + 1, size);
            unfilter_row(type, row, offset ? row - row_size : zero_row, size, (pixel_bits + 7) / 8);
        } else {
            reverse_tiff_predictor(row, size, filter);
        }
        row += size;
        output_size += size;
    }
    g_string_truncate(data, output_size);
}

PdfStreamState pdf_filter_decode(const PdfFilter *filter, Bytes data, size_t max_size,
                                 WorkBudget *work, GString *out)
{
    bool is_flate = pdf_is_name(filter->name, "FlateDecode Fl");
    bool is_lzw = pdf_is_name(filter->name, "LZWDecode LZW");
    if (!work_reserve(work, FILTER_COST + (is_flate ? 0 : 2 * INPUT_BYTE_COST * data.size)))
        return PDF_STREAM_UNDECODED;
    size_t capacity = MIN(max_size, (size_t)work_get_remaining(work) / OUTPUT_BYTE_COST);
    if (is_flate)
        inflate_data(out, data, max_size, work);
    else if (is_lzw)
        decode_lzw(out, data, capacity, filter->has_early_change);
    else if (pdf_is_name(filter->name, "RunLengthDecode RL"))
        decode_run_length(out, data, capacity);
    else if (pdf_is_name(filter->name, "ASCII85Decode A85"))
        decode_base85(out, data, capacity);
    else if (pdf_is_name(filter->name, "ASCIIHexDecode AHx"))
        bytes_decode_hex(out, bytes_split(&data, '>'));
    else
        return PDF_STREAM_UNDECODED;
    work_charge(work, is_flate ? 0 : OUTPUT_BYTE_COST * out->len);
    bool is_truncated = out->len >= max_size;
    g_string_truncate(out, max_size);
    if (is_flate || is_lzw)
        reverse_predictor(out, filter, work);
    return is_truncated ? PDF_STREAM_TRUNCATED : PDF_STREAM_COMPLETE;
}
