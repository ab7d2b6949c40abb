/* The rules by which a record's observations make it known or established. */
#include "history/store/record_state.h"

/* At least `day_count` distinct days, of which the first and last are `span_days` or more apart. */
typedef struct {
    guint day_count;
    gint64 span_days;
} Recurrence;

constexpr Recurrence CLEAN_SENDER = {3, 14};
constexpr Recurrence SUSPECT_MAIL = {3, 21};
constexpr Recurrence REPLIES = {2, 7};
constexpr Recurrence REPLIES_TO_HAM = {3, 2};
/* The victim of a fraud may exchange messages with its author for a week or two. */
constexpr Recurrence REPLIES_TO_IMPERSONATOR = {4, 28};
constexpr Recurrence RARE_REPLIES_TO_IMPERSONATOR = {2, 60};
constexpr Recurrence EARLY_ACCOUNT = {2, 28};
constexpr Recurrence UNVERIFIED_ACCOUNT = {3, 28};
constexpr Recurrence ACCOUNTLESS_INVOICES = {3, 28};
constexpr Recurrence USUAL_DETAIL = {2, 7};
constexpr Recurrence MATURE_SCOPE = {3, 14};
constexpr Recurrence ALWAYS_AUTHENTICATED = {3, 2};

/* Each exception lapses once this many days have passed and authenticated mail has followed. */
constexpr gint64 REPORT_LAPSE_DAYS = 28;
constexpr gint64 UNAUTHENTICATED_LAPSE_DAYS = 180;
constexpr gint64 SINGLE_UNAUTHENTICATED_LAPSE_DAYS = 28; /* One message may have been forged. */

/* A supplier that does not authenticate may give both its accounts before either is on record. */
constexpr guint EARLY_ACCOUNT_MASK =
    OBSERVATION_BIT(OBSERVED_EARLY_ACCOUNT) | OBSERVATION_BIT(OBSERVED_UNVERIFIED);

static bool has_type(const Record *record, ObservationType type)
{
    return record_find_observation(record, OBSERVATION_BIT(type), 0) != nullptr;
}

static bool has_recurred(const Record *record, guint type_mask, Recurrence recurrence)
{
    ObservationSummary summary = record_summarise(record, type_mask);
    return summary.day_count >= recurrence.day_count &&
           summary.last_time / HISTORY_DAY_SECONDS - summary.first_time / HISTORY_DAY_SECONDS >=
               recurrence.span_days;
}

static bool has_current_exception(const Record *record, ObservationType type, gint64 lapse_days)
{
    const Observation *exception = record_find_observation(record, OBSERVATION_BIT(type), 0);
    return exception && record_summarise(record, OBSERVED_AUTHENTICATED_MASK).last_time <
                            exception->time + lapse_days * HISTORY_DAY_SECONDS;
}

static bool is_established_by_sent_mail(const Record *record)
{
    if (has_type(record, OBSERVED_IMPERSONATION) || has_type(record, OBSERVED_REPORTED)) {
        if (has_recurred(record, OBSERVED_SENT_MASK, REPLIES_TO_IMPERSONATOR) ||
            has_recurred(record, OBSERVED_SENT_MASK, RARE_REPLIES_TO_IMPERSONATOR))
            return true;
    } else if (has_recurred(record, OBSERVED_SENT_MASK, REPLIES) ||
               (!has_type(record, OBSERVED_FLAGGED) && !has_type(record, OBSERVED_SUSPECT) &&
                has_recurred(record, OBSERVED_SENT_MASK, REPLIES_TO_HAM))) {
        return true;
    }
    /* One message suffices if the user wrote first, since the correspondent did not prompt it. */
    return record->observations->len > 0 &&
           g_array_index(record->observations, Observation, 0).type == OBSERVED_WRITTEN_TO;
}

static bool is_established_by_received_mail(const Record *record)
{
    bool counts_suspect_mail = !has_type(record, OBSERVED_REPORTED) ||
                               record_find_observation(record, OBSERVED_SENT_MASK, 0);
    return has_recurred(record, OBSERVATION_BIT(OBSERVED_CLEAN), CLEAN_SENDER) ||
           (counts_suspect_mail && has_recurred(record, OBSERVED_AUTHENTICATED_MASK, SUSPECT_MAIL));
}

static HistoryState compute_correspondent_state(const Record *record)
{
    HistoryState state = 0;
    /* The release of one message does not outweigh another that proved an impersonation. */
    bool is_accepted =
        has_type(record, OBSERVED_ACCEPTED) &&
        !(has_type(record, OBSERVED_IMPERSONATION) && has_type(record, OBSERVED_REPORTED));
    if (is_accepted || is_established_by_sent_mail(record) ||
        is_established_by_received_mail(record))
        state |= HISTORY_ESTABLISHED;
    if (record_find_observation(record, OBSERVED_SENT_MASK, 0) &&
        (state || !has_type(record, OBSERVED_IMPERSONATION)))
        state |= HISTORY_WRITTEN_TO;
    if (record_find_observation(record, OBSERVED_AUTHENTICATED_MASK, 0))
        state |= HISTORY_AUTHENTICATED;
    if (!state && !has_type(record, OBSERVED_UNVERIFIED))
        return 0;
    gint64 lapse_days =
        record_summarise(record, OBSERVATION_BIT(OBSERVED_UNAUTHENTICATED)).day_count > 1
            ? UNAUTHENTICATED_LAPSE_DAYS
            : SINGLE_UNAUTHENTICATED_LAPSE_DAYS;
    if (has_recurred(record, OBSERVED_AUTHENTICATED_MASK, ALWAYS_AUTHENTICATED) &&
        !has_current_exception(record, OBSERVED_UNAUTHENTICATED, lapse_days))
        state |= HISTORY_ALWAYS_AUTHENTICATED;
    if (has_type(record, OBSERVED_HAS_ACCOUNT))
        state |= HISTORY_HAS_ACCOUNT;
    if (has_current_exception(record, OBSERVED_REPORTED, REPORT_LAPSE_DAYS))
        state |= HISTORY_REPORTED;
    return state | HISTORY_KNOWN;
}

static bool is_usual_detail(const Record *record)
{
    guint clean_mask = OBSERVATION_BIT(OBSERVED_CLEAN) | OBSERVATION_BIT(OBSERVED_UNVERIFIED);
    return has_type(record, OBSERVED_ACCEPTED) || has_recurred(record, clean_mask, USUAL_DETAIL) ||
           has_recurred(record, clean_mask | OBSERVATION_BIT(OBSERVED_SUSPECT), SUSPECT_MAIL);
}

/* One authenticated message records a first account, but no repetition records a changed one. */
static bool is_known_account(const Record *record)
{
    if (has_type(record, OBSERVED_ACCOUNT_CHANGE))
        return has_type(record, OBSERVED_ACCEPTED);
    return record_find_observation(record, OBSERVED_AUTHENTICATED_MASK, 0) ||
           is_usual_detail(record) || has_recurred(record, EARLY_ACCOUNT_MASK, EARLY_ACCOUNT);
}

HistoryState record_compute_state(const Record *record)
{
    if (record->observations->len == 0)
        return 0;
    switch (history_key_get_kind(record->key)) {
    case RECORD_SCOPE:
        return has_recurred(record, OBSERVED_ANY_MASK, MATURE_SCOPE)
                   ? HISTORY_KNOWN | HISTORY_ESTABLISHED
                   : HISTORY_KNOWN;
    case RECORD_CORRESPONDENT:
    case RECORD_ADDRESS:
        return compute_correspondent_state(record);
    case RECORD_ACCOUNT:
        return is_known_account(record) ? HISTORY_KNOWN : 0;
    case RECORD_UNVERIFIED_ACCOUNT:
        return has_recurred(record, OBSERVED_ANY_MASK, UNVERIFIED_ACCOUNT) ? HISTORY_KNOWN : 0;
    case RECORD_ACCOUNTLESS_INVOICE:
        return has_recurred(record, OBSERVED_ANY_MASK, ACCOUNTLESS_INVOICES) ? HISTORY_KNOWN : 0;
    case RECORD_REPLY_TO:
        return has_type(record, OBSERVED_FROM_START) || is_usual_detail(record) ? HISTORY_KNOWN : 0;
    case RECORD_LINK_SITE:
    case RECORD_OWN_ACCOUNT:
        return is_usual_detail(record) ? HISTORY_KNOWN : 0;
    case RECORD_CONTACT_NAME:
    case RECORD_COLLEAGUE_NAME:
    case RECORD_THREAD:
        return HISTORY_KNOWN;
    default:
        return 0;
    }
}
