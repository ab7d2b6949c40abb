/* The part of one message that the history can learn, independent of what it already holds. */
#pragma once

#include "classifier/verdict.h"
#include "features/auth/auth.h"
#include "features/facts/message_facts.h"
#include "history/index/history_key.h"

/* The sender of a received message, or a recipient of a sent one. */
typedef struct {
    const char *correspondent; /* See message_facts_get_correspondent(). */
    const char *address, *domain, *name_key;
    bool is_colleague;     /* The caller sets this field and the next. */
    bool is_impersonation; /* It resembles another correspondent, or has another's name. */
    bool is_namesake;      /* Its name is that of a colleague, or of a contact at another domain. */
} EventParty;

typedef struct {
    RecordKind kind; /* RECORD_LINK_SITE, RECORD_ACCOUNT or RECORD_REPLY_TO. */
    const char *value;
} EventDetail;

/* The caller sets the fields before `message_id`. */
typedef struct {
    gint64 time;
    Authentication authentication;
    Verdict verdict;      /* The verdict after the history was applied. */
    bool is_anomalous;    /* The history has a signal against the message. */
    bool has_lookalike;   /* One of those signals is a look-alike domain. */
    bool has_new_account; /* One of those signals is a bank account that is not on record. */

    const char *message_id;  /* A message without a Message-ID gets a substitute. */
    const char *answered_id; /* The message to which it replies, or "". */
    bool is_imported;        /* The message is from a mailbox that the administrator imported. */
    bool is_sent, is_reply, announces_bank_change, is_accountless_invoice;
    EventParty sender;
    GArray *recipients; /* EventParty elements. It is empty unless `is_sent`. */
    GArray *details;    /* EventDetail elements. */
    GStringChunk *strings;
    size_t strings_size;
} HistoryEvent;

/*
 * Returns the event for a received or sent message. Returns nullptr for a message that teaches
 * nothing: a bounce, an automatic reply, or one without a sender.
 */
HistoryEvent *history_event_new(const MessageFacts *facts, bool is_sent);
void history_event_free(HistoryEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryEvent, history_event_free)

/* Appends `mailbox`, which belongs to `facts`, to `event->recipients`, and returns the element. */
EventParty *history_event_add_recipient(HistoryEvent *event, const MessageFacts *facts,
                                        const FactMailbox *mailbox);

/* Returns the approximate number of bytes that `event` uses. */
size_t history_event_get_size(const HistoryEvent *event);

/* Returns the JSON text that the quarantine stores for a release or a confirmation. */
char *history_event_serialise(const HistoryEvent *event);

/* Parses the result of history_event_serialise(). Returns nullptr if `text` is empty or invalid. */
HistoryEvent *history_event_parse(const char *text);
