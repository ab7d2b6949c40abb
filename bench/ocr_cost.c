/*
 * ocr_cost MODEL PATH...: scans the mail as `phishweir scan` does without settings, and prints how
 * often OCR runs and its CPU time.
 */
#include "base/error.h"
#include "base/mail/mail_walk.h"
#include "classifier/scan.h"
#include "features/containers/containers.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    Scanner *scanner;
    guint message_count;
    guint candidate_count; /* Messages with an image that qualifies for OCR. */
    guint ocr_count;
    clock_t scan_time; /* Includes `ocr_time`. */
    clock_t ocr_time;
} Totals;

typedef struct {
    bool is_granted;
    clock_t time; /* The time of the scan's request for OCR, or 0. */
} OcrRequest;

static bool record_request([[maybe_unused]] const MessageFacts *conclusive_facts, void *data)
{
    OcrRequest *request = data;
    request->time = clock();
    return request->is_granted;
}

/* Returns the time at which the scan requested OCR, or 0. */
static clock_t scan_mail(Scanner *scanner, GBytes *mail, double conclusive_score, bool allows_ocr)
{
    OcrRequest request = {.is_granted = allows_ocr};
    Scanner copy = *scanner;
    copy.conclusive_score = conclusive_score;
    copy.request_ocr_permission = record_request;
    copy.permission_data = &request;
    scan_result_free(scanner_scan(&copy, g_bytes_get_data(mail, nullptr), g_bytes_get_size(mail),
                                  MESSAGE_SCOPE_ALL, false));
    return request.time;
}

static bool measure_mail(const FoundMail *mail, gpointer data)
{
    Totals *totals = data;
    Scanner *scanner = totals->scanner;
    clock_t start_time = clock();
    clock_t ocr_start_time =
        scan_mail(scanner, mail->bytes, model_get_thresholds(scanner->model).phish, true);
    if (ocr_start_time) {
        totals->ocr_count++;
        totals->ocr_time += clock() - ocr_start_time;
    }
    totals->scan_time += clock() - start_time;
    totals->message_count++;
    totals->candidate_count += scan_mail(scanner, mail->bytes, INFINITY, false) != 0;
    return true;
}

static bool report_input_error(const GError *error, [[maybe_unused]] gpointer data)
{
    error_report(error);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        g_printerr("usage: ocr_cost MODEL PATH...\n");
        return EX_USAGE;
    }
    g_autoptr(GError) error = nullptr;
    g_autoptr(Model) model = model_open(argv[1], &error);
    if (!model)
        return error_report(error);
    g_autoptr(Scanner) scanner = scanner_new(model, nullptr);
    Totals totals = {.scanner = scanner};
    const MailVisitor visitor = {measure_mail, report_input_error, &totals, containers_convert_msg};
    for (int i = 2; i < argc; i++)
        mail_walk_visit_path(argv[i], &visitor);
    printf("  %u of %u messages have an image with text, and OCR runs on %u\n",
           totals.candidate_count, totals.message_count, totals.ocr_count);
    if (totals.ocr_count)
        printf("  OCR takes %.0f CPU ms each time, and %.0f%% of the scans' CPU time\n",
               1e3 * totals.ocr_time / CLOCKS_PER_SEC / totals.ocr_count,
               100.0 * totals.ocr_time / totals.scan_time);
    return EX_OK;
}
