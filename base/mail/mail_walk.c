/* Iterates over the messages in a file, an mbox, a Maildir or a directory tree. */
#include "base/mail/mail_walk.h"

#include "base/bom.h"
#include "base/error.h"
#include "base/file_format.h"
#include "base/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define SEPARATOR "From "

/* A directory being traversed. The `parent` chain is used to detect symbolic link cycles. */
typedef struct Directory {
    const char *path;
    struct stat status;
    bool is_maildir;
    const struct Directory *parent;
} Directory;

/* Passes `text` to `visitor` as one message, and frees `text`. */
static bool visit_message(const MailVisitor *visitor, FoundMail mail, GString *text)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    mail.bytes = bytes;
    return visitor->on_message(&mail, visitor->data);
}

static bool report_errno(const MailVisitor *visitor, const char *path)
{
    g_autoptr(GError) error = nullptr;
    error_set(&error, EX_NOINPUT, "%s: %s", path, g_strerror(errno));
    return visitor->on_error(error, visitor->data);
}

/*
 * Returns true if `line` is a separator in the exact asctime format that mail software writes. Body
 * text is assumed never to match, so a message always follows it.
 */
static bool is_exact_separator(const char *line)
{
    int end = 0;
    sscanf(line, "From %*s %*3[A-Za-z] %*3[A-Za-z] %*2[0-9] %*2[0-9]:%*2[0-9]:%*2[0-9]%n", &end);
    return end > 0;
}

/*
 * Returns true if `line` starts with "From " and has a time and a year. The prefix is not
 * sufficient, because many mbox files, including CLAIR's, do not quote body lines that have it.
 */
static bool is_separator(const char *line)
{
    if (!g_str_has_prefix(line, SEPARATOR))
        return false;
    bool has_time = false;
    bool has_year = false;
    for (const char *space = strchr(line, ' '); space; space = strchr(space + 1, ' ')) {
        size_t digits = strspn(space + 1, "0123456789");
        has_time |= digits > 0 && digits <= 2 && space[1 + digits] == ':';
        has_year |= digits == 4;
    }
    return has_time && has_year;
}

/* Appends the mbox `line` to `text`, removing one `>` of mboxrd quoting. */
static void append_unquoted(GString *text, const GString *line)
{
    size_t quotes = strspn(line->str, ">");
    size_t skip = quotes > 0 && g_str_has_prefix(line->str + quotes, SEPARATOR) ? 1 : 0;
    g_string_append_len(text, line->str + skip,
                        MIN(line->len - skip, MAIL_WALK_MAX_BYTES - text->len));
}

/* Removes the empty line before a separator, which is mbox framing and not message content. */
static GString *drop_last_empty_line(GString *text)
{
    if (text->len >= 2 && memcmp(text->str + text->len - 2, "\n\n", 2) == 0)
        return g_string_truncate(text, text->len - 1);
    if (text->len >= 3 && memcmp(text->str + text->len - 3, "\n\r\n", 3) == 0)
        return g_string_truncate(text, text->len - 2);
    return text;
}

/* Visits each message after the first separator, whose line number is `mail.line`. */
static bool walk_mbox(InputStream *input, FoundMail mail, const MailVisitor *visitor)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(GString) line = g_string_new(nullptr);
    guint first_line = mail.line;
    size_t separator_offset = 0;
    bool after_separator = false;

    for (guint line_number = mail.line + 1;
         input_read_line(input, g_string_truncate(line, 0), MAIL_WALK_MAX_BYTES); line_number++) {
        if (after_separator && (file_format_is_header_line(line->str) ||
                                is_exact_separator(text->str + separator_offset))) {
            drop_last_empty_line(g_string_truncate(text, separator_offset));
            if (!visit_message(visitor, mail, g_steal_pointer(&text)))
                return false;
            text = g_string_new(nullptr);
            mail.line = line_number - 1;
        }
        after_separator = is_separator(line->str);
        separator_offset = text->len;
        append_unquoted(text, line);
    }
    if (mail.line == first_line)
        mail.line = 0;
    return !input_check_error(input, nullptr) ||
           visit_message(visitor, mail, drop_last_empty_line(g_steal_pointer(&text)));
}

/*
 * Reads through the first non-empty line, sets `*start` to its offset in `text`, and returns its
 * line number.
 */
static guint read_first_line(InputStream *input, GString *text, size_t *start)
{
    guint line_number = 0;
    while (text->len < MAIL_WALK_MAX_BYTES && input_read_line(input, text, MAIL_WALK_MAX_BYTES)) {
        if (++line_number == 1 && bom_get_length(text->str))
            *start = bom_get_length(text->str);
        if (*start + strspn(text->str + *start, "\r\n") < text->len)
            break;
        *start = text->len;
    }
    return line_number;
}

static bool read_file(InputStream *input, FoundMail mail, bool is_single_message,
                      const MailVisitor *visitor)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    size_t start = 0;
    guint line_number = read_first_line(input, text, &start);
    const char *first_line = text->str + start;

    if (g_str_has_prefix(first_line, SEPARATOR) && first_line[strlen(SEPARATOR)] != ':') {
        if (!is_single_message) {
            mail.line = line_number;
            return walk_mbox(input, mail, visitor);
        }
        g_string_truncate(text, 0);
    }
    input_read_remaining(input, text, MAIL_WALK_MAX_BYTES);
    return !input_check_error(input, nullptr) ||
           visit_message(visitor, mail, g_steal_pointer(&text));
}

static bool read_ole_file(InputStream *input, FoundMail mail, const MailVisitor *visitor)
{
    GString *content = g_string_new(nullptr);
    input_read_remaining(input, content, MAIL_WALK_MAX_BYTES);
    g_autoptr(GBytes) file = g_string_free_to_bytes(content);
    if (!input_check_error(input, nullptr))
        return true;
    g_autoptr(GError) error = nullptr;
    GString *message = visitor->convert_ole_file(file, &error);
    g_clear_pointer(&file, g_bytes_unref);
    if (message)
        return visit_message(visitor, mail, message);
    g_prefix_error(&error, "%s: ", mail.path);
    return visitor->on_error(error, visitor->data);
}

static bool walk_file(const char *path, const Directory *directory, const MailVisitor *visitor)
{
    /* Maildir and .eml files contain one message, whose unquoted body may resemble an mbox. */
    bool in_maildir = directory && directory->parent && directory->parent->is_maildir;
    bool is_single_message = in_maildir || g_str_has_suffix(path, ".eml");

    FoundMail mail = {.path = path};
    if (directory)
        mail.directory = in_maildir ? directory->parent->path : directory->path;

    g_autoptr(GError) error = nullptr;
    g_autoptr(InputStream) input = input_open(path, &error);
    size_t size = 0;
    const char *head = input ? input_peek(input, &size) : nullptr;
    bool is_ole = file_format_is_ole(head, size);
    if (!input || (!is_ole && !file_format_check_mail(path, head, size, &error)))
        return visitor->on_error(error, visitor->data);
    if (is_ole ? !read_ole_file(input, mail, visitor)
               : !read_file(input, mail, is_single_message, visitor))
        return false;
    return input_check_error(input, &error) || visitor->on_error(error, visitor->data);
}

static bool has_subdirectory(const char *path, const char *name)
{
    g_autofree char *child = g_build_filename(path, name, nullptr);
    return g_file_test(child, G_FILE_TEST_IS_DIR);
}

/* Archives omit empty directories, so two of cur/, new/ and tmp/ identify a Maildir. */
static bool is_maildir(const char *path)
{
    return has_subdirectory(path, "cur") + has_subdirectory(path, "new") +
               has_subdirectory(path, "tmp") >=
           2;
}

static bool is_ancestor_directory(const struct stat *status, const Directory *directory)
{
    for (; directory; directory = directory->parent)
        if (directory->status.st_dev == status->st_dev &&
            directory->status.st_ino == status->st_ino)
            return true;
    return false;
}

static bool walk_directory(const Directory *directory, const MailVisitor *visitor);

static bool walk_entry(const Directory *directory, const struct dirent *entry,
                       const MailVisitor *visitor)
{
    const char *name = entry->d_name;
    g_autofree char *path = g_build_filename(directory->path, name, nullptr);
    /* Maildir++ subdirectories have names that start with a dot. */
    if (name[0] == '.' && !is_maildir(path))
        return true;
    if (directory->is_maildir && g_str_equal(name, "tmp"))
        return true;

    Directory child = {.path = path, .parent = directory};
    if (entry->d_type == DT_REG)
        child.status.st_mode = S_IFREG;
    else if (stat(path, &child.status) != 0)
        return report_errno(visitor, path);
    if (S_ISREG(child.status.st_mode) && !directory->is_maildir)
        return walk_file(path, directory, visitor);
    if (!S_ISDIR(child.status.st_mode) || is_ancestor_directory(&child.status, directory))
        return true;
    child.is_maildir = is_maildir(path);
    return walk_directory(&child, visitor);
}

static int is_child(const struct dirent *entry)
{
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

static int compare_names(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

static bool walk_directory(const Directory *directory, const MailVisitor *visitor)
{
    struct dirent **entries = nullptr;
    int count = scandir(directory->path, &entries, is_child, compare_names);
    if (count < 0)
        return report_errno(visitor, directory->path);

    bool should_continue = true;
    for (int i = 0; i < count; i++) {
        should_continue = should_continue && walk_entry(directory, entries[i], visitor);
        free(entries[i]);
    }
    free(entries);
    return should_continue;
}

bool mail_walk_visit_path(const char *path, const MailVisitor *visitor)
{
    Directory root = {.path = path};
    if (g_str_equal(path, "-") || stat(path, &root.status) != 0 || !S_ISDIR(root.status.st_mode))
        return walk_file(path, nullptr, visitor);
    root.is_maildir = is_maildir(path);
    return walk_directory(&root, visitor);
}

char *mail_walk_format_location(const FoundMail *mail)
{
    return mail->line ? g_strdup_printf("%s:%u", mail->path, mail->line) : g_strdup(mail->path);
}
