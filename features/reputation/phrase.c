/* Splits a display name, a host name or a short text into ASCII words. */
#include "features/reputation/phrase.h"

#include "features/text/normalise.h"
#include "features/util/bytes.h"

#include <string.h>

/* Stop words that surround a brand in display names, in the tokeniser's languages. */
static const char stop_words[] =
    "account accounts admin alert alerts app atendimento aviso banco bank billing br care center"
    " centre client cliente clientes co com customer de department desk do equipe equipo help"
    " helpdesk inc info klantenservice kundendienst kundenservice llc ltd mail nl no noreply notice"
    " notification notifications official online reply rewards security service services servicio"
    " soporte suporte support team the update us wallet";

void phrase_split_ascii(Phrase *phrase, const char *ascii, size_t length)
{
    guint size = 0;
    phrase->word_count = 0;
    length = MIN(length, PHRASE_MAX_LENGTH);
    for (size_t i = 0; i < length; i++) {
        if (!g_ascii_isalnum(ascii[i]))
            continue;
        phrase->word_offsets[phrase->word_count++] = size;
        /* Digits already have the bit that converts a letter to lower case. */
        for (; i < length && g_ascii_isalnum(ascii[i]); i++)
            phrase->letters[size++] = ascii[i] | 0x20;
    }
    phrase->letters[size] = '\0';
    phrase->word_offsets[phrase->word_count] = size;
}

void phrase_split(Phrase *phrase, const char *text, size_t length)
{
    Bytes prefix = {text, strnlen(text, MIN(length, PHRASE_MAX_LENGTH))};
    prefix.size = bytes_count_valid_utf8(prefix);
    if (bytes_count_leading_ascii(prefix) == prefix.size) {
        phrase_split_ascii(phrase, prefix.data, prefix.size);
        return;
    }
    g_autofree char *terminated_prefix = g_strndup(prefix.data, prefix.size);
    g_autofree char *ascii = normalise_to_ascii(terminated_prefix);
    phrase_split_ascii(phrase, ascii, strlen(ascii));
}

bool phrase_is_stop_word(const Phrase *phrase, guint word)
{
    Bytes letters = {phrase_get_word(phrase, word), phrase_get_span_length(phrase, word, word + 1)};
    return bytes_is_in_list(letters, stop_words);
}

bool phrase_has_word(const Phrase *phrase, const char *word, size_t length)
{
    for (guint i = 0; i < phrase->word_count; i++)
        if (phrase_get_span_length(phrase, i, i + 1) == length &&
            memcmp(phrase_get_word(phrase, i), word, length) == 0)
            return true;
    return false;
}
