/* Checks the correspondent history. */
#include "cli/doctor/doctor.h"
#include "history/store/history_reader.h"
#include "quarantine/format/display.h"

#include <unistd.h>

void doctor_check_history(Doctor *doctor)
{
    if (!doctor->settings->history_retention) {
        doctor_report_success("history_retention is 0, so no correspondent history is kept.");
        return;
    }
    g_autoptr(GError) error = nullptr;
    HistoryVersion version;
    gint64 count = 0;
    g_autoptr(Db) db = history_open_existing_store(doctor->settings, &version, &error);
    if (error || (db && !history_count_established(db, &count, &error))) {
        doctor_report_warning(doctor, "The correspondent history cannot be read: %s.",
                              error->message);
        doctor_suggest_fix("Make the store available, or run this check as root.");
    } else if (count == 0) {
        doctor_report_success(
            "The correspondent history is empty%s; `phishweir history import` fills it.",
            db || geteuid() == 0 ? "" : ", or readable only by root");
    } else {
        g_autofree char *text = display_format_count(count, "established correspondent");
        doctor_report_success("The history has %s.", text);
    }
}
