/* Reads the members of a package with libarchive, which iterates over them in their stored order.
 */
#include "features/office/package.h"

#include "base/hash.h"
#include "features/archive/archive_input.h"
#include "features/office/embedded_object.h"
#include "features/text/charset.h"

#include <archive_entry.h>

constexpr size_t MAX_XML_BYTES = (size_t)32 * 1024 * 1024;
constexpr size_t MAX_FILE_BYTES = (size_t)32 * 1024 * 1024;
constexpr size_t MAX_NAME_BYTES = 1024;
constexpr size_t SNIFFED_BYTES = 64;

/* Costs in work units. */
constexpr int PASS_COST = 50000;
constexpr int MEMBER_COST = 3500;
constexpr int OUTPUT_BYTE_COST = 2;
/* The least work that an inflated byte of XML, or of an embedded file, needs in total. */
constexpr int MIN_XML_BYTE_COST = 10;
constexpr int MIN_FILE_BYTE_COST = 20;

/* One iteration over the members. */
typedef struct {
    Package *package;
    struct archive *archive;
    size_t max_part_size;
    size_t remaining_size; /* Number of bytes that may still be inflated. */
} Pass;

typedef void MemberVisitor(Pass *pass, struct archive_entry *entry, guint index);

static void visit_members(Pass *pass, MemberVisitor *visit)
{
    WorkBudget *work = pass->package->content->work;
    if (!work_reserve(work, PASS_COST))
        return;
    locale_t previous = archive_input_use_utf8_locale();
    ArchiveInput input = {.bytes = pass->package->zip, .work = work};
    pass->archive = archive_read_new();
    /* This includes the streaming reader, for a file that has lost its central directory. */
    archive_read_support_format_zip(pass->archive);
    bool is_open = archive_input_open(&input, pass->archive, true);
    struct archive_entry *entry;
    for (guint index = 0; is_open && work_reserve(work, MEMBER_COST); index++) {
        int status = archive_read_next_header(pass->archive, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            break;
        visit(pass, entry, index);
    }
    archive_read_free(pass->archive);
    uselocale(previous);
}

/* Appends the current member's data until `out` has `max_size` bytes. */
static void inflate_member(Pass *pass, GString *out, size_t max_size)
{
    WorkBudget *work = pass->package->content->work;
    char block[16384];
    while (out->len < max_size && pass->remaining_size && work_has_capacity(work, 0)) {
        size_t capacity = MIN(sizeof block, MIN(max_size - out->len, pass->remaining_size));
        la_ssize_t size = archive_read_data(pass->archive, block, capacity);
        if (size <= 0)
            break;
        g_string_append_len(out, block, size);
        pass->remaining_size -= (size_t)size;
        work_charge(work, OUTPUT_BYTE_COST * (size_t)size);
    }
}

/* Part names are compared without regard to case and percent-encoding. */
static char *normalise_name(const char *directory, const char *path)
{
    g_autoptr(GString) unescaped = g_string_new(nullptr);
    bytes_unescape(unescaped, (Bytes){path, strnlen(path, MAX_NAME_BYTES)}, '%');
    g_autoptr(GString) text = g_string_new(nullptr);
    charset_append(text, bytes_from_gstring(unescaped), bytes_from_string(""));
    return g_canonicalize_filename(g_strdelimit(g_string_ascii_down(text)->str, "\\", '/'),
                                   directory);
}

PackagePart *package_find_part(const Package *package, const char *directory, const char *path)
{
    g_autofree char *name = normalise_name(directory, path);
    work_charge(package->content->work, MEMBER_COST / 4 + 10 * strlen(name));
    return g_hash_table_lookup(package->parts_by_name, name);
}

static void list_member(Pass *pass, struct archive_entry *entry, [[maybe_unused]] guint index)
{
    Package *package = pass->package;
    const char *path = archive_entry_pathname(entry);
    PackagePart *part = g_new0(PackagePart, 1);
    part->name = normalise_name("/", path ? path : "");
    part->declared_size = (size_t)CLAMP(archive_entry_size(entry), 0, G_MAXINT32);
    package->is_encrypted |= archive_entry_is_data_encrypted(entry) != 0;
    work_charge(package->content->work, 10 * strlen(part->name));
    g_ptr_array_add(package->parts, part);
    g_hash_table_insert(package->parts_by_name, part->name, part);
}

static bool has_xml_name(const PackagePart *part)
{
    const char *dot = strrchr(part->name, '.');
    return dot && bytes_is_in_list(bytes_from_string(dot + 1), "xml rels vml");
}

static bool is_embedded_file(const PackagePart *part)
{
    return part->media_type != nullptr;
}

/* Returns whether `head` starts with a tag, whitespace or a byte order mark. */
static bool has_xml_prefix(Bytes head)
{
    return bytes_has_prefix(head, "<") || (head.size && g_ascii_isspace(*head.data)) ||
           bytes_has_prefix(head, "\xef\xbb\xbf") || bytes_has_prefix(head, "\xff\xfe") ||
           bytes_has_prefix(head, "\xfe\xff");
}

static void inflate_xml_part(Pass *pass, [[maybe_unused]] struct archive_entry *entry, guint index)
{
    if (index >= pass->package->parts->len)
        return;
    PackagePart *part = pass->package->parts->pdata[index];
    g_autoptr(GString) xml = g_string_new(nullptr);
    inflate_member(pass, xml, SNIFFED_BYTES);
    if (!has_xml_prefix(bytes_from_gstring(xml)))
        return;
    inflate_member(pass, xml, pass->max_part_size);
    part->xml = g_steal_pointer(&xml);
}

static void inflate_file(Pass *pass, [[maybe_unused]] struct archive_entry *entry, guint index)
{
    GPtrArray *parts = pass->package->parts;
    const PackagePart *part = index < parts->len ? parts->pdata[index] : nullptr;
    if (!part || !is_embedded_file(part))
        return;
    g_autoptr(GString) body = g_string_new(nullptr);
    inflate_member(pass, body, pass->max_part_size);
    if (g_str_has_suffix(part->name, ".wmf") || g_str_has_suffix(part->name, ".emf"))
        embedded_object_add_picture(pass->package->content, bytes_from_gstring(body));
    else
        office_content_add_file(pass->package->content, strrchr(part->name, '/') + 1,
                                part->media_type, g_steal_pointer(&body));
}

static int compare_sizes(const void *first, const void *second)
{
    size_t first_size = *(const size_t *)first;
    size_t second_size = *(const size_t *)second;
    return (first_size > second_size) - (first_size < second_size);
}

/*
 * Returns a pass that inflates at most `total_size` bytes. It truncates the largest of the selected
 * parts to a common size, so that they cannot displace the smaller ones.
 */
static Pass plan_pass(Package *package, bool (*is_selected)(const PackagePart *part),
                      size_t total_size)
{
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(size_t));
    for (guint i = 0; i < package->parts->len; i++) {
        const PackagePart *part = package->parts->pdata[i];
        if (is_selected(part))
            g_array_append_val(sizes, part->declared_size);
    }
    g_array_sort(sizes, compare_sizes);
    Pass pass = {.package = package, .max_part_size = total_size, .remaining_size = total_size};
    /* An eighth is left for the parts that are only sniffed, or whose size is unknown. */
    size_t available_size = total_size - total_size / 8;
    for (guint i = 0; i < sizes->len; i++) {
        pass.max_part_size = available_size / (sizes->len - i);
        if (g_array_index(sizes, size_t, i) > pass.max_part_size)
            break;
        available_size -= g_array_index(sizes, size_t, i);
    }
    return pass;
}

static void free_part(void *data)
{
    PackagePart *part = data;
    g_free(part->name);
    if (part->xml)
        g_string_free(part->xml, true);
    g_clear_pointer(&part->relationships, g_hash_table_unref);
    g_free(part);
}

static void free_relationship(void *data)
{
    g_free(((Relationship *)data)->url);
    g_free(data);
}

Package *package_open(Bytes zip, OfficeContent *content)
{
    Package *package = g_new(Package, 1);
    *package = (Package){
        .zip = zip,
        .content = content,
        .parts = g_ptr_array_new_with_free_func(free_part),
        .parts_by_name = g_hash_table_new(hash_string, g_str_equal),
        .relationships = g_ptr_array_new_with_free_func(free_relationship),
    };
    if (!work_reserve(content->work, zip.size / 2) || archive_input_has_too_many_members(zip))
        return package;
    WorkScope outer = work_begin_scope(content->work, work_get_remaining(content->work) / 4);
    visit_members(&(Pass){.package = package}, list_member);
    work_end_scope(content->work, outer);

    gint64 remaining_work = work_get_remaining(content->work);
    Pass pass = plan_pass(package, has_xml_name,
                          MIN(MAX_XML_BYTES, (size_t)remaining_work / MIN_XML_BYTE_COST));
    outer = work_begin_scope(content->work, remaining_work / 2);
    visit_members(&pass, inflate_xml_part);
    work_end_scope(content->work, outer);
    return package;
}

void package_add_files(Package *package)
{
    bool has_files = false;
    for (guint i = 0; i < package->parts->len; i++)
        has_files |= is_embedded_file(package->parts->pdata[i]);
    if (!has_files)
        return;
    size_t remaining_work = (size_t)work_get_remaining(package->content->work);
    Pass pass = plan_pass(package, is_embedded_file,
                          MIN(MAX_FILE_BYTES, remaining_work / MIN_FILE_BYTE_COST));
    visit_members(&pass, inflate_file);
}

void package_free(Package *package)
{
    g_hash_table_unref(package->parts_by_name);
    g_ptr_array_unref(package->parts);
    g_ptr_array_unref(package->relationships);
    g_free(package);
}
