/* An LZ77 decoder whose circular dictionary starts with common RTF control words. */
#include "features/containers/compressed_rtf.h"

#include "features/containers/little_endian.h"

constexpr size_t HEADER_BYTES = 16;
constexpr size_t TYPE_OFFSET = 8;
constexpr size_t DICTIONARY_BYTES = 4096;
constexpr size_t MIN_MATCH_BYTES = 2;
/* A run is a flag byte and eight tokens, each of which yields at most 17 bytes. */
constexpr size_t MAX_RUN_BYTES = (size_t)8 * 17;

/* Costs in work units. */
constexpr int RUN_COST = 80;
constexpr int OUTPUT_BYTE_COST = 2;

#define INITIAL_DICTIONARY                                                                         \
    "{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern "     \
    "\\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0"   \
    "\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx"
static_assert(sizeof INITIAL_DICTIONARY - 1 == 207);

typedef struct {
    char dictionary[DICTIONARY_BYTES];
    size_t write_offset;
    char run[MAX_RUN_BYTES];
    size_t run_size;
} Decompressor;

static void emit_byte(Decompressor *state, char byte)
{
    state->run[state->run_size++] = byte;
    state->dictionary[state->write_offset] = byte;
    state->write_offset = (state->write_offset + 1) % DICTIONARY_BYTES;
}

/* Decodes one run from `rest`. A reference to the write offset ends the data and empties `rest`. */
static void decode_run(Decompressor *state, Bytes *rest)
{
    state->run_size = 0;
    guint64 flags = little_endian_consume_integer(rest, 1);
    for (int bit = 0; bit < 8 && rest->size; bit++) {
        if (!(flags >> bit & 1)) {
            emit_byte(state, (char)little_endian_consume_integer(rest, 1));
            continue;
        }
        /* A reference is big-endian, with a 12-bit offset and a 4-bit length. */
        size_t reference = little_endian_consume_integer(rest, 1) << 8;
        reference |= little_endian_consume_integer(rest, 1);
        size_t offset = reference >> 4;
        if (offset == state->write_offset) {
            rest->size = 0;
            return;
        }
        for (size_t i = 0; i < (reference & 15) + MIN_MATCH_BYTES; i++)
            emit_byte(state, state->dictionary[(offset + i) % DICTIONARY_BYTES]);
    }
}

void compressed_rtf_decode(GString *out, Bytes compressed, size_t max_size, WorkBudget *work)
{
    Bytes rest = bytes_skip(compressed, HEADER_BYTES);
    /* The type is "LZFu", or "MELA" for uncompressed data. */
    if (bytes_has_prefix(bytes_skip(compressed, TYPE_OFFSET), "mela")) {
        rest = bytes_get_prefix(rest, max_size);
        if (work_reserve(work, rest.size))
            bytes_append(out, rest);
        return;
    }
    Decompressor state = {.dictionary = INITIAL_DICTIONARY,
                          .write_offset = sizeof INITIAL_DICTIONARY - 1};
    while (rest.size && out->len < max_size &&
           work_reserve(work, RUN_COST + OUTPUT_BYTE_COST * state.run_size)) {
        decode_run(&state, &rest);
        bytes_append(out, (Bytes){state.run, state.run_size});
    }
}
