/* Unwraps the files inside OLE objects, and the bitmaps inside Windows metafiles. */
#pragma once

#include "features/office/office_content.h"

/* Adds the file inside `object`, an embedded OLE 1.0 object as RTF stores it. */
void embedded_object_add_ole1(OfficeContent *content, Bytes object);

/*
 * Adds `picture` as an embedded file. A device-independent bitmap (DIB), and each one that a WMF or
 * EMF file draws, is added as a BMP file.
 */
void embedded_object_add_picture(OfficeContent *content, Bytes picture);

/* As embedded_object_add_picture(), for the base64 data of a flat XML file. */
void embedded_object_add_base64(OfficeContent *content, Bytes base64);
