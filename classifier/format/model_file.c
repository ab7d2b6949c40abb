/* The model file format: a header, a section table, and the sections. */
#include "classifier/format/model_file.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdckdint.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "PHISHWEIR MODEL\n"
#define DESCRIPTION_SECTION "model.json"

constexpr int FORMAT_VERSION = 1;
constexpr int ALIGNMENT = 64;

typedef struct {
    char magic[16];
    guint32 version;
    guint32 section_count;
    guint64 size;
    guint64 checksum; /* XXH3 hash of all bytes after the header. */
} Header;

typedef struct {
    char name[48];
    guint64 offset;
    guint64 size;
} Section;

struct ModelFile {
    GBytes *bytes;
    const Header *header;
    const Section *sections;
    json_t *description;
};

struct ModelWriter {
    /* Maps names to GBytes. It is sorted, so equal models give identical files. */
    GTree *sections;
};

static guint64 compute_checksum(const void *data, size_t size)
{
    return hash_bytes((const char *)data + sizeof(Header), size - sizeof(Header), 0);
}

[[nodiscard]] static bool check_header(const Header *header, size_t size, GError **error)
{
    if (size < sizeof *header || memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return error_set(error, EX_DATAERR, "not a Phishweir model: no valid header at byte 0");
    if (header->version != FORMAT_VERSION)
        return error_set(error, EX_DATAERR, "unsupported format version %u; expected version %d",
                         header->version, FORMAT_VERSION);
    if (header->size != size)
        return error_set(error, EX_DATAERR,
                         "truncated or corrupt: the file has %zu bytes, but its header specifies "
                         "%" G_GUINT64_FORMAT,
                         size, header->size);
    if (header->checksum != compute_checksum(header, size))
        return error_set(error, EX_DATAERR, "corrupt: checksum mismatch for bytes %zu to %zu",
                         sizeof *header, size);
    size_t table_size;
    if (ckd_mul(&table_size, header->section_count, sizeof(Section)) ||
        table_size > size - sizeof *header)
        return error_set(error, EX_DATAERR,
                         "corrupt: the table of %u sections exceeds the file size of %zu bytes",
                         header->section_count, size);
    return true;
}

[[nodiscard]] static bool check_sections(const ModelFile *file, GError **error)
{
    guint64 size = file->header->size;
    guint64 end = sizeof(Header) + (guint64)file->header->section_count * sizeof(Section);
    for (guint i = 0; i < file->header->section_count; i++) {
        const Section *section = &file->sections[i];
        if (section->name[sizeof section->name - 1] || section->offset % ALIGNMENT ||
            section->offset < end || ckd_add(&end, section->offset, section->size) || end > size)
            return error_set(error, EX_DATAERR,
                             "corrupt: section %u (offset %" G_GUINT64_FORMAT
                             ", size %" G_GUINT64_FORMAT ") has an invalid name, offset or size",
                             i + 1, section->offset, section->size);
    }
    /* The checksum does not cover section_count, so this comparison validates it. */
    return end == size ||
           error_set(error, EX_DATAERR,
                     "corrupt: %" G_GUINT64_FORMAT " bytes follow the last section", size - end);
}

static GBytes *get_section_bytes(const ModelFile *file, const Section *section)
{
    return g_bytes_new_from_bytes(file->bytes, section->offset, section->size);
}

[[nodiscard]] static const Section *find_section(const ModelFile *file, const char *name,
                                                 GError **error)
{
    for (guint i = 0; i < file->header->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0)
            return &file->sections[i];
    error_set(error, EX_DATAERR, "section %s is missing", name);
    return nullptr;
}

[[nodiscard]] static bool read_description(ModelFile *file, GError **error)
{
    const Section *section = find_section(file, DESCRIPTION_SECTION, error);
    if (!section)
        return false;
    json_error_t json_error;
    file->description =
        json_loadb((const char *)file->header + section->offset, section->size, 0, &json_error);
    return file->description ||
           error_set(error, EX_DATAERR, "section " DESCRIPTION_SECTION ", byte %d: %s",
                     json_error.position, json_error.text);
}

ModelFile *model_file_open(int fd, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, EX_DATAERR, "not a Phishweir model: it is not a regular file");
        return nullptr;
    }
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(fd, false, error);
    if (!mapping)
        return nullptr;
    g_autoptr(ModelFile) file = g_new0(ModelFile, 1);
    file->bytes = g_mapped_file_get_bytes(mapping);
    file->header = g_bytes_get_data(file->bytes, nullptr);
    if (!check_header(file->header, g_bytes_get_size(file->bytes), error))
        return nullptr;
    file->sections = (const Section *)(file->header + 1);
    if (!check_sections(file, error) || !read_description(file, error))
        return nullptr;
    return g_steal_pointer(&file);
}

void model_file_free(ModelFile *file)
{
    json_decref(file->description);
    g_bytes_unref(file->bytes);
    g_free(file);
}

json_t *model_file_get_description(const ModelFile *file)
{
    return file->description;
}

guint64 model_file_get_checksum(const ModelFile *file)
{
    return file->header->checksum;
}

GBytes *model_file_get_section(const ModelFile *file, const char *part, const char *name,
                               GError **error)
{
    g_autofree char *full_name = g_strjoin(".", part, name, nullptr);
    const Section *section = find_section(file, full_name, error);
    return section ? get_section_bytes(file, section) : nullptr;
}

const void *model_file_get_array(const ModelFile *file, const char *part, const char *name,
                                 size_t size, GError **error)
{
    g_autoptr(GBytes) bytes = model_file_get_section(file, part, name, error);
    if (!bytes)
        return nullptr;
    if (size == 0 || g_bytes_get_size(bytes) != size) {
        error_set(error, EX_DATAERR, "section %s.%s has %zu bytes; its description requires %zu",
                  part, name, g_bytes_get_size(bytes), size);
        return nullptr;
    }
    return g_bytes_get_data(bytes, nullptr);
}

void model_file_finalise_header(guint8 *data, size_t size)
{
    Header header;
    if (size < sizeof header)
        return;
    memcpy(&header, data, sizeof header);
    header.size = size;
    header.checksum = compute_checksum(data, size);
    memcpy(data, &header, sizeof header);
}

static int compare_names(const void *left, const void *right, [[maybe_unused]] void *unused)
{
    return strcmp(left, right);
}

ModelWriter *model_writer_new(void)
{
    ModelWriter *writer = g_new(ModelWriter, 1);
    writer->sections =
        g_tree_new_full(compare_names, nullptr, g_free, (GDestroyNotify)g_bytes_unref);
    return writer;
}

void model_writer_free(ModelWriter *writer)
{
    g_tree_unref(writer->sections);
    g_free(writer);
}

void model_writer_add_bytes(ModelWriter *writer, const char *part, const char *name, GBytes *bytes)
{
    g_tree_insert(writer->sections, g_strjoin(".", part, name, nullptr), g_bytes_ref(bytes));
}

void model_writer_add_section(ModelWriter *writer, const char *part, const char *name,
                              const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    model_writer_add_bytes(writer, part, name, bytes);
}

void model_writer_copy_sections(ModelWriter *writer, const ModelFile *file)
{
    for (guint i = 0; i < file->header->section_count; i++)
        g_tree_insert(writer->sections, g_strdup(file->sections[i].name),
                      get_section_bytes(file, &file->sections[i]));
}

static void append_section(GByteArray *out, guint section_index, const char *name, GBytes *bytes)
{
    static const guint8 padding[ALIGNMENT];
    g_byte_array_append(out, padding, -out->len % ALIGNMENT);
    Section section = {.offset = out->len, .size = g_bytes_get_size(bytes)};
    size_t name_length = g_strlcpy(section.name, name, sizeof section.name);
    g_assert(name_length < sizeof section.name);
    memcpy(out->data + sizeof(Header) + section_index * sizeof section, &section, sizeof section);
    g_byte_array_append(out, g_bytes_get_data(bytes, nullptr), section.size);
}

bool model_writer_save(ModelWriter *writer, const json_t *description, const char *path,
                       GError **error)
{
    char *text = json_dumps(description, JSON_COMPACT);
    g_tree_insert(writer->sections, g_strdup(DESCRIPTION_SECTION), g_bytes_new(text, strlen(text)));
    free(text);

    Header header = {.version = FORMAT_VERSION, .section_count = g_tree_nnodes(writer->sections)};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_byte_array_append(out, (const guint8 *)&header, sizeof header);
    g_byte_array_set_size(out, sizeof header + header.section_count * sizeof(Section));
    guint section_index = 0;
    for (GTreeNode *node = g_tree_node_first(writer->sections); node; node = g_tree_node_next(node))
        append_section(out, section_index++, g_tree_node_key(node), g_tree_node_value(node));
    model_file_finalise_header(out->data, out->len);
    return g_file_set_contents_full(path, (const char *)out->data, out->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0644, error);
}
