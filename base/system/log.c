/* Logs one line per event, as key=value or JSON, to standard error or syslog. */
#include "base/system/log.h"

#include "base/escape.h"

#include <stdatomic.h>
#include <stdio.h>

constexpr size_t MAX_VALUE_LENGTH = 600;

struct LogLine {
    GString *text;
    LogFormat format;
};

static _Atomic LogTarget log_target;
static _Atomic LogFormat log_format;

void log_configure(LogTarget target, LogFormat format)
{
    openlog("phishweir-milter", LOG_PID, LOG_MAIL);
    log_target = target;
    log_format = format;
}

static void add_key(LogLine *line, const char *key)
{
    bool is_json = line->format == LOG_FORMAT_JSON;
    if (line->text->len)
        g_string_append(line->text, is_json ? ",\"" : " ");
    else if (is_json)
        g_string_append(line->text, "{\"");
    g_string_append(g_string_append(line->text, key), is_json ? "\":" : "=");
}

LogLine *log_begin_line(const char *event)
{
    LogLine *line = g_new(LogLine, 1);
    *line = (LogLine){g_string_sized_new(400), log_format};
    log_add_text(line, "event", event);
    return line;
}

void log_add_text(LogLine *line, const char *key, const char *value)
{
    if (!value)
        return;
    g_autofree char *truncated = g_strndup(value, strnlen(value, MAX_VALUE_LENGTH));
    g_autofree char *escaped = escape_line(truncated);
    add_key(line, key);
    if (line->format == LOG_FORMAT_TEXT && *escaped && !strpbrk(escaped, " =\"\\")) {
        g_string_append(line->text, escaped);
        return;
    }
    /* Control characters are already escaped, so both formats use the same quoting. */
    g_string_append_c(line->text, '"');
    for (const char *cursor = escaped; *cursor; cursor++) {
        if (*cursor == '"' || *cursor == '\\')
            g_string_append_c(line->text, '\\');
        g_string_append_c(line->text, *cursor);
    }
    g_string_append_c(line->text, '"');
}

void log_add_number(LogLine *line, const char *key, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    add_key(line, key);
    g_string_append(line->text, g_ascii_formatd(digits, sizeof digits, "%.11g", value));
}

void log_end_line(LogLine *line, int priority)
{
    g_string_append(line->text, line->format == LOG_FORMAT_JSON ? "}\n" : "\n");
    if (log_target == LOG_TARGET_SYSLOG)
        syslog(priority, "%s", line->text->str);
    else
        fputs(line->text->str, stderr);
    g_string_free(line->text, true);
    g_free(line);
}

void log_event(int priority, const char *event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    LogLine *line = log_begin_line(event);
    log_add_text(line, "detail", detail);
    log_end_line(line, priority);
}
