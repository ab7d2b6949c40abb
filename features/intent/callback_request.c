/* Finds telephone numbers, and examines the terms around each. */
#include "features/intent/callback_request.h"

constexpr guint MIN_PHONE_DIGITS = 9;
constexpr guint MAX_PHONE_DIGITS = 15;
constexpr guint MAX_PHONE_LETTERS = 4; /* Letters that stand for digits in one number. */
constexpr guint MAX_SEPARATOR_COUNT = 4;
/* Numbers with a call keyword that are examined, which bounds the time for a telephone list. */
constexpr guint MAX_PHONE_COUNT = 32;

/* Distances in bytes from the telephone number. */
constexpr size_t SUBJECT_CALL_DISTANCE = 30;
constexpr size_t CALL_DISTANCE = 100;
constexpr size_t DISPUTE_DISTANCE = 130;
constexpr size_t PARAGRAPH_DISTANCE = 250;
constexpr size_t CONTEXT_DISTANCE = 1500;

constexpr size_t MAX_GREETING_BYTES = 160;
constexpr size_t MAX_AMOUNT_BYTES = 16;
constexpr size_t MAX_CURRENCY_BYTES = 4; /* As in "USD ". */

constexpr TermSet CHARGE_TERMS = TERM_BIT(DEBIT) | TERM_BIT(RENEWAL);

/* Each term adds a point, if it is within `distance` bytes of the telephone number. */
static const struct {
    TermSet term;
    size_t distance;
} point_rules[] = {
    {TERM_BIT(DEBIT), CONTEXT_DISTANCE},     {TERM_BIT(RENEWAL), CONTEXT_DISTANCE},
    {TERM_BIT(URGENCY), PARAGRAPH_DISTANCE}, {TERM_BIT(REFUND), PARAGRAPH_DISTANCE},
    {TERM_BIT(NOTE), PARAGRAPH_DISTANCE},
};

/* A real vendor lets customers cancel on its site, whereas the scam depends on the call. */
constexpr int SELF_SERVICE_POINTS = -3;

constexpr int REPUDIATION_POINTS = 3;
/* The distinctive points of a repudiation that a genuine fraud alert could have. */
constexpr int ALERT_REPUDIATION_POINTS = 2;
constexpr int PRODUCT_POINTS = 2;
/* The points for a number that is where a template has a name. */
constexpr int NAME_FIELD_POINTS = 3;
/* The points for a number that is spelled so that a filter cannot match it. */
constexpr int OBFUSCATION_POINTS = 2;
/* French numbers have six groups with the country code. */
constexpr guint MAX_ORDINARY_GROUP_COUNT = 7;

typedef struct {
    size_t offset;
    bool is_valid;
    bool is_obfuscated;
    bool is_in_name_field;
} PhoneNumber;

/* Returns the size of the digit group separator at the start of non-empty `text`, or 0. */
static size_t get_separator_size(Bytes text)
{
    if (*text.data && strchr(" \n()[]{}.-/_~*", *text.data))
        return 1;
    /* U+2010 to U+2027 are dashes, quotation marks and bullets. U+2212 is the minus sign. */
    gunichar character = g_utf8_get_char_validated(text.data, (gssize)text.size);
    return (character >= 0x2010 && character <= 0x2027) || character == 0x2212 ? 3
           : character == 0xb7                                                 ? 2
                                                                               : 0;
}

/*
 * Consumes the digit groups at the start of `text`, which is a digit. A line break ends a complete
 * number, since the next line may start with digits.
 */
static PhoneNumber consume_phone_number(Bytes *text)
{
    guint digit_count = 0;
    guint letter_count = 0;
    guint group_count = 0;
    guint separator_count = 0;
    while (text->size && separator_count <= MAX_SEPARATOR_COUNT &&
           (*text->data != '\n' || digit_count < MIN_PHONE_DIGITS)) {
        size_t group_size = 0;
        guint group_letter_count = 0;
        for (; group_size < text->size && text->data[group_size] &&
               strchr("0123456789OoIl", text->data[group_size]);
             group_size++)
            group_letter_count += !g_ascii_isdigit(text->data[group_size]);
        if (group_size > group_letter_count) {
            digit_count += group_size;
            letter_count += group_letter_count;
            group_count++;
            separator_count = 0;
            *text = bytes_skip(*text, group_size);
            continue;
        }
        size_t separator_size = get_separator_size(*text);
        if (separator_size == 0)
            break;
        separator_count++;
        *text = bytes_skip(*text, separator_size);
    }
    return (PhoneNumber){
        .is_valid = digit_count >= MIN_PHONE_DIGITS && digit_count <= MAX_PHONE_DIGITS &&
                    letter_count <= MAX_PHONE_LETTERS,
        .is_obfuscated = letter_count > 1 || group_count > MAX_ORDINARY_GROUP_COUNT};
}

/* Returns the number of digits before the decimals of the number at the start of `text`. */
static guint count_integer_digits(Bytes text)
{
    guint count = 0;
    for (size_t i = 0; i < text.size && strchr("0123456789,.", text.data[i]); i++) {
        count += g_ascii_isdigit(text.data[i]);
        bool has_decimals = !g_ascii_isdigit(text.data[i]) &&
                            (i + 3 >= text.size || !g_ascii_isdigit(text.data[i + 3]));
        if (has_decimals)
            break;
    }
    return count;
}

/* Returns whether the number that follows or else precedes any currency is at least 100. */
static bool has_large_amount(const TermMatches *matches)
{
    const char *text = matches->text.data;
    for (guint i = 0; i < matches->count; i++) {
        if (!(matches->items[i].terms & TERM_BIT(CURRENCY)))
            continue;
        size_t offset = matches->items[i].offset;
        Bytes amount = bytes_get_prefix(bytes_skip(matches->text, offset), MAX_AMOUNT_BYTES);
        size_t currency_size = bytes_count_until(amount, "0123456789");
        if (currency_size > MAX_CURRENCY_BYTES || currency_size == amount.size) {
            size_t start = offset - (offset && text[offset - 1] == ' ');
            while (start && offset - start < MAX_AMOUNT_BYTES &&
                   strchr("0123456789,.", text[start - 1]))
                start--;
            amount = bytes_from_range(text + start, text + offset);
            currency_size = 0;
        }
        if (count_integer_digits(bytes_skip(amount, currency_size)) >= 3)
            return true;
    }
    return false;
}

static CallbackRequest examine_phone_number(const TermMatches *matches, PhoneNumber number)
{
    size_t offset = number.offset;
    TermSet paragraph = term_matches_get_window(matches, offset, PARAGRAPH_DISTANCE);
    TermSet context = term_matches_get_window(matches, offset, CONTEXT_DISTANCE);

    /* A number under a label, as in a signature, counts if the text nearby asks for a call or names
     * a product. */
    bool asks_for_call = paragraph & (TERM_BIT(CALL) | TERM_BIT(SCAM_PRODUCT));
    if (!(asks_for_call || number.is_in_name_field) || !(context & TERM_BIT(CURRENCY)))
        return (CallbackRequest){};
    bool has_repudiation = paragraph & TERM_BIT(REPUDIATION);
    bool is_about_charge =
        has_repudiation || number.is_in_name_field ||
        term_matches_get_window(matches, offset, DISPUTE_DISTANCE) & TERM_BIT(DISPUTE) ||
        (paragraph & CHARGE_TERMS && (number.is_obfuscated || paragraph & TERM_BIT(SCAM_PRODUCT)));
    if (!is_about_charge)
        return (CallbackRequest){.is_present =
                                     term_matches_get_window(matches, offset, CALL_DISTANCE) &
                                         TERM_BIT(CALL) &&
                                     context & (TERM_BIT(DISPUTE) | TERM_BIT(REPUDIATION))};
    int points = PRODUCT_POINTS * !!(context & TERM_BIT(SCAM_PRODUCT)) +
                 OBFUSCATION_POINTS * number.is_obfuscated;
    guint distinctive_points = points + NAME_FIELD_POINTS * number.is_in_name_field;
    if (has_repudiation) {
        /* Genuine alerts promise no refund, and give a national number. */
        bool is_unlike_alert = paragraph & TERM_BIT(REFUND) ||
                               bytes_has_prefix(bytes_skip(matches->text, offset - !!offset), "+1");
        distinctive_points += is_unlike_alert ? REPUDIATION_POINTS : ALERT_REPUDIATION_POINTS;
        points += REPUDIATION_POINTS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(point_rules); i++)
        points += !!(term_matches_get_window(matches, offset, point_rules[i].distance) &
                     point_rules[i].term);
    /* Next to a repudiation, a more distant offer belongs to the template around the scam. */
    size_t distance = has_repudiation ? CALL_DISTANCE : PARAGRAPH_DISTANCE;
    if (term_matches_get_window(matches, offset, distance) & TERM_BIT(SELF_SERVICE))
        points += SELF_SERVICE_POINTS;
    return (CallbackRequest){true, MAX(points, 0), distinctive_points};
}

/* Returns whether the number at `offset` has a "+" before it or a keyword near it. */
static bool is_marked_as_phone_number(const TermMatches *matches, size_t offset)
{
    return (offset && matches->text.data[offset - 1] == '+') ||
           term_matches_get_window(matches, offset, CALL_DISTANCE) &
               (TERM_BIT(CALL) | TERM_BIT(PHONE_LABEL));
}

static inline SimdVector match_digits(SimdVector block, [[maybe_unused]] const char *set)
{
    return simd_match_digits(block);
}

/*
 * Returns whether the number at `offset` shares the subject or the name of a greeting with an
 * amount. A service copies a profile's name to both, so scammers put their whole text in that name.
 */
static bool is_in_name_field(const TermMatches *matches, size_t offset, size_t subject_size)
{
    /* The subject of a receipt has an amount and an order number, but asks for no call. */
    if (offset < subject_size)
        return term_matches_get_window(matches, 0, subject_size) & TERM_BIT(CURRENCY) &&
               term_matches_get_window(matches, offset, SUBJECT_CALL_DISTANCE) & TERM_BIT(CALL);
    const char *text = matches->text.data;
    size_t start = offset;
    while (start > 0 && text[start - 1] != '\n' && offset - start < MAX_GREETING_BYTES)
        start--;
    Bytes rest = bytes_get_prefix(bytes_skip(matches->text, start), MAX_GREETING_BYTES);
    Bytes line = bytes_split(&rest, '\n');
    /* The template's comma follows the name. */
    return line.size && line.data[line.size - 1] == ',' && !bytes_find(line, ", ") &&
           term_matches_get_window(matches, start, 0) & TERM_BIT(GREETING) &&
           term_matches_get_window(matches, start + line.size / 2, line.size / 2) &
               TERM_BIT(CURRENCY);
}

CallbackRequest callback_request_find(const TermMatches *matches, size_t subject_size)
{
    CallbackRequest result = {};
    if (!(matches->terms & TERM_BIT(CURRENCY)))
        return result;
    Bytes rest = matches->text;
    if (!(matches->terms & (TERM_BIT(DISPUTE) | TERM_BIT(REPUDIATION) | CHARGE_TERMS)))
        rest = bytes_get_prefix(rest, subject_size);
    for (guint phone_count = 0; phone_count < MAX_PHONE_COUNT;) {
        rest = bytes_skip(rest, simd_search(rest.data, rest.size, match_digits, nullptr));
        if (rest.size == 0)
            break;
        size_t offset = rest.data - matches->text.data;
        PhoneNumber number = consume_phone_number(&rest);
        if (!number.is_valid)
            continue;
        number.offset = offset;
        number.is_in_name_field = is_in_name_field(matches, offset, subject_size);
        if (!number.is_in_name_field && !is_marked_as_phone_number(matches, offset))
            continue;
        phone_count++;
        CallbackRequest request = examine_phone_number(matches, number);
        result.is_present |= request.is_present;
        result.points = MAX(result.points, request.points);
        result.distinctive_points = MAX(result.distinctive_points, request.distinctive_points);
    }
    if (result.distinctive_points && !has_large_amount(matches))
        result.distinctive_points = 0;
    return result;
}
