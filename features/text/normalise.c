/* Removes invisible characters, and maps compatibility forms and homoglyphs, word by word. */
#include "features/text/normalise.h"

#include "features/util/bytes.h"

#include <stdatomic.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>
#include <unicode/ustring.h>

/* A word with more UTF-16 code units is normalised in chunks. */
constexpr int MAX_WORD_UNITS = 128;
/* NFKC expands one code unit to at most 18. */
constexpr int MAX_NORMALISED_UNITS = (MAX_WORD_UNITS + 2) * 18;
/*
 * Number of bytes examined on each side of a word to distinguish spoofed Latin from Russian or
 * Greek.
 */
constexpr int CONTEXT_BYTES = 48;

constexpr gunichar SOFT_HYPHEN = 0xad;
constexpr gunichar FIRST_ACCENT = 0x300;
constexpr gunichar FIRST_OVERLAY = 0x334;
constexpr gunichar NON_JOINER = 0x200c;
constexpr gunichar JOINER = 0x200d;
constexpr gunichar BRAILLE_BLANK = 0x2800;

typedef struct {
    UChar units[MAX_NORMALISED_UNITS];
    int32_t length;
    guint invisible_count;
    bool is_styled;
} Word;

/* Pairs of a homoglyph and its Latin letter that Unicode's confusables data does not map. */
static const char extra_homoglyphs[] = "ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz"
                                       "вbкkмmнhтtпnиuшwьbєeԑeεeηnκkτtωwχxμuβbςcϲc";

static bool is_invisible(gunichar c)
{
    return c >= SOFT_HYPHEN && u_hasBinaryProperty((UChar32)c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

static bool is_mark(gunichar c)
{
    return U_GET_GC_MASK((UChar32)c) & U_GC_M_MASK;
}

/* Unicode classifies circled and squared letters as symbols, but they are read as letters. */
static bool is_enclosed_letter(gunichar c)
{
    return (c >= 0x24b6 && c <= 0x24e9) || (c >= 0x1f130 && c <= 0x1f149);
}

static bool is_letter_or_digit(gunichar c)
{
    if (c < 0x100)
        return c < 0x80 ? g_ascii_isalnum(c) : c >= 0xc0 && c != 0xd7 && c != 0xf7;
    return u_isalnum((UChar32)c) || is_enclosed_letter(c) || (c >= 0x2160 && c <= 0x217f);
}

static UScriptCode get_script(gunichar c)
{
    UErrorCode status = U_ZERO_ERROR;
    return uscript_getScript((UChar32)c, &status);
}

/*
 * Returns whether `c` is a letter or digit of a script that needs no invisible characters inside
 * words.
 */
static bool is_alphabetic(gunichar c)
{
    UScriptCode script = get_script(c);
    return is_letter_or_digit(c) && (script == USCRIPT_LATIN || script == USCRIPT_COMMON ||
                                     script == USCRIPT_CYRILLIC || script == USCRIPT_GREEK);
}

static char find_extra_homoglyph(gunichar c)
{
    const char *found = g_utf8_strchr(extra_homoglyphs, -1, c);
    return found ? *g_utf8_next_char(found) : '\0';
}

static char compute_latin_homoglyph(gunichar c)
{
    if (find_extra_homoglyph(c))
        return find_extra_homoglyph(c);
    static USpoofChecker *checker;
    UErrorCode status = U_ZERO_ERROR;
    if (g_once_init_enter(&checker))
        g_once_init_leave(&checker, uspoof_open(&status));

    char letter[8] = "";
    int length = g_unichar_to_utf8(c, letter);
    char skeleton[32] = "";
    uspoof_getSkeletonUTF8(checker, 0, letter, length, skeleton, sizeof skeleton - 1, &status);
    if (U_FAILURE(status) || !g_ascii_isalpha(skeleton[0]) ||
        (skeleton[1] && strcmp(skeleton, "rn") != 0))
        return 0;
    /* ICU's confusable skeleton maps "m" to "rn" and "I" to "l". */
    return skeleton[1] ? 'm' : skeleton[0] == 'l' && u_isupper((UChar32)c) ? 'I' : skeleton[0];
}

/* Returns the ASCII homoglyph of the non-ASCII letter `c`, or 0. */
static char get_latin_homoglyph(gunichar c)
{
    enum {
        UNKNOWN,
        NONE
    };
    static atomic_char cache[0x20000];
    if (c >= G_N_ELEMENTS(cache))
        return 0;
    char homoglyph = atomic_load_explicit(&cache[c], memory_order_relaxed);
    if (homoglyph == UNKNOWN) {
        homoglyph = compute_latin_homoglyph(c);
        atomic_store_explicit(&cache[c], homoglyph ? homoglyph : NONE, memory_order_relaxed);
    }
    return homoglyph == NONE ? 0 : homoglyph;
}

/*
 * Excludes the letters of modern Latin alphabets, such as Turkish dotless i, which are never
 * treated as homoglyphs.
 */
static bool is_non_latin_letter(gunichar c)
{
    return c >= 0x250 && (c < 0x1e00 || c > 0x1eff) && c != 0x259 && u_isalpha((UChar32)c);
}

/*
 * Returns whether `word` and the CONTEXT_BYTES around it contain Latin letters, and no letters of
 * another script except confusable homoglyphs.
 */
static bool has_latin_context(Bytes text, Bytes word)
{
    const char *cursor = word.data - MIN(word.data - text.data, CONTEXT_BYTES);
    const char *end =
        bytes_get_end(word) + MIN(bytes_get_end(text) - bytes_get_end(word), CONTEXT_BYTES);
    bool has_latin = false;
    for (; cursor < end; cursor++) {
        gunichar c = (guchar)*cursor >= 0xc0 ? g_utf8_get_char(cursor) : 0;
        has_latin |= g_ascii_isalpha(*cursor) || get_script(c) == USCRIPT_LATIN;
        if (is_non_latin_letter(c) && get_script(c) != USCRIPT_LATIN &&
            (!get_latin_homoglyph(c) || find_extra_homoglyph(c)))
            return false;
    }
    return has_latin;
}

/* Reads the word at `cursor` into `word`, omitting invisible characters. Returns its end. */
static const char *read_word(const char *cursor, const char *end, Word *word)
{
    gunichar previous = 0;
    guint removed_count = 0;
    guint run_length = 0;
    for (; cursor < end && word->length < MAX_WORD_UNITS; cursor = g_utf8_next_char(cursor)) {
        gunichar c = g_utf8_get_char(cursor);
        if (is_invisible(c)) {
            bool follows_alphabetic = is_alphabetic(previous);
            if (follows_alphabetic || !previous || (c != JOINER && c != NON_JOINER)) {
                /* Legitimate hyphenation never isolates a single letter. */
                removed_count += follows_alphabetic && (c != SOFT_HYPHEN || run_length == 1);
                run_length = 0;
                continue;
            }
        } else if (!is_letter_or_digit(c) && !is_mark(c)) {
            break;
        }
        word->invisible_count += is_letter_or_digit(c) ? removed_count : 0;
        word->is_styled |= (c >= 0x1d400 && c <= 0x1d7ff) || is_enclosed_letter(c) ||
                           (c >= 0xff21 && c <= 0xff5a) ||
                           (c >= 0x210a && c <= 0x217f && c != 0x2126);
        U16_APPEND_UNSAFE(word->units, word->length, c);
        previous = c;
        removed_count = 0;
        run_length++;
    }
    return cursor;
}

static void apply_nfkc(Word *word)
{
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *nfkc = unorm2_getNFKCInstance(&status);
    if (unorm2_spanQuickCheckYes(nfkc, word->units, word->length, &status) == word->length)
        return;
    UChar original[MAX_WORD_UNITS + 2];
    u_memcpy(original, word->units, word->length);
    int32_t length =
        unorm2_normalize(nfkc, original, word->length, word->units, MAX_NORMALISED_UNITS, &status);
    word->length = U_SUCCESS(status) ? length : 0;
}

/*
 * Returns whether `c` is a combining mark that NFKC did not compose with the Latin `letter`.
 * Accents on a non-ASCII letter are excluded, because some languages stack them.
 */
static bool is_decorative_mark(gunichar c, gunichar letter)
{
    return letter >= 'A' && letter < 0x250 && c >= (letter < 0x80 ? FIRST_ACCENT : FIRST_OVERLAY) &&
           is_mark(c);
}

/* Normalises the word at `start` in `text` and appends it to `out`. Returns its end. */
static const char *append_word(GString *out, Bytes text, const char *start,
                               NormalisationCounts *counts)
{
    Word word;
    word.length = 0;
    word.invisible_count = 0;
    word.is_styled = false;
    const char *end = read_word(start, bytes_get_end(text), &word);
    apply_nfkc(&word);

    guint latin_count = 0;
    guint homoglyph_count = 0;
    guint non_homoglyph_count = 0;
    for (int32_t i = 0; i < word.length;) {
        gunichar c;
        U16_NEXT_UNSAFE(word.units, i, c);
        if (!is_non_latin_letter(c))
            latin_count += (guint)u_isalpha((UChar32)c);
        else if (get_latin_homoglyph(c))
            homoglyph_count++;
        else
            non_homoglyph_count++;
    }
    bool is_spoofed =
        homoglyph_count && !non_homoglyph_count && latin_count + homoglyph_count >= 2 &&
        (latin_count ||
         (homoglyph_count >= 3 && has_latin_context(text, bytes_from_range(start, end))));
    /* Units such as "μm" are normalised too, but are not counted as obfuscation. */
    counts->homoglyph_word_count += (is_spoofed && latin_count + homoglyph_count >= 3) ||
                                    (word.is_styled && !non_homoglyph_count && latin_count >= 2);

    gunichar previous = 0;
    for (int32_t i = 0; i < word.length;) {
        gunichar c;
        U16_NEXT_UNSAFE(word.units, i, c);
        if (is_decorative_mark(c, previous)) {
            word.invisible_count++;
            continue;
        }
        if (is_spoofed && is_non_latin_letter(c))
            c = (gunichar)get_latin_homoglyph(c);
        previous = c;
        g_string_append_unichar(out, c);
    }
    counts->invisible_count += word.invisible_count;
    return end;
}

/* Appends the non-word character at `cursor` to `out`. Returns the position after it. */
static const char *append_symbol(GString *out, const char *cursor, const char *end)
{
    gunichar c = g_utf8_get_char(cursor);
    cursor = g_utf8_next_char(cursor);
    if (u_isUWhiteSpace((UChar32)c) || c == BRAILLE_BLANK) {
        if (out->len && !g_ascii_isspace(out->str[out->len - 1]))
            g_string_append_c(out, ' ');
        return cursor;
    }
    bool is_fullwidth = c > 0xff00 && c < 0xff5f;
    if (c >= 0xa0)
        g_string_append_unichar(out, is_fullwidth ? c - 0xfee0 : c == 0x2024 ? '.' : c);
    if (!u_hasBinaryProperty((UChar32)c, UCHAR_EMOJI))
        return cursor;
    /* Joiners, variation selectors and tags are part of an emoji sequence, so they are kept. */
    for (; cursor < end && is_invisible(c = g_utf8_get_char(cursor));
         cursor = g_utf8_next_char(cursor))
        if (c == JOINER || c == 0xfe0f || c > 0xe0000)
            g_string_append_unichar(out, c);
    return cursor;
}

/*
 * Returns the end of the run of ASCII and Latin-1 letters at `cursor`, which is already normalised.
 */
static const char *skip_latin1_run(const char *cursor, const char *end)
{
    while (cursor < end) {
        cursor += bytes_count_leading_ascii(bytes_from_range(cursor, end));
        if (cursor < end && (guchar)*cursor != 0xc3)
            return cursor;
        cursor = MIN(cursor + 2, end);
    }
    return end;
}

void normalise_append(GString *out, const char *text, size_t length, NormalisationCounts *counts)
{
    NormalisationCounts unused = {0};
    const char *end = text + length;
    for (const char *cursor = text; cursor < end;) {
        const char *run_end = skip_latin1_run(cursor, end);
        gunichar c = run_end < end ? g_utf8_get_char(run_end) : 0;
        bool is_in_word = is_letter_or_digit(c) || is_invisible(c) || is_mark(c);
        while (is_in_word && run_end > cursor &&
               is_letter_or_digit(g_utf8_get_char(g_utf8_prev_char(run_end))))
            run_end = g_utf8_prev_char(run_end);
        g_string_append_len(out, cursor, run_end - cursor);
        if (run_end == end)
            break;
        cursor = is_in_word
                     ? append_word(out, (Bytes){text, length}, run_end, counts ? counts : &unused)
                     : append_symbol(out, run_end, end);
    }
}

size_t normalise_get_cost(const char *text, size_t length)
{
    return 2 * length + 150 * bytes_count_non_ascii((Bytes){text, length});
}

char *normalise_to_ascii(const char *text)
{
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(nullptr);
    for (const char *cursor = valid; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar decomposition[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        gunichar original = g_utf8_get_char(cursor);
        if (is_invisible(original) || is_mark(original))
            continue;
        /*
         * Symbols such as the trade mark sign are separators, so they are not decomposed to
         * letters.
         */
        gsize count =
            g_unichar_fully_decompose(original, is_letter_or_digit(original) || original > 0xff00,
                                      decomposition, G_N_ELEMENTS(decomposition));
        for (gsize i = 0; i < count; i++) {
            gunichar c = decomposition[i];
            if (c < 0x80 || (u_isalpha((UChar32)c) && get_latin_homoglyph(c))) {
                g_string_append_c(out,
                                  bytes_char_to_lower(c < 0x80 ? (char)c : get_latin_homoglyph(c)));
            } else if (!is_mark(c)) {
                char letter[8] = "";
                g_unichar_to_utf8(g_unichar_tolower(c), letter);
                g_autofree char *transliterated = g_str_to_ascii(letter, "C");
                g_string_append(
                    out, transliterated[0] == '?' || !u_isalpha((UChar32)c) ? " " : transliterated);
            }
        }
    }
    return g_string_free(g_string_ascii_down(out), false);
}
