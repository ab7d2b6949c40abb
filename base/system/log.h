/* Logs one line per event, as key=value or JSON, to standard error or syslog. It is thread-safe. */
#pragma once

#include <glib.h>
#include <syslog.h>

typedef enum {
    LOG_TARGET_STDERR,
    LOG_TARGET_SYSLOG,
} LogTarget;

typedef enum {
    LOG_FORMAT_TEXT,
    LOG_FORMAT_JSON,
} LogFormat;

/* Sets the log target and format. The defaults are standard error and key=value. */
void log_configure(LogTarget target, LogFormat format);

typedef struct LogLine LogLine;

LogLine *log_begin_line(const char *event);

/* Adds the untrusted `value`, truncated and escaped. Adds nothing if `value` is nullptr. */
void log_add_text(LogLine *line, const char *key, const char *value);
void log_add_number(LogLine *line, const char *key, double value);

/* Writes `line` with the syslog `priority`, and frees it. */
void log_end_line(LogLine *line, int priority);

/* Logs `event` with one formatted field, `detail`. */
void log_event(int priority, const char *event, const char *format, ...) G_GNUC_PRINTF(3, 4);
