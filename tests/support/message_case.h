/* Table-driven test cases for the message parser. */
#pragma once

#include "features/message/message.h"
#include "features/util/bytes.h"
#include "tests/support/assertions.h"

#define PLAIN "Content-Type: text/plain; charset=utf-8\n\n"
#define HTML "Content-Type: text/html; charset=utf-8\n\n"
#define MULTIPART(kind) "Content-Type: multipart/" kind "; boundary=b\n\n--b\n"
#define NEXT "\n--b\n"
#define END "\n--b--\n"

/*
 * A message and its expected parse result. A nullptr `text`, `subject` or `from` is not checked;
 * any other nullptr field expects an empty value.
 */
typedef struct {
    const char *name;
    const char *mail;
    const char *text; /* Whitespace is collapsed in `text` and `hidden`. */
    const char *hidden;
    const char *subject;
    const char *from; /* "NAME <ADDRESS> DOMAIN", optionally followed by " irregular". */
    /* "URL [TEXT] FLAG..." per link, joined by ", "; see describe_link(). */
    const char *links;
    const char *files;    /* "NAME FLAG..." per attachment, joined by ", ". */
    const char *counters; /* "COUNTER=N" per non-zero counter; see describe_counters(). */
    const char *limit;    /* Expected substring of `Message.limit`. */
} Case;

/*
 * Parses `mail` instead of `row->mail`, prints each mismatch with `row`, and returns their count.
 */
guint case_count_differences(const Case *row, Bytes mail);

void case_check_table(const Case *rows, size_t count);
#define CHECK_CASES(rows) case_check_table(rows, G_N_ELEMENTS(rows))

Message *case_parse_message(Bytes mail);

/* Returns one string with all fields of `message` that a Case compares, except `limit`. */
char *case_describe_message(const Message *message);

/* Returns `text` trimmed, with each run of whitespace replaced by one space. */
char *case_collapse_whitespace(const char *text);

/* The setup sets RLIMIT_NOFILE to 0, so that tests cannot open files, like a scan worker. */
int case_set_up_group(void **state);
int case_tear_down_group(void **state);

/* Returns pages.txt or a file of tests/fixtures/attachments, which the group's setup has loaded. */
Bytes case_get_file(const char *name);

/* Appends a MIME part that contains `data` in base64. */
void case_append_file(GString *mail, const char *type, const char *name, Bytes data);
