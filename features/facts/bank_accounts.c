/* Finds the bank accounts that a text names: IBANs by their shape, and numbers by their label. */
#include "features/facts/bank_accounts.h"

#include "features/facts/account_label.h"
#include "features/facts/own_text.h"
#include "features/text/iban.h"

constexpr size_t MIN_ACCOUNT_DIGITS = 6;
constexpr size_t MAX_ACCOUNT_DIGITS = 24;
constexpr size_t MAX_CODE_DIGITS = 9;
constexpr size_t SORT_CODE_DIGITS = 6;
constexpr size_t BRITISH_ACCOUNT_DIGITS = 8;
constexpr size_t MAX_SPACED_GROUP_DIGITS = 5;
constexpr size_t MAX_CELL_GAP = 8;   /* Bytes between the numbers in adjacent cells of a table. */
constexpr size_t MAX_PAIR_GAP = 120; /* Bytes between an account number and its bank code. */
constexpr size_t MAX_LINE_SIZE = 1000;

/* Countries whose invoices also give the bank code and the account number of an IBAN separately. */
static const struct {
    char country[3];
    guint8 code_offset, account_offset;
} national_formats[] = {{"GB", 8, 14}, {"IE", 8, 14}, {"DE", 4, 12}, {"AT", 4, 9}};

typedef struct {
    char digits[MAX_ACCOUNT_DIGITS + 1];
    size_t digit_count; /* May exceed MAX_ACCOUNT_DIGITS, in which case `digits` is truncated. */
    size_t start, end;  /* Offsets in the text. */
    bool is_date_or_amount;
} Number;

typedef struct {
    MessageFacts *facts;
    Bytes text;
    FactAccountFlags flags;
    size_t quote_offset; /* The start of a quoted message, or G_MAXSIZE until it is needed. */
    /* The previous number is in one of these if it awaits its pair. The other has no digits. */
    Number code, previous;
    AccountLabel previous_label;
} AccountSearch;

static bool is_quoted(AccountSearch *search, size_t offset)
{
    if (search->flags & FACT_ACCOUNT_ATTACHED)
        return false;
    if (search->quote_offset == G_MAXSIZE)
        search->quote_offset = own_text_find_quote(search->text);
    size_t size = MIN(offset, MAX_LINE_SIZE);
    const char *line_feed = memrchr(search->text.data + offset - size, '\n', size);
    return offset >= search->quote_offset ||
           (line_feed ? line_feed[1] : search->text.data[0]) == '>';
}

static void add_account(AccountSearch *search, Bytes number, size_t offset, FactAccountFlags flags)
{
    /* An account keeps these flags only if all of its occurrences have them. */
    constexpr FactAccountFlags MITIGATING_FLAGS =
        FACT_ACCOUNT_BANK_CODE | FACT_ACCOUNT_QUOTED | FACT_ACCOUNT_RECIPIENTS |
        FACT_ACCOUNT_ATTACHED | FACT_ACCOUNT_BAD_CHECKSUM | FACT_ACCOUNT_AMBIGUOUS;
    MessageFacts *facts = search->facts;
    flags |= search->flags | (is_quoted(search, offset) ? FACT_ACCOUNT_QUOTED : 0);
    while (number.size > 1 && number.data[0] == '0')
        number = bytes_skip(number, 1);
    char id[IBAN_MAX_LENGTH + 1];
    g_snprintf(id, sizeof id, "%.*s", (int)number.size, number.data);
    for (FactAccount *known = facts->accounts; known < facts->accounts + facts->account_count;
         known++)
        if (strcmp(message_facts_get_string(facts, known->id), id) == 0) {
            known->flags = ((known->flags | flags) & ~MITIGATING_FLAGS) | (known->flags & flags);
            return;
        }
    FactString string =
        facts->account_count < FACTS_MAX_ACCOUNTS ? message_facts_add_string(facts, id) : 0;
    if (string)
        facts->accounts[facts->account_count++] = (FactAccount){string, flags};
    else
        facts->flags |= FACT_ACCOUNTS_OMITTED;
}

static void add_iban(AccountSearch *search, const Iban *iban, size_t offset, FactAccountFlags flags)
{
    Bytes text = bytes_from_string(iban->text);
    size_t account_offset = IBAN_PREFIX_LENGTH;
    for (size_t i = 0; iban->has_country_length && i < G_N_ELEMENTS(national_formats); i++)
        if (g_str_has_prefix(iban->text, national_formats[i].country)) {
            account_offset = national_formats[i].account_offset;
            add_account(
                search,
                bytes_skip(bytes_get_prefix(text, account_offset), national_formats[i].code_offset),
                offset, flags | FACT_ACCOUNT_BANK_CODE);
        }
    add_account(search, bytes_skip(text, account_offset), offset, flags);
}

/* Adds the IBAN whose check digits start at `offset`. Returns the offset after it, or 0. */
static size_t read_iban(AccountSearch *search, size_t offset)
{
    const char *text = search->text.data;
    size_t start = offset;
    for (guint letter = 0; letter < 2; letter++) {
        start -= start && (text[start - 1] == ' ' || text[start - 1] == '-');
        if (!start || !g_ascii_isalpha(text[--start]))
            return 0;
    }
    if (start && g_ascii_isalnum(text[start - 1]) &&
        !(start >= 4 && bytes_has_prefix(bytes_skip(search->text, start - 4), "iban")))
        return 0;
    Iban iban;
    if (!iban_parse(bytes_skip(search->text, start), &iban))
        return 0;
    /* A wrong checksum is a typing error or a misread image, and the account is still compared. */
    AccountLabel label = account_label_find(search->text, start);
    if (label.is_distant)
        label = (AccountLabel){};
    bool is_capitalised = g_ascii_isupper(text[start]) && g_ascii_isupper(text[start + 1]);
    /* One VAT number in 97 has a correct checksum together with the word after it. */
    const char *end = text + start + iban.consumed_size;
    if (label.kind != ACCOUNT_LABEL_IBAN && is_capitalised && g_ascii_islower(end[-1]) &&
        g_ascii_isalpha(end[-2]))
        return 0;
    if (!iban.is_valid && label.kind != ACCOUNT_LABEL_IBAN &&
        !(iban.has_country_length && is_capitalised &&
          (label.kind || account_label_find_bank_context(search->text, start))))
        return 0;
    add_iban(search, &iban, start,
             FACT_ACCOUNT_IBAN | (iban.is_valid ? 0 : FACT_ACCOUNT_BAD_CHECKSUM) |
                 (label.is_recipients ? FACT_ACCOUNT_RECIPIENTS : 0));
    return start + iban.consumed_size;
}

static size_t count_digits(Bytes text, size_t offset)
{
    size_t end = offset;
    while (end < text.size && g_ascii_isdigit(text.data[end]))
        end++;
    return end - offset;
}

static char get_byte(Bytes text, size_t offset)
{
    return offset < text.size ? text.data[offset] : '\0';
}

static bool has_decimals(Bytes text, size_t offset)
{
    char separator = get_byte(text, offset);
    return separator == ','
               ? count_digits(text, offset + 1) == 2 || count_digits(text, offset + 1) == 3
               : separator == '.' && count_digits(text, offset + 1) == 2 &&
                     get_byte(text, offset + 3) != '.';
}

/*
 * Reads groups of digits. A space joins only short groups that no hyphen joins, unless
 * `joins_all_groups` is set, because it also separates the cells of a table.
 */
static Number read_number(Bytes text, size_t start, bool joins_all_groups)
{
    Number number = {.start = start, .end = start};
    guint shape = 0; /* The lengths of the last groups, as hexadecimal digits. */
    char first_separator = '\0';
    for (size_t size = count_digits(text, start);;) {
        if (number.digit_count + size <= MAX_ACCOUNT_DIGITS)
            memcpy(number.digits + number.digit_count, text.data + number.end, size);
        number.digit_count += size;
        number.end += size;
        shape = shape << 4 | MIN(size, 0xf);
        char separator = get_byte(text, number.end);
        size_t next_size = count_digits(text, number.end + 1);
        bool is_spaced = separator == ' ' && (!first_separator || first_separator == ' ') &&
                         (joins_all_groups || MAX(size, next_size) <= MAX_SPACED_GROUP_DIGITS) &&
                         !has_decimals(text, number.end + 1 + next_size);
        number.is_date_or_amount = !first_separator && has_decimals(text, number.end);
        if (!next_size || number.is_date_or_amount ||
            !(is_spaced || separator == '-' || separator == '.'))
            break;
        first_separator = first_separator ? first_separator : separator;
        number.end++;
        size = next_size;
    }
    number.is_date_or_amount |= first_separator != ' ' && (shape == 0x422 || shape == 0x224);
    return number;
}

/* Returns whether `number` is a sort code in three pairs, or an ABA number with a correct checksum.
 */
static bool has_bank_code_shape(Bytes text, const Number *number)
{
    if (number->digit_count == SORT_CODE_DIGITS)
        return number->end - number->start == 8 && strchr("- ", text.data[number->start + 2]);
    static const guint weights[] = {3, 7, 1};
    guint sum = 0;
    for (size_t i = 0; i < MIN(number->digit_count, MAX_CODE_DIGITS); i++)
        sum += weights[i % 3] * (number->digits[i] - '0');
    return number->digit_count == MAX_CODE_DIGITS && sum % 10 == 0;
}

static bool are_adjacent_cells(Bytes text, size_t end, size_t start)
{
    if (start - end > MAX_CELL_GAP)
        return false;
    if (bytes_has_prefix(bytes_skip(text, end), " and "))
        end += strlen(" and ");
    for (size_t i = end; i < start; i++)
        if (g_ascii_isalnum(text.data[i]) || text.data[i] == '+' || text.data[i] == '$')
            return false;
    return true;
}

/* Returns the number in the cell after `number`. It has no digits if there is none. */
static Number read_next_cell(Bytes text, const Number *number)
{
    size_t start = number->end;
    while (start - number->end < MAX_CELL_GAP && !g_ascii_isdigit(get_byte(text, start)))
        start++;
    return count_digits(text, start) && are_adjacent_cells(text, number->end, start)
               ? read_number(text, start, false)
               : (Number){};
}

/* Returns whether `number` and the cell before or after it are a sort code and its account. */
static bool is_sort_code_beside_account(Bytes text, const Number *previous, const Number *number)
{
    if (number->digit_count != SORT_CODE_DIGITS)
        return false;
    Number next = read_next_cell(text, number);
    return (next.digit_count == BRITISH_ACCOUNT_DIGITS && !next.is_date_or_amount) ||
           (previous->digit_count == BRITISH_ACCOUNT_DIGITS &&
            are_adjacent_cells(text, previous->end, number->start));
}

/* Returns whether the pairs of digits in a sort code may be a date, in any order of its fields. */
static bool may_be_date(const Number *number)
{
    constexpr int MONTH_COUNT = 12;
    constexpr int MAX_DAY = 31;
    int pairs[3];
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        pairs[i] = 10 * (number->digits[2 * i] - '0') + (number->digits[2 * i + 1] - '0');
    return (pairs[1] <= MONTH_COUNT && MIN(pairs[0], pairs[2]) <= MAX_DAY) ||
           (pairs[0] <= MONTH_COUNT && pairs[1] <= MAX_DAY);
}

/* In a table, or in a PDF file that draws its labels first, a number is far from its heading. */
static bool is_bank_code(Bytes text, const Number *previous, const Number *number,
                         AccountLabel label)
{
    if (label.kind && !label.is_heading && !label.is_distant)
        return label.kind == ACCOUNT_LABEL_BANK_CODE && number->digit_count <= MAX_CODE_DIGITS;
    bool has_shape = has_bank_code_shape(text, number);
    bool has_account = is_sort_code_beside_account(text, previous, number);
    if (has_shape && (label.kind == ACCOUNT_LABEL_BANK_CODE ||
                      (has_account && text.data[number->start + 2] == '-' &&
                       (label.has_bank_word || !may_be_date(number)))))
        return true;
    if ((has_shape || has_account) && account_label_has_code_heading(text, number->start))
        return true;
    if (has_shape || !label.is_heading || label.is_distant ||
        label.kind == ACCOUNT_LABEL_BANK_CODE || number->digit_count > MAX_CODE_DIGITS)
        return false;
    Number next = read_next_cell(text, number);
    return next.digit_count >= MIN_ACCOUNT_DIGITS && !next.is_date_or_amount &&
           !has_bank_code_shape(text, &next);
}

static void add_number(AccountSearch *search, const Number *number, AccountLabel label,
                       FactAccountFlags flags)
{
    add_account(search, (Bytes){number->digits, number->digit_count}, number->start,
                flags | (label.is_recipients && !label.is_distant ? FACT_ACCOUNT_RECIPIENTS : 0));
}

/* Adds `code` and `account` and returns true if they belong together. `label` is the account's. */
static bool add_pair(AccountSearch *search, const Number *code, const Number *account,
                     AccountLabel label)
{
    if (!code->digit_count || !account->digit_count)
        return false;
    size_t end = MIN(code->end, account->end), start = MAX(code->start, account->start);
    bool is_adjacent = are_adjacent_cells(search->text, end, start);
    if (!is_adjacent &&
        (!label.kind || label.is_heading || label.kind == ACCOUNT_LABEL_BANK_CODE ||
         start - end > MAX_PAIR_GAP ||
         account_label_has_sentence_end(bytes_skip(bytes_get_prefix(search->text, start), end))))
        return false;
    add_number(search, code, (AccountLabel){}, FACT_ACCOUNT_BANK_CODE);
    add_number(search, account, label,
               label.is_distant && !is_adjacent ? FACT_ACCOUNT_AMBIGUOUS : 0);
    return true;
}

/* Adds `number`, which has an account's label and no bank code so far, if its context is a bank. */
static void add_unpaired_account(AccountSearch *search, const Number *number, AccountLabel label)
{
    BankContext context = label.has_bank_word
                              ? BANK_CONTEXT_DETAILS
                              : account_label_find_bank_context(search->text, number->start);
    if (context)
        add_number(search, number, label,
                   context == BANK_CONTEXT_DETAILS ? 0 : FACT_ACCOUNT_AMBIGUOUS);
}

/* Adds the number at `offset` if it is an account or a bank code. Returns the offset after it. */
static size_t read_labelled_number(AccountSearch *search, size_t offset)
{
    Bytes text = search->text;
    Number number = read_number(text, offset, false);
    if (number.digit_count < MIN_ACCOUNT_DIGITS || number.digit_count > MAX_ACCOUNT_DIGITS ||
        number.is_date_or_amount || g_ascii_isalpha(get_byte(text, number.end)))
        return number.end;
    AccountLabel label = account_label_find(text, offset);
    Number code = search->code, previous = search->previous;
    search->code.digit_count = search->previous.digit_count = 0;

    bool follows_code = code.digit_count && are_adjacent_cells(text, code.end, offset);
    if ((!follows_code || label.kind) && is_bank_code(text, &previous, &number, label)) {
        /* "Transit" and "sort" are also ordinary words, so a distant label needs an account too. */
        if (!label.is_distant)
            add_number(search, &number, label, FACT_ACCOUNT_BANK_CODE);
        add_pair(search, &number, &previous, search->previous_label);
        search->code = number;
    } else if (label.kind == ACCOUNT_LABEL_BANK_ACCOUNT && !label.is_distant) {
        Number whole = read_number(text, offset, true);
        number = whole.digit_count <= MAX_ACCOUNT_DIGITS ? whole : number;
        add_number(search, &number, label, 0);
    } else if (add_pair(search, &code, &number, label)) {
        /* A reference may stand between a bank code and its account. */
        if (label.is_distant && !follows_code)
            search->code = code;
    } else {
        if (label.kind == ACCOUNT_LABEL_ACCOUNT && !label.is_heading && !label.is_distant)
            add_unpaired_account(search, &number, label);
        search->previous = number;
        search->previous_label = label;
    }
    return number.end;
}

static SimdVector match_digits(SimdVector block, [[maybe_unused]] const char *set)
{
    return simd_match_digits(block);
}

void bank_accounts_add(MessageFacts *facts, Bytes text, FactAccountFlags flags)
{
    AccountSearch search = {
        .facts = facts, .text = text, .flags = flags, .quote_offset = G_MAXSIZE};
    for (size_t offset = 0;;) {
        offset += simd_search(text.data + offset, text.size - offset, match_digits, "");
        if (offset == text.size || facts->flags & FACT_ACCOUNTS_OMITTED)
            return;
        size_t iban_end = read_iban(&search, offset);
        if (iban_end)
            offset = iban_end;
        else if (!offset || !g_ascii_isalpha(text.data[offset - 1]))
            offset = read_labelled_number(&search, offset);
        else /* The digits are part of a word or of a token in a URL. */
            while (offset < text.size && g_ascii_isalnum(text.data[offset]))
                offset++;
    }
}
