/* Derives intents and cues from the terms in a text. */
#include "features/intent/intent.h"

#include "features/intent/bank_change.h"
#include "features/intent/callback_request.h"
#include "features/intent/topics.h"

constexpr size_t MAX_SUBJECT_BYTES = 1024;
constexpr size_t MAX_TEXT_BYTES = 1 << 20;

/* A device code has 8 or 9 characters, and follows the word "code" within this many bytes. */
constexpr size_t CODE_DISTANCE = 120;
constexpr guint MIN_CODE_LENGTH = 8;
constexpr guint MAX_CODE_LENGTH = 12;

constexpr size_t GIFT_CARD_DISTANCE = 250;
constexpr guint VERB_DISTANCE = 2; /* In words, from a verb to its subject or object. */
/* A service's template starts with who sent what, and its user cannot put text before that. */
constexpr size_t OPENING_BYTES = 400;
constexpr size_t MAX_GREETING_BYTES = 200;
constexpr size_t MAX_LABEL_BYTES = 30;
constexpr guint MIN_FORM_FIELD_COUNT = 2;

/* A rule applies if one sentence has a term of each set within `word_distance` words. */
static const struct {
    TermSet first;
    TermSet second; /* 0 if `first` suffices. */
    guint word_distance;
    IntentFlags intent;
} intent_rules[] = {
    {TERM_BIT(VERIFY), TERM_BIT(ACCOUNT), 7, INTENT_CREDENTIALS},
    {TERM_BIT(SIGN_IN) | TERM_BIT(MAIL_CREDENTIALS), 0, 0, INTENT_CREDENTIALS},
    {TERM_BIT(CLOSURE), TERM_BIT(ACCOUNT), 10, INTENT_THREAT},
    {TERM_BIT(PAY),
     TERM_BIT(INVOICE) | TERM_BIT(CURRENCY) | TERM_BIT(BANK_ACCOUNT) | TERM_BIT(OTHER_ACCOUNT), 8,
     INTENT_PAYMENT},
    {TERM_BIT(INVOICE_DOCUMENT), 0, 0, INTENT_INVOICE},
    {TERM_BIT(INVOICE) | TERM_BIT(CURRENCY) | TERM_BIT(SALARY) | TERM_BIT(GIFT_CARD), 0, 0,
     INTENT_MONEY},
    {TERM_BIT(PASSWORD), 0, 0, INTENT_PASSWORD},
    {TERM_BIT(URGENCY), 0, 0, INTENT_URGENCY},
    {TERM_BIT(SECRECY), 0, 0, INTENT_SECRECY},
};

static const struct {
    TermSet term;
    CueFlags cue;
    bool is_in_opening; /* Only the first OPENING_BYTES count. */
} cue_rules[] = {
    {TERM_BIT(SIGN_UP), CUE_SIGN_UP, false},
    {TERM_BIT(DEVICE_PAGE), CUE_DEVICE_PAGE, false},
    {TERM_BIT(MAIL_CREDENTIALS), CUE_MAIL_CREDENTIALS, false},
    {TERM_BIT(LURE_DOCUMENT), CUE_LURE_DOCUMENT, true},
    {TERM_BIT(PROTECTED_DOCUMENT), CUE_PROTECTED_DOCUMENT, true},
    {TERM_BIT(PRIZE), CUE_PRIZE, true},
    {TERM_BIT(PRIZE) | TERM_BIT(REWARD), CUE_REWARD, false},
    {TERM_BIT(EXTORTION), CUE_EXTORTION, false},
    {TERM_BIT(ACCOUNT_NUMBER), CUE_ACCOUNT_NUMBER, false},
};

/* Returns whether `text` has a word of upper-case letters, digits and hyphens like a code. */
static bool has_code_token(Bytes text)
{
    guint length = 0;
    guint letter_count = 0;
    guint vowel_count = 0;
    bool has_lower_case = false;
    for (size_t i = 0; i <= text.size; i++) {
        char character = i < text.size ? text.data[i] : ' ';
        if (g_ascii_isalnum(character)) {
            length++;
            letter_count += g_ascii_isupper(character);
            vowel_count += strchr("AEIOU", character) != nullptr;
            has_lower_case |= g_ascii_islower(character);
        } else if (character != '-') {
            /* A word in capitals has no digit, and more vowels than a random code. */
            if (length >= MIN_CODE_LENGTH && length <= MAX_CODE_LENGTH && !has_lower_case &&
                letter_count && (letter_count < length || 3 * vowel_count < length))
                return true;
            length = letter_count = vowel_count = 0;
            has_lower_case = false;
        }
    }
    return false;
}

static bool is_line_start(Bytes text, size_t offset)
{
    while (offset && strchr(" *-", text.data[offset - 1]))
        offset--;
    return offset == 0 || text.data[offset - 1] == '\n';
}

/* A sign-up form copies its name field into the greeting, so abusers put their text there. */
static bool is_stuffed_greeting(const TermMatches *matches, Bytes line)
{
    /* If the template's comma ends the line, a colon or a full stop is part of the name. */
    const char *delimiters = line.size && line.data[line.size - 1] == ',' ? ",!-" : ",!:-.";
    size_t size = 0;
    for (; size < line.size; size++)
        if (strchr(delimiters, line.data[size]) && size + 1 < line.size &&
            line.data[size + 1] == ' ' && !bytes_has_prefix(bytes_skip(line, size + 2), "http"))
            break;
    Bytes name = bytes_get_prefix(line, size);
    size_t middle = (size_t)(name.data - matches->text.data) + size / 2;
    return bytes_find(name, "://") || bytes_find(name, "www.") ||
           term_matches_get_window(matches, middle, size / 2) &
               (TERM_BIT(CURRENCY) | TERM_BIT(PRIZE));
}

static bool is_cryptocurrency_amount(Bytes text, const TermMatch *match)
{
    if (!(match->terms & TERM_BIT(CRYPTOCURRENCY) && match->terms & TERM_BIT(CURRENCY)))
        return false;
    Bytes before = bytes_trim(bytes_get_prefix(text, match->offset));
    return before.size && g_ascii_isdigit(before.data[before.size - 1]);
}

/* Shops also offer gift cards, so the text must ask the reader for a favour or for secrecy. */
static bool is_gift_card_request(const TermMatches *matches, const TermMatch *match)
{
    TermSet terms = term_matches_get_window(matches, match->offset, GIFT_CARD_DISTANCE);
    return terms & TERM_BIT(SECRECY) || (terms & TERM_BIT(FAVOUR) && terms & TERM_BIT(BUY));
}

/* Sets the intents and cues that depend on the text around a match. */
static void examine_matches(const TermMatches *matches, size_t opening_size, Intents *intents)
{
    Bytes text = matches->text;
    guint field_count = 0;
    for (guint i = 0; i < matches->count; i++) {
        const TermMatch *match = &matches->items[i];
        Bytes rest = bytes_skip(text, match->offset);
        intents->cryptocurrency_count += !!(match->terms & TERM_BIT(CRYPTOCURRENCY));
        if (match->offset <= opening_size && is_cryptocurrency_amount(text, match))
            intents->cues |= CUE_CRYPTOCURRENCY_AMOUNT;
        if (match->terms & TERM_BIT(CODE) && has_code_token(bytes_get_prefix(rest, CODE_DISTANCE)))
            intents->flags |= INTENT_DEVICE_CODE;
        if (match->terms & TERM_BIT(GIFT_CARD) && is_gift_card_request(matches, match))
            intents->flags |= INTENT_GIFT_CARDS;
        /* "We sent you" and "sent you $50" introduce the service's own text. */
        if (match->terms & TERM_BIT(RELAY) && match->offset <= opening_size &&
            !(term_matches_get_neighbours(matches, match, VERB_DISTANCE, 0) & TERM_BIT(OUR)) &&
            !(term_matches_get_neighbours(matches, match, 0, VERB_DISTANCE) & TERM_BIT(CURRENCY)))
            intents->cues |= CUE_RELAYED;
        if (!(match->terms & (TERM_BIT(FORWARD) | TERM_BIT(GREETING) | TERM_BIT(FIELD_LABEL))) ||
            !is_line_start(text, match->offset))
            continue;
        rest = bytes_get_prefix(rest, MAX_GREETING_BYTES);
        Bytes line = bytes_split(&rest, '\n');
        bool has_colon = bytes_find_byte(bytes_get_prefix(line, MAX_LABEL_BYTES), ':');
        if (match->terms & TERM_BIT(FORWARD) && match->offset == 0 && has_colon)
            intents->cues |= CUE_FORWARDED;
        if (match->terms & TERM_BIT(GREETING) && is_stuffed_greeting(matches, line))
            intents->cues |= CUE_STUFFED_GREETING;
        /* A label ends in a colon or, in a table, is alone in its cell. */
        field_count +=
            match->terms & TERM_BIT(FIELD_LABEL) && (has_colon || line.size < MAX_LABEL_BYTES / 2);
    }
    if (matches->terms & TERM_BIT(FORM) && field_count >= MIN_FORM_FIELD_COUNT)
        intents->cues |= CUE_FORM_SUBMISSION;
}

Intents intents_find(Bytes subject, Bytes text)
{
    subject = bytes_get_utf8_prefix(subject, MAX_SUBJECT_BYTES);
    text = bytes_get_utf8_prefix(text, MAX_TEXT_BYTES);
    g_autoptr(GString) joined = g_string_sized_new(subject.size + text.size + sizeof ".\n");
    bytes_append(g_string_append(bytes_append(joined, subject), ".\n"), text);
    g_auto(TermMatches) matches = term_matches_find(bytes_from_gstring(joined));

    CallbackRequest callback = callback_request_find(&matches, subject.size);
    Intents intents = {.flags = callback.is_present ? INTENT_CALLBACK : 0,
                       .callback_points = callback.points,
                       .distinctive_callback_points = callback.distinctive_points};
    if (bank_change_is_announced(&matches))
        intents.flags |= INTENT_BANK_CHANGE;
    for (size_t i = 0; i < G_N_ELEMENTS(intent_rules); i++)
        if (intent_rules[i].second
                ? term_matches_has_pair(&matches, intent_rules[i].first, intent_rules[i].second,
                                        intent_rules[i].word_distance)
                : matches.terms & intent_rules[i].first)
            intents.flags |= intent_rules[i].intent;
    intents.flags |= topics_find(&matches, subject.size);
    size_t opening_size = subject.size + OPENING_BYTES;
    TermSet opening_terms = term_matches_get_window(&matches, 0, opening_size);
    for (size_t i = 0; i < G_N_ELEMENTS(cue_rules); i++)
        if ((cue_rules[i].is_in_opening ? opening_terms : matches.terms) & cue_rules[i].term)
            intents.cues |= cue_rules[i].cue;
    examine_matches(&matches, opening_size, &intents);
    return intents;
}
