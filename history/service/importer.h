/* Learns archived messages in the order of their dates, whatever the order in which they arrive. */
#pragma once

#include "classifier/scan_result.h"
#include "quarantine/db/db.h"
#include "settings/settings.h"

typedef struct Importer Importer;

typedef enum {
    IMPORT_SENT,
    IMPORT_AUTHENTICATED,
    IMPORT_UNAUTHENTICATED,
    IMPORT_PHISH,
    IMPORT_REPEATED,  /* An earlier import had the received message. */
    IMPORT_AUTOMATIC, /* A bounce, an automatic reply or the site's own bulk mail. */
    IMPORT_UNDATED,   /* The Date header is missing, invalid or in the future. */
    IMPORT_EXPIRED,
    IMPORT_FOREIGN, /* The message belongs to none of own_domains. */
    IMPORT_UNREADABLE,
    IMPORT_OUTCOME_COUNT,
} ImportOutcome;

typedef struct {
    size_t counts[IMPORT_OUTCOME_COUNT];
    /* The correspondents that ended with a changed bank account that is not accepted. */
    GHashTable *account_changes;
    /* The correspondents whose second account was learned, as they used both from the start. */
    GHashTable *second_accounts;
} ImportReport;

/* Borrows `settings`. The messages' facts are buffered in a temporary file. */
Importer *importer_new(const Settings *settings, Thresholds thresholds);
void importer_free(Importer *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Importer, importer_free)

/* Returns whether a message with the Unix time `date` is too old to learn. It is thread-safe. */
bool importer_is_expired(const Importer *importer, gint64 date);

void importer_add_message(Importer *importer, const ScanResult *result, gint64 date, bool is_sent);

/* Learns the added messages in a series of short transactions. `importer` owns the result. */
[[nodiscard]] const ImportReport *importer_run(Importer *importer, Db *db, GError **error);
