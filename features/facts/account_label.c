/* Reads the words around a number that make it a bank account or a bank code. */
#include "features/facts/account_label.h"

#include "features/util/name_index.h"

constexpr size_t MAX_LABEL_SIZE = 64;
constexpr guint MAX_SKIPPED_WORD_COUNT = 3;
constexpr size_t MAX_ABBREVIATION_SIZE = 5;
constexpr size_t CONTEXT_SIZE = 200;
constexpr size_t MAX_FIELD_LINE_SIZE = 64;

typedef enum : guint8 {
    WORD_OTHER,
    WORD_FILLER, /* It may stand between a label and its number. */
    WORD_POSSESSIVE,
    WORD_BANK, /* A filler that gives bank context. */
    WORD_TRANSFER,
    WORD_TRANSFER_FIELD,
    WORD_ACCOUNT,
    WORD_BANK_ACCOUNT,
    WORD_IBAN,
    WORD_BANK_CODE,
} WordKind;

// clang-format off
static const struct {
    const char *name;
    WordKind kind;
} words[] = {
    {"number", WORD_FILLER}, {"no", WORD_FILLER}, {"nr", WORD_FILLER}, {"num", WORD_FILLER},
    {"n", WORD_FILLER}, {"nbr", WORD_FILLER}, {"nummer", WORD_FILLER}, {"numéro", WORD_FILLER},
    {"número", WORD_FILLER}, {"numero", WORD_FILLER}, {"code", WORD_FILLER}, {"is", WORD_FILLER},
    {"now", WORD_FILLER}, {"to", WORD_FILLER}, {"ist", WORD_FILLER}, {"lautet", WORD_FILLER},
    {"est", WORD_FILLER}, {"es", WORD_FILLER}, {"é", WORD_FILLER}, {"è", WORD_FILLER},
    {"de", WORD_FILLER}, {"di", WORD_FILLER}, {"da", WORD_FILLER}, {"mit", WORD_FILLER},
    {"der", WORD_FILLER}, {"with", WORD_FILLER}, {"corrente", WORD_FILLER},
    {"corriente", WORD_FILLER},
    {"details", WORD_FILLER}, {"domestic", WORD_FILLER}, {"for", WORD_FILLER},
    {"numbers", WORD_FILLER}, {"and", WORD_FILLER},

    {"your", WORD_POSSESSIVE}, {"customer", WORD_POSSESSIVE}, {"client", WORD_POSSESSIVE},
    {"ihr", WORD_POSSESSIVE}, {"ihre", WORD_POSSESSIVE}, {"ihrem", WORD_POSSESSIVE},
    {"ihrer", WORD_POSSESSIVE}, {"deinem", WORD_POSSESSIVE}, {"votre", WORD_POSSESSIVE},
    {"su", WORD_POSSESSIVE}, {"tu", WORD_POSSESSIVE}, {"sua", WORD_POSSESSIVE},
    {"seu", WORD_POSSESSIVE}, {"uw", WORD_POSSESSIVE}, {"suo", WORD_POSSESSIVE},
    {"tuo", WORD_POSSESSIVE}, {"vostro", WORD_POSSESSIVE},

    {"bank", WORD_BANK}, {"banking", WORD_BANK}, {"bankverbindung", WORD_BANK},
    {"banque", WORD_BANK}, {"bancaire", WORD_BANK}, {"bancaires", WORD_BANK}, {"banco", WORD_BANK},
    {"bancaria", WORD_BANK}, {"bancária", WORD_BANK}, {"bancario", WORD_BANK},
    {"bancarios", WORD_BANK}, {"bancários", WORD_BANK}, {"banca", WORD_BANK},
    {"bancarie", WORD_BANK}, {"ach", WORD_BANK}, {"wire", WORD_BANK}, {"wires", WORD_BANK},

    {"remit", WORD_TRANSFER}, {"bacs", WORD_TRANSFER}, {"transfer", WORD_TRANSFER},
    {"überweisen", WORD_TRANSFER}, {"überweisung", WORD_TRANSFER}, {"virement", WORD_TRANSFER},
    {"transferencia", WORD_TRANSFER}, {"transferência", WORD_TRANSFER},
    {"bonifico", WORD_TRANSFER}, {"overmaken", WORD_TRANSFER},

    {"swift", WORD_TRANSFER_FIELD}, {"bic", WORD_TRANSFER_FIELD}, {"ifsc", WORD_TRANSFER_FIELD},
    {"beneficiary", WORD_TRANSFER_FIELD},

    {"account", WORD_ACCOUNT}, {"acct", WORD_ACCOUNT}, {"acc", WORD_ACCOUNT}, {"a/c", WORD_ACCOUNT},
    {"konto", WORD_ACCOUNT}, {"kontonummer", WORD_ACCOUNT}, {"kontonr", WORD_ACCOUNT},
    {"kto", WORD_ACCOUNT}, {"compte", WORD_ACCOUNT}, {"cuenta", WORD_ACCOUNT},
    {"conta", WORD_ACCOUNT}, {"conto", WORD_ACCOUNT}, {"c/c", WORD_ACCOUNT},
    {"rekening", WORD_ACCOUNT}, {"rekeningnummer", WORD_ACCOUNT}, {"accnt", WORD_ACCOUNT},
    {"checking", WORD_ACCOUNT}, {"savings", WORD_ACCOUNT}, {"dda", WORD_ACCOUNT},

    {"bankkonto", WORD_BANK_ACCOUNT}, {"bankrekening", WORD_BANK_ACCOUNT},
    {"bankrekeningnummer", WORD_BANK_ACCOUNT}, {"bankgiro", WORD_BANK_ACCOUNT},
    {"rib", WORD_BANK_ACCOUNT}, {"clabe", WORD_BANK_ACCOUNT}, {"ccc", WORD_BANK_ACCOUNT},
    {"nib", WORD_BANK_ACCOUNT}, {"cbu", WORD_BANK_ACCOUNT}, {"plusgiro", WORD_BANK_ACCOUNT},
    {"口座番号", WORD_BANK_ACCOUNT}, {"普通", WORD_BANK_ACCOUNT}, {"普通預金", WORD_BANK_ACCOUNT},
    {"当座", WORD_BANK_ACCOUNT}, {"银行账号", WORD_BANK_ACCOUNT}, {"收款账号", WORD_BANK_ACCOUNT},

    {"iban", WORD_IBAN},

    {"routing", WORD_BANK_CODE}, {"aba", WORD_BANK_CODE}, {"rtn", WORD_BANK_CODE},
    {"sort", WORD_BANK_CODE}, {"sortcode", WORD_BANK_CODE}, {"s/c", WORD_BANK_CODE},
    {"blz", WORD_BANK_CODE}, {"bankleitzahl", WORD_BANK_CODE}, {"bsb", WORD_BANK_CODE},
    {"transit", WORD_BANK_CODE}, {"agência", WORD_BANK_CODE}, {"rtg", WORD_BANK_CODE},
};
// clang-format on

static NameIndex word_index = NAME_INDEX(words);

/*
 * Returns the size of the letter that ends `text`, or 0. The UTF-8 lead bytes 0xC2 and 0xE2 start
 * only signs and punctuation, such as the degree sign, dashes, bullets and arrows.
 */
static size_t measure_last_letter(Bytes text)
{
    const guchar *end = (const guchar *)bytes_get_end(text);
    if (!text.size || end[-1] < 0x80)
        return text.size && g_ascii_isalpha(end[-1]);
    size_t size = 1;
    while (size < text.size && (end[-size] & 0xC0) == 0x80)
        size++;
    return end[-size] > 0xC2 && end[-size] != 0xE2 ? size : 0;
}

/* Removes and returns the letters that end `text`. "a/c" is one word. */
static Bytes pop_last_word(Bytes *text)
{
    const char *end = bytes_get_end(*text);
    for (size_t size; (size = measure_last_letter(*text));)
        text->size -= size;
    if (end - bytes_get_end(*text) == 1 && text->size >= 2 && text->data[text->size - 1] == '/')
        text->size -= 2;
    return bytes_from_range(bytes_get_end(*text), end);
}

static WordKind classify_word(Bytes word)
{
    int row = name_index_find(&word_index, word);
    return row < 0 ? WORD_OTHER : words[row].kind;
}

typedef struct {
    bool has_line_feed, has_currency_sign, has_opening_parenthesis, has_closing_parenthesis;
} Separator;

/* Removes and describes the spaces and punctuation that end `text`. */
static Separator pop_separator(Bytes *text)
{
    Separator separator = {};
    const char *end = bytes_get_end(*text);
    for (; text->size && !measure_last_letter(*text); text->size--) {
        Bytes rest = bytes_from_range(bytes_get_end(*text) - 1, end);
        char byte = rest.data[0];
        if (g_ascii_isdigit(byte))
            break;
        separator.has_line_feed |= byte == '\n';
        separator.has_opening_parenthesis |= byte == '(';
        separator.has_closing_parenthesis |= byte == ')';
        separator.has_currency_sign |=
            byte == '$' ||
            ((guchar)byte >= 0x80 && (bytes_has_prefix(rest, "£") || bytes_has_prefix(rest, "€")));
    }
    return separator;
}

static Bytes get_text_before(Bytes text, size_t offset, size_t max_size)
{
    return bytes_skip(bytes_get_prefix(text, offset), offset - MIN(offset, max_size));
}

AccountLabel account_label_find(Bytes text, size_t offset)
{
    static const AccountLabelKind label_kinds[] = {
        [WORD_ACCOUNT] = ACCOUNT_LABEL_ACCOUNT,
        [WORD_BANK_ACCOUNT] = ACCOUNT_LABEL_BANK_ACCOUNT,
        [WORD_IBAN] = ACCOUNT_LABEL_IBAN,
        [WORD_BANK_CODE] = ACCOUNT_LABEL_BANK_CODE,
    };
    Bytes before = get_text_before(text, offset, MAX_LABEL_SIZE);
    AccountLabel label = {};
    guint skipped_count = 0;
    for (bool is_in_parentheses = false;;) {
        Separator separator = pop_separator(&before);
        Bytes word = pop_last_word(&before);
        if (!word.size || separator.has_currency_sign || (skipped_count && separator.has_line_feed))
            break;
        is_in_parentheses = separator.has_closing_parenthesis ||
                            (is_in_parentheses && !separator.has_opening_parenthesis);
        WordKind kind = classify_word(word);
        bool is_transfer = kind == WORD_TRANSFER || kind == WORD_TRANSFER_FIELD;
        label.has_bank_word |= !skipped_count && (kind == WORD_BANK || is_transfer);
        if (kind == WORD_POSSESSIVE) {
            label.is_recipients = label.kind != ACCOUNT_LABEL_NONE;
            break;
        }
        skipped_count += !label.kind && !is_in_parentheses && (kind == WORD_OTHER || is_transfer);
        if ((label.kind && kind == WORD_OTHER) || skipped_count > MAX_SKIPPED_WORD_COUNT)
            break;
        AccountLabelKind word_kind = label_kinds[kind];
        label.is_heading |=
            label.kind && word_kind &&
            (word_kind == ACCOUNT_LABEL_BANK_CODE) != (label.kind == ACCOUNT_LABEL_BANK_CODE);
        if (!label.kind)
            label.kind = word_kind;
    }
    label.is_distant = label.kind && skipped_count;
    return label;
}

/* Returns the kinds of the words in `text`, as a bit set. */
static guint collect_word_kinds(Bytes text)
{
    guint kinds = 0;
    while (text.size) {
        if (measure_last_letter(text))
            kinds |= 1U << classify_word(pop_last_word(&text));
        else
            text.size--;
    }
    return kinds;
}

static bool is_prose(Bytes line)
{
    return line.size > MAX_FIELD_LINE_SIZE ||
           (!bytes_find_byte(line, ':') && account_label_has_sentence_end(line));
}

BankContext account_label_find_bank_context(Bytes text, size_t offset)
{
    const char *number = text.data + offset;
    guint kinds = 0;
    for (Bytes rest = get_text_before(text, offset + CONTEXT_SIZE, 2 * CONTEXT_SIZE); rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        bool is_after = line.data > number;
        bool has_number = !is_after && bytes_get_end(line) >= number;
        if (has_number || !is_prose(line))
            kinds |= collect_word_kinds(line);
        else if (is_after)
            break;
        else /* A sentence introduces the details if it ends in a colon or mentions a transfer. */
            kinds = collect_word_kinds(line) &
                    (line.data[line.size - 1] == ':' ? G_MAXUINT : 1U << WORD_TRANSFER);
        if (!is_after && (bytes_has_prefix(line, "bank:") || bytes_has_prefix(line, "bank name:")))
            kinds |= 1U << WORD_TRANSFER_FIELD;
    }
    if (kinds & 1U << WORD_TRANSFER_FIELD)
        return BANK_CONTEXT_DETAILS;
    return kinds & (1U << WORD_BANK | 1U << WORD_TRANSFER | 1U << WORD_IBAN | 1U << WORD_BANK_CODE)
               ? BANK_CONTEXT_TOPIC
               : BANK_CONTEXT_NONE;
}

bool account_label_has_sentence_end(Bytes text)
{
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] != '.' || (i + 1 < text.size && !g_ascii_isspace(text.data[i + 1])))
            continue;
        Bytes before = bytes_get_prefix(text, i);
        Bytes word = pop_last_word(&before);
        /* "Ltd." is capitalised, and "acct." and "no." are words of a label. */
        if (!word.size || (!g_ascii_isupper(word.data[0]) &&
                           (word.size > MAX_ABBREVIATION_SIZE || !classify_word(word))))
            return true;
    }
    return false;
}

bool account_label_has_code_heading(Bytes text, size_t offset)
{
    constexpr guint HEADINGS = 1U << WORD_BANK_CODE | 1U << WORD_ACCOUNT;
    return (collect_word_kinds(get_text_before(text, offset, CONTEXT_SIZE)) & HEADINGS) == HEADINGS;
}
