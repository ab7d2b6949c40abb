/* The model file format: a JSON description and named sections. See docs/model-card.md. */
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct ModelFile ModelFile;

/* Maps the file `fd` and validates its version, size, checksum and section table. */
[[nodiscard]] ModelFile *model_file_open(int fd, GError **error);
void model_file_free(ModelFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelFile, model_file_free)

json_t *model_file_get_description(const ModelFile *file);
guint64 model_file_get_checksum(const ModelFile *file);

/*
 * Returns the section "part.name", which holds a reference to the mapping. Returns nullptr and sets
 * `error` if the section is missing.
 */
[[nodiscard]] GBytes *model_file_get_section(const ModelFile *file, const char *part,
                                             const char *name, GError **error);

/* Returns the data of a section that must have `size` bytes. It is valid as long as `file`. */
[[nodiscard]] const void *model_file_get_array(const ModelFile *file, const char *part,
                                               const char *name, size_t size, GError **error);

/* Writes `size` and the checksum into the header of `data`, unless `size` is less than a header. */
void model_file_finalise_header(guint8 *data, size_t size);

typedef struct ModelWriter ModelWriter;

ModelWriter *model_writer_new(void);
void model_writer_free(ModelWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelWriter, model_writer_free)

/* Copies `data` into the section "part.name", replacing any section of that name. */
void model_writer_add_section(ModelWriter *writer, const char *part, const char *name,
                              const void *data, size_t size);
void model_writer_add_bytes(ModelWriter *writer, const char *part, const char *name, GBytes *bytes);

/* Adds every section of `file` to `writer`. */
void model_writer_copy_sections(ModelWriter *writer, const ModelFile *file);

/* Writes a temporary file, syncs it and renames it, so that `path` is replaced atomically. */
[[nodiscard]] bool model_writer_save(ModelWriter *writer, const json_t *description,
                                     const char *path, GError **error);
