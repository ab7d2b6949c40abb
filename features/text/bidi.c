/* Applies ICU's bidirectional algorithm to the lines that have a right-to-left control. */
#include "features/text/bidi.h"

#include <unicode/ubidi.h>
#include <unicode/uchar.h>

/* Costs in work units. */
constexpr int LINE_COST = 1500;
constexpr int LINE_BYTE_COST = 150;
/* Without an override, a line is reordered only if this many letters are LTR for each RTL one. */
constexpr int MIN_LEFT_TO_RIGHT_RATIO = 10;
constexpr UChar HEBREW_ALEF = 0x5d0;

typedef struct {
    gunichar *characters;
    int32_t length;
    const UBiDiLevel *levels;
    int32_t *logical_indexes; /* The index into `characters` for each position on the screen. */
} Line;

/* Returns the first RLE, RLO, RLI or FSI in `text`, or nullptr. No other control reorders Latin. */
static const char *find_control(Bytes text)
{
    for (const char *found; (found = memchr(text.data, 0xe2, text.size));) {
        gunichar c = g_utf8_get_char(found);
        if (c == 0x202b || c == 0x202e || c == 0x2067 || c == 0x2068)
            return found;
        text = bytes_from_range(found + 1, bytes_get_end(text));
    }
    return nullptr;
}

static bool is_control(gunichar c)
{
    return u_hasBinaryProperty((UChar32)c, UCHAR_BIDI_CONTROL);
}

static bool is_right_to_left(gunichar c)
{
    UCharDirection direction = u_charDirection((UChar32)c);
    return direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC;
}

static bool is_left_to_right(gunichar c)
{
    return u_charDirection((UChar32)c) == U_LEFT_TO_RIGHT;
}

static bool is_mark(gunichar c)
{
    return u_charDirection((UChar32)c) == U_DIR_NON_SPACING_MARK;
}

/*
 * Returns one UTF-16 unit with the direction of `c`. Brackets become plain neutrals, because ICU
 * takes quadratic time to pair them.
 */
static UChar get_proxy_unit(gunichar c)
{
    if (c <= 0xffff)
        return u_getBidiPairedBracket((UChar32)c) == (UChar32)c ? (UChar)c : '!';
    return is_left_to_right(c) ? 'a' : is_right_to_left(c) ? HEBREW_ALEF : '!';
}

static bool needs_reordering(const Line *line)
{
    guint left_to_right_count = 0;
    guint right_to_left_count = 0;
    bool is_permuted = false;
    for (int32_t position = 0, previous = -1; position < line->length; position++) {
        int32_t index = line->logical_indexes[position];
        gunichar c = line->characters[index];
        bool is_letter = is_left_to_right(c) && !is_control(c);
        /* Only an override gives a left-to-right letter or a digit an odd level. */
        if ((is_letter || (c >= '0' && c <= '9')) && line->levels[index] % 2)
            return true;
        right_to_left_count += is_right_to_left(c) && !is_control(c);
        if (is_letter) {
            left_to_right_count++;
            is_permuted |= index < previous;
            previous = index;
        }
    }
    return is_permuted && left_to_right_count > MIN_LEFT_TO_RIGHT_RATIO * right_to_left_count;
}

/* Appends the character at `position` with its combining marks, unless it is a mark or a control.
 */
static void append_cluster(GString *out, const Line *line, int32_t position, bool may_mirror)
{
    int32_t index = line->logical_indexes[position];
    gunichar c = line->characters[index];
    if (is_mark(c) || is_control(c))
        return;
    g_string_append_unichar(
        out, may_mirror && line->levels[index] % 2 ? (gunichar)u_charMirror((UChar32)c) : c);
    while (++index < line->length && is_mark(line->characters[index]))
        g_string_append_unichar(out, line->characters[index]);
}

/* Returns the position of the last RTL letter before the next LTR letter or digit after `start`. */
static int32_t find_right_to_left_end(const Line *line, int32_t start)
{
    int32_t last = start;
    for (int32_t position = start; position < line->length; position++) {
        gunichar c = line->characters[line->logical_indexes[position]];
        if (is_left_to_right(c) || u_isdigit((UChar32)c))
            break;
        last = is_right_to_left(c) && !is_control(c) ? position : last;
    }
    return last;
}

/* Appends `line` from left to right, except for its runs of right-to-left script. */
static void append_in_reading_order(GString *out, const Line *line)
{
    for (int32_t start = 0; start < line->length;) {
        gunichar c = line->characters[line->logical_indexes[start]];
        int32_t last =
            is_right_to_left(c) && !is_control(c) ? find_right_to_left_end(line, start) : start;
        for (int32_t position = last; position >= start; position--)
            append_cluster(out, line, position, last == start);
        start = last + 1;
    }
}

/* Appends `text` to `out` in reading order. Returns whether that differs from its stored order. */
static bool append_line(GString *out, Bytes text)
{
    glong length;
    g_autofree gunichar *characters = g_utf8_to_ucs4_fast(text.data, (glong)text.size, &length);
    g_autofree UChar *units = g_new(UChar, (size_t)length);
    g_autofree int32_t *logical_indexes = g_new(int32_t, (size_t)length);
    for (glong i = 0; i < length; i++)
        units[i] = get_proxy_unit(characters[i]);
    UErrorCode status = U_ZERO_ERROR;
    UBiDi *bidi = ubidi_open();
    ubidi_setPara(bidi, units, (int32_t)length, UBIDI_LTR, nullptr, &status);
    ubidi_getVisualMap(bidi, logical_indexes, &status);
    Line line = {characters, (int32_t)length, ubidi_getLevels(bidi, &status), logical_indexes};
    bool is_reordered = U_SUCCESS(status) && needs_reordering(&line);
    if (is_reordered)
        append_in_reading_order(out, &line);
    else
        bytes_append(out, text);
    ubidi_close(bidi);
    return is_reordered;
}

GString *bidi_reorder(Bytes text, WorkBudget *work)
{
    const char *control = find_control(text);
    if (!control)
        return nullptr;
    g_autoptr(GString) out = g_string_sized_new(text.size);
    bool is_reordered = false;
    for (; control; control = find_control(text)) {
        const char *newline = memrchr(text.data, '\n', (size_t)(control - text.data));
        Bytes line = bytes_from_range(newline ? newline + 1 : text.data, bytes_get_end(text));
        line.size = bytes_count_until(line, "\n");
        bytes_append(out, bytes_from_range(text.data, line.data));
        size_t cost = LINE_COST + LINE_BYTE_COST * line.size;
        if (!work || work_reserve(work, cost))
            is_reordered |= append_line(out, line);
        else
            bytes_append(out, line);
        text = bytes_from_range(bytes_get_end(line), bytes_get_end(text));
    }
    return is_reordered ? bytes_append(g_steal_pointer(&out), text) : nullptr;
}

void bidi_append_normalised(GString *out, Bytes text, NormalisationCounts *counts)
{
    g_autoptr(GString) reordered = bidi_reorder(text, nullptr);
    text = reordered ? bytes_from_gstring(reordered) : text;
    normalise_append(out, text.data, text.size, counts);
    if (reordered && counts)
        counts->invisible_count++;
}
