/* A record of the history: a few dated observations, from which its state is derived. */
#pragma once

#include "history/index/history_index.h"

constexpr gint64 HISTORY_DAY_SECONDS = 86400;

/* The values are stored, so they must never change. */
typedef enum : guint8 {
    OBSERVED_CLEAN,   /* In authenticated, clean mail, or a detail of sent mail. */
    OBSERVED_SUSPECT, /* In authenticated mail that was suspect or unusual for its sender. */
    /* In unauthenticated mail from an established correspondent that never authenticates. */
    OBSERVED_UNVERIFIED,
    OBSERVED_FLAGGED,        /* In mail that teaches nothing unless the administrator accepts it. */
    OBSERVED_ACCOUNT_CHANGE, /* The account differs from those on record. */
    OBSERVED_IMPERSONATION,  /* The correspondent resembled another, or had another's name. */
    OBSERVED_UNAUTHENTICATED, /* The correspondent's ham was checked and did not pass. */
    OBSERVED_WRITTEN_TO,      /* A user sent the correspondent a message that is not a reply. */
    OBSERVED_REPLIED_TO,
    OBSERVED_HAS_ACCOUNT, /* The correspondent used an account that is on record. */
    OBSERVED_ACCEPTED,    /* The administrator released the message, or ran `history accept`. */
    OBSERVED_REPORTED,    /* The correspondent's message was confirmed as phishing. */
    /*
     * An account of the first invoices that is known once it recurs: a further one, in turn with
     * the known one, or a first one in mail with a signal against it.
     */
    OBSERVED_EARLY_ACCOUNT,
    OBSERVED_FROM_START, /* The Reply-To of the correspondent's first authenticated message. */
    OBSERVATION_TYPE_COUNT,
} ObservationType;

#define OBSERVATION_BIT(type) (1U << (type))

/* A record retains the earliest and the latest half of this many observations of each type. */
constexpr guint RECORD_MAX_OBSERVATIONS_PER_TYPE = 8;

typedef struct {
    guint32 time;        /* Seconds since the epoch. */
    guint32 message_tag; /* Keyed hash of the message, by which the observation is withdrawn. */
    ObservationType type;
} Observation;

typedef struct {
    HistoryKey key;
    /*
     * Keyed hashes without a scope, or 0. The store keeps a correspondent's records together, so a
     * message changes few pages.
     */
    gint64 correspondent, address;
    char *scope, *domain; /* See history_index_set() for `domain`. */
    GArray *observations; /* In ascending order of time. */
    /* Observations that an undo can restore, or nullptr. A record with neither kind is deleted. */
    GArray *withdrawn;
    HistoryState stored_state;
    bool is_modified;
} Record;

/* The days on which a record has observations of certain types. */
typedef struct {
    guint day_count;
    gint64 first_time, last_time; /* Both are 0 if `day_count` is 0. */
} ObservationSummary;

/*
 * Returns whether the OBSERVATION_BIT() of `observation` is in `type_mask`, and its tag is
 * `message_tag` unless that is 0.
 */
bool observation_matches(const Observation *observation, guint type_mask, guint32 message_tag);

/* Returns a record without observations. */
Record *record_new(gint64 correspondent, HistoryKey key);
void record_free(Record *record);

/* Adds `observation`, unless the record has one of its type on the same day. */
void record_add_observation(Record *record, Observation observation);

/* Removes the observations that observation_matches() accepts. Returns whether there were any. */
bool record_remove_observations(Record *record, guint type_mask, guint32 message_tag);

/* Removes all observations, including the withdrawn ones. Returns whether there were any. */
bool record_clear(Record *record);

/* Appends `observation` to `record->withdrawn`. */
void record_add_withdrawn(Record *record, Observation observation);

/* Removes and returns the withdrawn observations with `message_tag`, as Observation elements. */
GArray *record_take_withdrawn(Record *record, guint32 message_tag);

/* Returns the time of the latest observation, withdrawn or not, or -1 if there is none. */
gint64 record_get_last_time(const Record *record);

/* Returns the latest observation that observation_matches() accepts, or nullptr. */
const Observation *record_find_observation(const Record *record, guint type_mask,
                                           guint32 message_tag);

ObservationSummary record_summarise(const Record *record, guint type_mask);

GBytes *record_pack_observations(const Record *record);
void record_unpack_observations(Record *record, const void *data, size_t size);
