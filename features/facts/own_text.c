/* Finds what the sender of a body wrote: the text before a quotation, and the signature. */
#include "features/facts/own_text.h"

constexpr size_t MAX_FIELD_SIZE = 200;
constexpr size_t MAX_OPENING_SIZE = 3000;
constexpr size_t MAX_SIGNATURE_LINE_SIZE = 90;
/* A name, a job title and a firm. Later lines may name the firm's bank or its customer. */
constexpr guint SIGNATURE_LINE_COUNT = 3;
constexpr size_t MIN_NAME_WORD_SIZE = 2;

/* Lower-case starts of a line that introduces a quoted or forwarded message. */
static const char *const quote_introductions[] = {"from:", "von:", "de:", "de :", "van:", "da:"};
static const char *const quote_verbs[] = {
    "wrote:", "schrieb", "a écrit", "escribió:", "escreveu:", "schreef", "ha scritto:"};

static bool introduces_quote(Bytes line, Bytes rest)
{
    line = bytes_trim(line);
    /* An invoice also has a line "From:", but no subject after it. */
    for (size_t i = 0; i < G_N_ELEMENTS(quote_introductions); i++)
        if (bytes_has_prefix(line, quote_introductions[i]))
            for (guint j = 0; j < 5; j++) {
                Bytes field = bytes_get_prefix(bytes_split(&rest, '\n'), MAX_FIELD_SIZE);
                if (bytes_is_in_list(bytes_trim(bytes_split(&field, ':')),
                                     "subject betreff objet asunto assunto onderwerp oggetto"))
                    return true;
            }
    if (line.size == 0 || line.data[line.size - 1] != ':')
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(quote_verbs); i++)
        if (bytes_find(line, quote_verbs[i]))
            return true;
    return false;
}

size_t own_text_find_quote(Bytes text)
{
    for (Bytes rest = text; rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        if (introduces_quote(line, bytes_get_prefix(rest, MAX_FIELD_SIZE)))
            return line.data - text.data;
    }
    return text.size;
}

/* Returns the first word of `*rest` and removes it. A byte outside ASCII counts as a letter. */
static Bytes pop_first_word(Bytes *rest)
{
    constexpr char SEPARATORS[] = " \t,.()|";
    *rest = bytes_skip(*rest, bytes_count(*rest, SEPARATORS));
    Bytes word = bytes_get_prefix(*rest, bytes_count_until(*rest, SEPARATORS));
    *rest = bytes_skip(*rest, word.size);
    return word;
}

static bool starts_with_name(Bytes line, Bytes name)
{
    Bytes first_word = pop_first_word(&line);
    while (first_word.size >= MIN_NAME_WORD_SIZE && name.size) {
        Bytes word = pop_first_word(&name);
        if (word.size == first_word.size &&
            g_ascii_strncasecmp(word.data, first_word.data, word.size) == 0)
            return true;
    }
    return false;
}

Bytes own_text_find_signature(Bytes text, Bytes sender_name)
{
    Bytes rest = bytes_get_utf8_prefix(text, MAX_OPENING_SIZE);
    rest.size = own_text_find_quote(rest);
    /* The latest consecutive short lines. The first line of the text is the greeting. */
    Bytes lines[SIGNATURE_LINE_COUNT];
    guint line_count = 0;
    bool has_name = false;
    for (bytes_split(&rest, '\n');
         rest.size && !(has_name && line_count == SIGNATURE_LINE_COUNT);) {
        Bytes line = bytes_trim(bytes_split(&rest, '\n'));
        if (line.size == 0)
            continue;
        /* A heading such as "Deliver to:" introduces somebody else's name. */
        bool is_heading = line.data[line.size - 1] == ':';
        if (line.data[0] == '>' || line.size > MAX_SIGNATURE_LINE_SIZE || is_heading) {
            if (has_name || line.data[0] == '>')
                break;
            if (is_heading) {
                rest = bytes_skip(rest, bytes_count_leading_space(rest));
                bytes_split(&rest, '\n');
            }
            line_count = 0;
            continue;
        }
        if (!has_name && starts_with_name(line, sender_name)) {
            has_name = true;
            line_count = 0;
        } else if (line_count == SIGNATURE_LINE_COUNT) {
            memmove(lines, lines + 1, --line_count * sizeof *lines);
        }
        lines[line_count++] = line;
    }
    return line_count ? bytes_from_range(lines[0].data, bytes_get_end(lines[line_count - 1]))
                      : bytes_get_prefix(text, 0);
}
