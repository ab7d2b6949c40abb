/*
 * Computes Snowball 2.2 stems with any release of libstemmer. Snowball 3 added rules to five of the
 * supported languages. Each rule is disabled by a mask: one letter of the word is replaced by
 * another that 2.2 treats identically and the new rule does not match, and is restored in the stem.
 */
#include "features/text/stemmer.h"

#include "base/error.h"

#include <libstemmer.h>

typedef struct {
    /* In `pattern`, "^" matches the word's start, "?" any byte, and "=" the previous byte. */
    const char *pattern;
    /* Allowed suffixes, separated by "|", or nullptr for any suffix. */
    const char *endings;
    guint index; /* Index of the masked byte in `pattern`, not counting "^". */
    char substitute;
} Mask;

#define ENGLISH_VERB_ENDINGS "ed|eds|edly|ing|ings|ingly"

static const Mask english_masks[] = {
    /* Snowball 3 moves the region R1 after these prefixes. */
    {"^emerg", nullptr, 0, 'o'},
    {"^inter", nullptr, 0, 'o'},
    {"^later", nullptr, 0, 'b'},
    {"^organ", nullptr, 0, 'a'},
    {"^univers", nullptr, 0, 'a'},
    {"past", nullptr, 0, 'b'},
    /* Snowball 3 keeps a double consonant after an initial a, e or o, as in "added". */
    {"^a?=", ENGLISH_VERB_ENDINGS, 0, 'u'},
    {"^e?=", ENGLISH_VERB_ENDINGS, 0, 'u'},
    {"^o?=", ENGLISH_VERB_ENDINGS, 0, 'u'},
    /* Snowball 3 applies its rule for "dying" to these words. */
    {"^hying", "", 1, 'u'},
    {"^vying", "", 1, 'u'},
    {"^?yings", "", 1, 'u'},
    {"^even", "ing|ings", 0, 'i'},
    {"ogist", "|s", 1, 'b'},
    {0},
};

static const Mask german_masks[] = {
    /* Snowball 3 treats these digraphs as umlauts. Between vowels, y is a consonant, like u. */
    {"ae", nullptr, 0, 'i'},  {"oe", nullptr, 0, 'i'},
    {"ue", nullptr, 0, 'y'},  {"et", "|e|em|en|er|ern|es|s", 1, 'b'},
    {"erin", "|nen", 1, 'b'}, {"ln", "|s", 0, 'b'},
    {"system", "", 0, 'z'},   {0},
};

static const Mask french_masks[] = {
    {"^ni", nullptr, 0, 'b'},
    {"oux", "", 2, 'z'},
    {"aise", "|s", 2, 'z'},
    {"alais", "", 1, 'b'},
    {"auvais", "", 2, 'b'},
    {"éplais", "", 3, 'b'},
    {0},
};

static const Mask spanish_masks[] = {{"acion", "", 1, 'z'}, {"ucion", "", 1, 'z'}, {0}};
static const Mask italian_masks[] = {{"^divan", nullptr, 0, 'b'}, {0}};

typedef struct {
    const char *language;
    /* Snowball 3's name for the algorithm, if `language` selects a different one there. */
    const char *algorithm;
    const Mask *masks;
    const char *probes; /* Snowball 2.2's "word=stem" pairs, separated by spaces. */
} Algorithm;

static const Algorithm algorithms[] = {
    {"en", nullptr, english_masks,
     "emergency=emerg international=intern lateral=later organization=organ university=univers "
     "pasted=past added=ad erring=er offing=of evening=even biologist=biologist accounts=account "
     "verification=verif suspended=suspend immediately=immedi securely=secur expiring=expir "
     "deliveries=deliveri payable=payabl notified=notifi generously=generous "
     "confidential=confidenti business=busi activity=activ"},
    {"de", nullptr, german_masks,
     "aktuelle=aktuell israel=israel poesie=poesi gesendet=gesendet größeres=gross "
     "eingerichteten=eingerichtet leserinnen=leserinn wechseln=wechseln system=syst "
     "rechnungen=rechnung bestätigung=bestat sicherheit=sich gesperrt=gesperrt "
     "persönlichen=person ergebnisse=ergebnis möglichkeiten=moglich dringend=dringend "
     "kontos=kontos"},
    {"pt", nullptr, nullptr,
     "pagamentos=pagament verificação=verific atualizações=atualiz bloqueada=bloqu "
     "imediatamente=imediat segurança=seguranc confirmar=confirm disponível=dispon "
     "utilizadores=utiliz receberam=receb atividade=ativ"},
    {"fr", nullptr, french_masks,
     "française=français mauvais=mauv palais=pal déplais=depl bijoux=bijoux nier=ni "
     "factures=factur vérification=vérif immédiatement=immédiat sécurité=sécur bloquées=bloqu "
     "paiements=pai utilisateurs=utilis confirmez=confirm nationaux=national"},
    {"es", nullptr, spanish_masks,
     "informacion=informacion resolucion=resolucion verificación=verif cuentas=cuent "
     "inmediatamente=inmediat seguridad=segur bloqueada=bloqu actualizarlo=actualiz pagos=pag "
     "disponibles=dispon recibieron=recib"},
    {"nl", "dutch_porter", nullptr,
     "betalingen=betal rekeningen=reken geblokkeerd=geblokkeerd beveiliging=beveil "
     "mogelijkheden=mogelijk onmiddellijk=onmiddel gegevens=gegeven verlopen=verlop "
     "bevestigen=bevest betaalbaar=betal pakketten=pakket"},
    {"it", nullptr, italian_masks,
     "divano=div pagamenti=pag verificazione=verif immediatamente=immediat sicurezza=sicurezz "
     "bloccato=blocc aggiornarlo=aggiorn spedizioni=spedizion disponibile=dispon attività=attiv"},
};

struct Stemmer {
    struct sb_stemmer *library;
    const Algorithm *algorithm;
    const Mask *masks; /* nullptr if the library needs no masks. */
    char stem[2 * STEMMER_MAX_WORD_BYTES];
};

static Bytes stem_with_library(Stemmer *stemmer, Bytes word)
{
    const sb_symbol *stem =
        sb_stemmer_stem(stemmer->library, (const sb_symbol *)word.data, (int)word.size);
    return stem ? (Bytes){(const char *)stem, (size_t)sb_stemmer_length(stemmer->library)} : word;
}

/* Returns whether `text` is `pattern` followed by one of `endings`. */
static bool match_mask(const char *pattern, const char *endings, Bytes text)
{
    size_t length = 0;
    for (; pattern[length]; length++) {
        if (length == text.size)
            return false;
        const char *expected = pattern[length] == '=' ? &text.data[length - 1] : &pattern[length];
        if (pattern[length] != '?' && text.data[length] != *expected)
            return false;
    }
    if (!endings)
        return true;
    Bytes rest = bytes_skip(text, length);
    for (Bytes list = bytes_from_string(endings);;) {
        Bytes ending = bytes_split(&list, '|');
        if (ending.size == rest.size && memcmp(ending.data, rest.data, rest.size) == 0)
            return true;
        if (list.size == 0)
            return false;
    }
}

/* Writes the substitutes into `masked`, a copy of `word`. Returns whether any mask matched. */
static bool apply_masks(const Mask *masks, Bytes word, char *masked)
{
    bool matched = false;
    for (const Mask *mask = masks; mask->pattern; mask++) {
        bool is_anchored = mask->pattern[0] == '^';
        const char *pattern = mask->pattern + is_anchored;
        for (size_t offset = 0; offset < (is_anchored ? 1 : word.size); offset++)
            if (match_mask(pattern, mask->endings, bytes_skip(word, offset))) {
                masked[offset + mask->index] = mask->substitute;
                matched = true;
            }
    }
    return matched;
}

/*
 * Restores the masked letters of `word` in `stem`. The two are aligned by character, because
 * stemmers remove accents. German also expands ß to ss.
 */
static void restore_letters(char *stem, size_t stem_size, Bytes word, const char *masked)
{
    size_t stem_offset = 0;
    for (size_t offset = 0; offset < word.size && stem_offset < stem_size;
         offset += g_utf8_skip[(guchar)word.data[offset]]) {
        if (stem[stem_offset] == masked[offset])
            stem[stem_offset] = word.data[offset];
        bool is_expanded = bytes_has_prefix(bytes_skip(word, offset), "ß");
        stem_offset += is_expanded ? 2 : g_utf8_skip[(guchar)stem[stem_offset]];
    }
}

Bytes stemmer_stem(Stemmer *stemmer, Bytes word)
{
    char masked[STEMMER_MAX_WORD_BYTES];
    if (!stemmer->masks || word.size == 0 || word.size > sizeof masked ||
        !apply_masks(stemmer->masks, word, memcpy(masked, word.data, word.size)))
        return stem_with_library(stemmer, word);
    Bytes stem = stem_with_library(stemmer, (Bytes){masked, word.size});
    size_t size = MIN(stem.size, sizeof stemmer->stem);
    restore_letters(memcpy(stemmer->stem, stem.data, size), size, word, masked);
    return (Bytes){stemmer->stem, size};
}

[[nodiscard]] static bool check_probes(Stemmer *stemmer, GError **error)
{
    for (Bytes rest = bytes_from_string(stemmer->algorithm->probes); rest.size;) {
        Bytes expected = bytes_split(&rest, ' ');
        Bytes word = bytes_split(&expected, '=');
        Bytes stem = stemmer_stem(stemmer, word);
        if (stem.size != expected.size || memcmp(stem.data, expected.data, stem.size) != 0)
            return error_set(error, EX_CONFIG,
                             "this libstemmer stems \"%.*s\" (language %s) as \"%.*s\", but models "
                             "expect \"%.*s\", so scores differ from those on other systems",
                             (int)word.size, word.data, stemmer->algorithm->language,
                             (int)stem.size, stem.data, (int)expected.size, expected.data);
    }
    return true;
}

Stemmer *stemmer_new(const char *language)
{
    Stemmer *stemmer = g_new0(Stemmer, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++)
        if (g_str_equal(algorithms[i].language, language))
            stemmer->algorithm = &algorithms[i];
    g_assert(stemmer->algorithm);
    if (stemmer->algorithm->algorithm)
        stemmer->library = sb_stemmer_new(stemmer->algorithm->algorithm, "UTF_8");
    if (!stemmer->library && !(stemmer->library = sb_stemmer_new(language, "UTF_8")))
        g_error("libstemmer cannot stem \"%s\"", language);
    /* libstemmer reports no version, so the probe words identify it. */
    if (!check_probes(stemmer, nullptr))
        stemmer->masks = stemmer->algorithm->masks;
    return stemmer;
}

void stemmer_free(Stemmer *stemmer)
{
    sb_stemmer_delete(stemmer->library);
    g_free(stemmer);
}

bool stemmer_check_library(GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        g_autoptr(Stemmer) stemmer = stemmer_new(algorithms[i].language);
        if (!check_probes(stemmer, error))
            return false;
    }
    return true;
}
