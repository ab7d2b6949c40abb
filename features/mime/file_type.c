/* Detects file types by searching the table of formats. */
#include "features/mime/file_type.h"

#define BENIGN_EXTENSIONS                                                                          \
    "pdf doc docx xls xlsx ppt pptx rtf odt txt csv jpg jpeg png gif mp3 mp4 wav m4a avi mov"

/* Removes and returns the last extension of `name`. Windows ignores trailing dots and spaces. */
static Bytes consume_extension(Bytes *name)
{
    while (name->size && strchr(". _", bytes_get_end(*name)[-1]))
        name->size--;
    const char *dot = name->size ? memrchr(name->data, '.', name->size) : nullptr;
    Bytes extension = bytes_from_range(dot ? dot + 1 : bytes_get_end(*name), bytes_get_end(*name));
    name->size = dot ? (size_t)(dot - name->data) : 0;
    return bytes_trim(extension);
}

static bool has_extension(const char *name, const char *extensions)
{
    Bytes rest = bytes_from_string(name);
    return bytes_is_in_list(consume_extension(&rest), extensions);
}

static bool is_listed_extension(const FileFormat *format, Bytes extension)
{
    return format->extensions && bytes_is_in_list(extension, format->extensions);
}

static bool is_listed_media_type(const FileFormat *format, Bytes type)
{
    for (Bytes rest = bytes_from_string(format->media_types ? format->media_types : "");
         rest.size;) {
        Bytes entry = bytes_split(&rest, ' ');
        bool is_prefix = entry.size && bytes_get_end(entry)[-1] == '*';
        entry.size -= is_prefix;
        if ((is_prefix ? type.size >= entry.size : type.size == entry.size) &&
            g_ascii_strncasecmp(type.data, entry.data, entry.size) == 0)
            return true;
    }
    return false;
}

static bool has_signature(const FileFormat *format, Bytes head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(format->signatures); i++) {
        Bytes magic = format->signatures[i].magic;
        Bytes candidate = bytes_skip(head, format->signatures[i].offset);
        if (magic.size && candidate.size >= magic.size &&
            memcmp(candidate.data, magic.data, magic.size) == 0)
            return true;
    }
    return false;
}

FileType file_type_detect(const char *name, const char *media_type, Bytes head)
{
    g_autoptr(GString) normalised = g_string_new(nullptr);
    normalise_append(normalised, name, strlen(name), nullptr);
    Bytes rest = bytes_from_gstring(normalised);
    Bytes extension = consume_extension(&rest);
    /* Reports and invitations are often named after a .com domain, and are not executables. */
    if (bytes_equal(extension, "com") && strpbrk(name, "@!"))
        extension.size = 0;

    FileType type = {0};
    for (const FileFormat *format = file_formats; format < file_formats + file_format_count;
         format++) {
        if (is_listed_extension(format, extension)) {
            type.named = type.named ? type.named : format;
            type.name_flags |= format->kind;
        }
        if (!type.declared && is_listed_media_type(format, bytes_from_string(media_type)))
            type.declared = format;
    }
    for (const FileFormat *format = file_formats;
         head.size && !type.detected && format < file_formats + file_format_count; format++) {
        bool is_claimed = type.named ? is_listed_extension(format, extension)
                                     : is_listed_media_type(format, bytes_from_string(media_type));
        if ((has_signature(format, head) && (is_claimed || !format->has_shared_signature)) ||
            (format->matches_head && format->matches_head(head)))
            type.detected = format;
    }

    bool has_double_extension = type.name_flags & (ATTACHMENT_HTML | ATTACHMENT_EXECUTABLE) &&
                                bytes_is_in_list(consume_extension(&rest), BENIGN_EXTENSIONS);
    bool has_rtl_override = g_utf8_strchr(name, -1, 0x202e) != nullptr;
    type.name_flags |= has_double_extension || has_rtl_override ? ATTACHMENT_DISGUISED : 0;
    return type;
}

AttachmentFlags file_type_from_name(const char *name)
{
    return file_type_detect(name, "", bytes_from_string("")).name_flags;
}

bool file_type_is_body_container(Bytes content_type)
{
    Bytes type = bytes_get_prefix(content_type, bytes_count_until(content_type, "; \t\r\n("));
    for (size_t i = 0; i < file_format_count; i++)
        if (file_formats[i].schedule == SCHEDULE_WITH_BODY &&
            is_listed_media_type(&file_formats[i], type))
            return true;
    return false;
}

bool file_type_has_benign_extension(const char *name)
{
    return has_extension(name, BENIGN_EXTENSIONS);
}

bool file_type_has_text_extension(const char *name)
{
    return has_extension(name, "txt text");
}

bool file_type_is_read_in_archive(const char *name)
{
    const FileFormat *format = file_type_detect(name, "", bytes_from_string("")).named;
    return has_extension(name, "url") || file_type_has_text_extension(name) ||
           (format && format->schedule != SCHEDULE_IMAGE &&
            (format->decode || format->load_plugin));
}
