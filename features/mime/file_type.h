/* Detects a file's format from its name, its declared media type and its first bytes. */
#pragma once

#include "features/mime/file_formats.h"

typedef struct {
    /* The first format that matches the extension, the media type and the content, or nullptr. */
    const FileFormat *named;
    const FileFormat *declared;
    const FileFormat *detected;
    AttachmentFlags name_flags; /* The result of file_type_from_name(). */
} FileType;

/* Matches a file that starts with `head` against every format. Each argument may be empty. */
FileType file_type_detect(const char *name, const char *media_type, Bytes head);

/*
 * Returns the kinds of the formats with the extension of `name`, plus ATTACHMENT_DISGUISED for a
 * double extension or a right-to-left override.
 */
AttachmentFlags file_type_from_name(const char *name);

/* Returns whether the Content-Type value names a format with SCHEDULE_WITH_BODY. */
bool file_type_is_body_container(Bytes content_type);

/* Returns whether `name` has a common document, image, audio or video extension. */
bool file_type_has_benign_extension(const char *name);

/* Returns whether `name` has the extension of a plain text file. */
bool file_type_has_text_extension(const char *name);

/* Returns whether an archive member called `name` is inflated and decoded. */
bool file_type_is_read_in_archive(const char *name);
