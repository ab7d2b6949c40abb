/* Splits a text into words and sentences, and folds each word. */
#include "features/intent/folded_text.h"

/* A shorter line was not wrapped, so its end also ends a sentence. */
constexpr size_t MIN_WRAPPED_LINE_BYTES = 50;
constexpr size_t WINDOW_BYTES = 64;

/* The folded letters for U+00C0 to U+00FF. The two spaces are the signs "×" and "÷". */
static const char latin1_letters[] = "aaaaaaaceeeelllldnooooo ouuuuyts"
                                     "aaaaaaaceeeelllldnooooo ouuuuyty";

typedef struct {
    Bytes text;
    FoldedText out;
    size_t line_offset;
    guint sentence_index;
    bool is_quoted;
} FoldState;

static void begin_word(FoldState *state, size_t offset)
{
    state->out.words[state->out.word_count++] = (FoldedWord){
        (guint32)state->out.size, (guint32)offset, state->sentence_index, state->is_quoted};
}

/* Returns the folded letter for the accented letter at `offset`, or ' ' if there is none. */
static char get_accented_letter(Bytes text, size_t offset)
{
    return offset + 1 < text.size && (guchar)text.data[offset] == 0xc3
               ? latin1_letters[text.data[offset + 1] & 0x3f]
               : ' ';
}

/* Appends the run of letters and digits at `offset`. Returns the offset of its end. */
static inline size_t append_latin_word(FoldState *state, size_t offset)
{
    Bytes text = state->text;
    begin_word(state, offset);
    char *out = state->out.data + state->out.size;
    for (;;) {
        SimdVector block = simd_load(text.data + offset, text.size - offset);
        SimdVector lower = block | 0x20;
        guint size = simd_find_first(~(simd_match_lower_case(lower) | simd_match_digits(block)));
        lower += ((lower == 'i') & ('l' - 'i')) + ((lower == '1') & ('l' - '1')) +
                 ((lower == '0') & ('o' - '0'));
        memcpy(out, &lower, sizeof lower);
        out += size;
        offset += size;
        if (size == SIMD_BYTES)
            continue;
        /* The letter is ' ' at the end of the word, where it is the separator. */
        if ((*out++ = get_accented_letter(text, offset)) == ' ')
            break;
        offset += 2;
    }
    state->out.size = (size_t)(out - state->out.data);
    return offset;
}

static bool is_single_character_word(gunichar character)
{
    return character == '$' || character == U'£' || character == U'¥' || character == U'€' ||
           (character >= 0x3041 && character <= 0x9fff);
}

static void append_character_word(FoldState *state, size_t offset, Bytes character)
{
    begin_word(state, offset);
    memcpy(state->out.data + state->out.size, character.data, character.size);
    state->out.size += character.size;
    state->out.data[state->out.size++] = ' ';
}

/* Handles the character at `offset`, which is not in a Latin word. Returns its end offset. */
static size_t consume_other_character(FoldState *state, size_t offset)
{
    Bytes text = state->text;
    const char *cursor = text.data + offset;
    size_t end = MIN(offset + (size_t)g_utf8_skip[(guchar)*cursor], text.size);
    char next = end < text.size ? text.data[end] : ' ';
    gunichar character = (guchar)*cursor < 0x80 ? (gunichar)*cursor : g_utf8_get_char(cursor);
    if (character == '\n') {
        state->sentence_index += offset - state->line_offset < MIN_WRAPPED_LINE_BYTES;
        state->line_offset = end;
        state->is_quoted = next == '>';
    } else if (character == U'。' || ((character == '.' || character == '!' || character == '?') &&
                                      (guchar)next <= ' ')) {
        /* A full stop is a word, so that no phrase spans two sentences. */
        if (character == '.')
            append_character_word(state, offset, bytes_from_range(cursor, text.data + end));
        state->sentence_index++;
    } else if (is_single_character_word(character)) {
        append_character_word(state, offset, bytes_from_range(cursor, text.data + end));
    }
    return end;
}

/*
 * Returns a bit for each of the first WINDOW_BYTES bytes that starts a run of ASCII letters and
 * digits, or that consume_other_character() may not ignore.
 */
static guint64 find_token_starts(Bytes text)
{
    guint64 word_bits = 0;
    guint64 other_bits = 0;
    for (size_t i = 0; i < MIN(text.size, WINDOW_BYTES); i += SIMD_BYTES) {
        SimdVector block = simd_load(text.data + i, text.size - i);
        SimdVector is_word = simd_match_lower_case(block | 0x20) | simd_match_digits(block);
        word_bits |= (guint64)simd_mask_to_bits(is_word) << i;
        other_bits |= (guint64)simd_mask_to_bits(simd_match_non_ascii_or_set(block, "\n.!?$")) << i;
    }
    return (word_bits & ~(word_bits << 1)) | other_bits;
}

FoldedText folded_text_from_bytes(Bytes text)
{
    /* The worst case is a text of "$" signs, each of which is a word. */
    FoldState state = {.text = text,
                       .out = {.data = g_malloc(2 * text.size + 2 * SIMD_BYTES),
                               .words = g_new(FoldedWord, text.size + 1)}};
    for (size_t start = 0, end = 0; start < text.size; start = MAX(start + WINDOW_BYTES, end)) {
        for (guint64 bits = find_token_starts(bytes_skip(text, start)); bits; bits &= bits - 1) {
            size_t offset = start + (size_t)__builtin_ctzll(bits);
            if (offset < end)
                continue;
            end = g_ascii_isalnum(text.data[offset]) || get_accented_letter(text, offset) != ' '
                      ? append_latin_word(&state, offset)
                      : consume_other_character(&state, offset);
        }
    }
    memset(state.out.data + state.out.size, 0, SIMD_BYTES);
    return state.out;
}

void folded_text_clear(FoldedText *folded)
{
    g_clear_pointer(&folded->data, g_free);
    g_clear_pointer(&folded->words, g_free);
}
