/* Iterates over the messages in a file, an mbox, a Maildir or a directory tree. */
#pragma once

#include <glib.h>

/*
 * Messages are truncated to this size. It exceeds the scanner's limit, so the scanner still detects
 * an oversized message.
 */
constexpr size_t MAIL_WALK_MAX_BYTES = (size_t)127 << 20;

typedef struct {
    GBytes *bytes;         /* Message content, as MIME without mbox separator and quoting. */
    const char *path;      /* Path of the file, not canonicalised. */
    const char *directory; /* Directory or Maildir that contains the file, or nullptr. */
    /* Line number of the separator if the file has several messages, else 0. */
    guint line;
} FoundMail;

typedef struct {
    /* Both callbacks borrow their arguments, and return false to stop the traversal. */
    bool (*on_message)(const FoundMail *mail, gpointer data);
    bool (*on_error)(const GError *error, gpointer data);
    gpointer data;
    /* Returns the message in an Outlook .msg `file` as MIME, or nullptr with an error. */
    GString *(*convert_ole_file)(GBytes *file, GError **error);
} MailVisitor;

/*
 * Visits all messages under `path`, or on standard input if `path` is "-", in byte order of file
 * names. Skips hidden files, and a Maildir's index files and tmp/. Any file may be gzipped. A file
 * that is not mail is reported to `on_error`. Returns false if `visitor` stopped the traversal.
 */
bool mail_walk_visit_path(const char *path, const MailVisitor *visitor);

/* Returns "PATH", or "PATH:LINE" for a message in an mbox. */
char *mail_walk_format_location(const FoundMail *mail);
