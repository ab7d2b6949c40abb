/* Examines the sentence around each topic word in the opening of a text. */
#include "features/intent/topics.h"

/* A request is in the opening. Later text is mostly articles, signatures and footers. */
constexpr size_t OPENING_BYTES = 800;

/* Distances in words. */
constexpr guint SENTENCE_DISTANCE = 30;
constexpr guint CHANGE_DISTANCE = 6;
constexpr guint OBJECT_DISTANCE = 1;

/* This many bytes of a clause are examined before a match. */
constexpr size_t MAX_CLAUSE_PREFIX_BYTES = 48;

constexpr TermSet MONEY_TERMS =
    TERM_BIT(PAY) | TERM_BIT(INVOICE) | TERM_BIT(CURRENCY) | TERM_BIT(FINANCE);
constexpr TermSet BANK_TERMS = TERM_BIT(BANK) | TERM_BIT(BANK_ACCOUNT) | TERM_BIT(PLAIN_ACCOUNT);
constexpr TermSet CHANGE_TERMS = TERM_BIT(CHANGE) | TERM_BIT(FORMER);
constexpr TermSet SENTENCE_TOPIC_TERMS = CHANGE_TERMS | TERM_BIT(CONFIDENTIAL) | TERM_BIT(DEADLINE);

/* Returns whether a bank or an account is near `change`, with no comma in between. */
static bool has_bank_in_clause(const TermMatches *matches, const TermMatch *change)
{
    for (const TermMatch *bank = change - MIN(CHANGE_DISTANCE, change - matches->items);
         bank < matches->items + matches->count &&
         bank->word_index <= change->word_index + CHANGE_DISTANCE;
         bank++) {
        Bytes gap = bytes_from_range(matches->text.data + MIN(bank->offset, change->offset),
                                     matches->text.data + MAX(bank->offset, change->offset));
        if (bank->terms & BANK_TERMS && bank->sentence_index == change->sentence_index &&
            !bytes_find_byte(gap, ','))
            return true;
    }
    return false;
}

/* Returns whether `change` refers to a bank or an account, and is no warning or denial. */
static bool is_account_change(const TermMatches *matches, const TermMatch *change, TermSet sentence)
{
    TermSet clause = term_matches_get_neighbours(matches, change, CHANGE_DISTANCE, CHANGE_DISTANCE);
    TermSet object = term_matches_get_neighbours(matches, change, OBJECT_DISTANCE, OBJECT_DISTANCE);
    /* "Do not use the old account" has a negation, and states a change. */
    bool is_denied = clause & TERM_BIT(NEGATION) && !(change->terms & TERM_BIT(FORMER));
    /* "From now on" governs the next clause, but "new" describes a noun in its own. */
    return clause & BANK_TERMS &&
           (change->terms & TERM_BIT(FORMER) || has_bank_in_clause(matches, change)) &&
           !is_denied && !(object & TERM_BIT(OTHER_OBJECT)) &&
           !(term_matches_get_neighbours(matches, change, 0, OBJECT_DISTANCE) &
             TERM_BIT(INVOICE_DOCUMENT)) &&
           !(term_matches_get_neighbours(matches, change, OBJECT_DISTANCE, 0) & TERM_BIT(YOUR)) &&
           !(sentence & (TERM_BIT(WARNING) | TERM_BIT(UNCHANGED) | TERM_BIT(BY_MAIL)));
}

/* Returns the text of the clause of `match` that precedes it, up to `max_size` bytes. */
static Bytes get_clause_prefix(const TermMatches *matches, const TermMatch *match, size_t max_size)
{
    const char *end = matches->text.data + match->offset, *start = end;
    while (start > end - MIN(max_size, match->offset) && !strchr(".,:;!?", start[-1]))
        start--;
    return bytes_trim(bytes_from_range(start, end));
}

/* Returns whether a clause that starts with a verb of payment has `deadline`. */
static bool has_payment_imperative(const TermMatches *matches, const TermMatch *deadline)
{
    for (const TermMatch *verb = deadline - MIN(CHANGE_DISTANCE, deadline - matches->items);
         verb < deadline; verb++)
        if (verb->sentence_index == deadline->sentence_index &&
            (verb->terms & (TERM_BIT(PAY) | TERM_BIT(INVOICE))) == TERM_BIT(PAY) &&
            deadline->word_index - verb->word_index <= CHANGE_DISTANCE &&
            !get_clause_prefix(matches, verb, MAX_CLAUSE_PREFIX_BYTES).size)
            return true;
    return false;
}

/* Returns whether `match` is a password or a one-time code that the reader is to send or enter. */
static bool is_disclosure_request(const TermMatches *matches, const TermMatch *match)
{
    static const char *const secrets[] = {"password", "credentials", "login details", "passcode"};
    static const char *const code_types[] = {"verification", "digit", "one-time", "authenticat"};
    static const char *const verbs[] = {"reply with", "respond with", "send me",     "send us",
                                        "send your",  "tell me",      "give me",     "email me",
                                        "enter your", "confirm your", "provide your"};
    Bytes text = bytes_skip(matches->text, match->offset);
    bool is_secret = false, has_verb = false;
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        is_secret |= bytes_has_prefix(text, secrets[i]);
    if (!is_secret && !bytes_has_prefix(text, "code"))
        return false;
    Bytes clause = get_clause_prefix(matches, match, MAX_CLAUSE_PREFIX_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(code_types) && !is_secret; i++)
        is_secret = bytes_find(clause, code_types[i]) && !bytes_find(clause, "enter");
    for (size_t i = 0; i < G_N_ELEMENTS(verbs) && is_secret && !has_verb; i++)
        has_verb = bytes_find(clause, verbs[i]);
    /* A writer who lacks a password asks for "the" or "my" password, not for the reader's. */
    return has_verb && (bytes_find(clause, "your") || bytes_has_prefix(text, "code")) &&
           !(term_matches_get_neighbours(matches, match, SENTENCE_DISTANCE, 0) &
             (TERM_BIT(WARNING) | TERM_BIT(NEGATION)));
}

/* Returns whether the text is an invoice that allows weeks for its payment. */
static bool grants_credit_period(const TermMatches *matches)
{
    static const char *const phrases[] = {
        "net 14",       "net 15",     "net 30",     "net 45",         "net 60",     "in 14 days",
        "in 21 days",   "in 28 days", "in 30 days", "in 45 days",     "in 60 days", "von 14 tagen",
        "von 30 tagen", "à 30 jours", "a 30 días",  "binnen 30 dagen"};
    for (size_t i = 0; matches->terms & TERM_BIT(INVOICE_DOCUMENT) && i < G_N_ELEMENTS(phrases);
         i++)
        if (bytes_find(bytes_get_prefix(matches->text, OPENING_BYTES), phrases[i]))
            return true;
    return false;
}

static IntentFlags find_sentence_topics(const TermMatches *matches, const TermMatch *match)
{
    TermSet sentence =
        term_matches_get_neighbours(matches, match, SENTENCE_DISTANCE, SENTENCE_DISTANCE);
    IntentFlags flags = 0;
    if (match->terms & TERM_BIT(CONFIDENTIAL) &&
        !(sentence & (TERM_BIT(DISCLAIMER) | TERM_BIT(WARNING))) && !grants_credit_period(matches))
        flags |= INTENT_CONFIDENTIAL;
    if (match->terms & TERM_BIT(DEADLINE) && sentence & MONEY_TERMS &&
        (sentence & TERM_BIT(OBLIGATION) || has_payment_imperative(matches, match)) &&
        (sentence & (TERM_BIT(PAY) | TERM_BIT(FINANCE)) ||
         !(sentence & TERM_BIT(INVOICE_DOCUMENT))))
        flags |= INTENT_PAYMENT_DEADLINE;
    if (match->terms & CHANGE_TERMS && is_account_change(matches, match, sentence))
        flags |= INTENT_OTHER_ACCOUNT;
    return flags;
}

/* A footer asks an unintended recipient, or one with a question, to write at once. */
static bool is_in_footer(const TermMatches *matches, const TermMatch *urgency)
{
    TermSet sentence =
        term_matches_get_neighbours(matches, urgency, SENTENCE_DISTANCE, SENTENCE_DISTANCE);
    /* "Final notice" contains a word of such a footer. */
    bool is_notice =
        term_matches_get_neighbours(matches, urgency, 0, OBJECT_DISTANCE) & TERM_BIT(DISCLAIMER);
    return sentence & TERM_BIT(DISCLAIMER) && !is_notice &&
           !(sentence & (MONEY_TERMS | TERM_BIT(ACCESS) | TERM_BIT(VERIFY)));
}

/* An ordinary invoice may be "payable immediately", which is the statutory default in Germany. */
static bool is_payment_term(const TermMatches *matches, const TermMatch *urgency)
{
    static const char *const phrases[] = {"zahlbar sofort",
                                          "zahlungsziel: sofort",
                                          "sofort zahlbar",
                                          "sofort fällig",
                                          "sofort zur zahlung fällig",
                                          "sofort ohne abzug",
                                          "sofort netto",
                                          "sofort rein netto",
                                          "immediately on receipt",
                                          "immediately upon receipt"};
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        const char *adverb = strstr(phrases[i], "sofort");
        size_t prefix_size = adverb ? adverb - phrases[i] : 0;
        if (urgency->offset >= prefix_size &&
            bytes_has_prefix(bytes_skip(matches->text, urgency->offset - prefix_size), phrases[i]))
            return true;
    }
    return false;
}

static bool has_own_urgency(const TermMatches *matches)
{
    bool has_other_urgency = false;
    for (guint i = 0; matches->terms & TERM_BIT(URGENCY) && i < matches->count; i++) {
        const TermMatch *match = &matches->items[i];
        if (!(match->terms & TERM_BIT(URGENCY)) || match->is_quoted ||
            is_in_footer(matches, match) || is_payment_term(matches, match))
            continue;
        if (term_matches_get_neighbours(matches, match, SENTENCE_DISTANCE, SENTENCE_DISTANCE) &
            (TERM_BIT(PAY) | TERM_BIT(ACCESS) | TERM_BIT(VERIFY)))
            return true;
        has_other_urgency = true;
    }
    /* An invoice that allows weeks for its payment is urgent about something else. */
    return has_other_urgency && !grants_credit_period(matches);
}

IntentFlags topics_find(const TermMatches *matches, size_t subject_size)
{
    IntentFlags flags = matches->terms & TERM_BIT(UNSUBSCRIBE) ? INTENT_UNSUBSCRIBE : 0;
    flags |= has_own_urgency(matches) ? INTENT_OWN_URGENCY : 0;
    const TermMatch *end = matches->items + matches->count;
    for (const TermMatch *match = matches->items;
         match < end && match->offset <= subject_size + OPENING_BYTES; match++) {
        if (match->is_quoted)
            continue;
        flags |= (match->terms & TERM_BIT(ACCESS) ? INTENT_ACCESS : 0) |
                 (match->terms & TERM_BIT(FINANCE) ? INTENT_MONEY : 0) |
                 (match->terms & TERM_BIT(FAVOUR) ? INTENT_ACTION : 0) |
                 (match->terms & TERM_BIT(ERRAND) ? INTENT_ERRAND : 0);
        if (match->terms & (TERM_BIT(ACCESS) | TERM_BIT(CODE)) &&
            is_disclosure_request(matches, match))
            flags |= INTENT_DISCLOSURE;
        if (match->terms & SENTENCE_TOPIC_TERMS)
            flags |= find_sentence_topics(matches, match);
    }
    return flags;
}
