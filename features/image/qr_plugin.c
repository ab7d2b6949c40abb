/* The qr plugin: decodes QR codes with zbar. */
#include "features/image/qr_plugin.h"

#include <zbar.h>

static GPtrArray *decode_codes(const guint8 *pixels, guint side)
{
    zbar_image_scanner_t *scanner = zbar_image_scanner_create();
    zbar_image_scanner_set_config(scanner, ZBAR_NONE, ZBAR_CFG_ENABLE, false);
    zbar_image_scanner_set_config(scanner, ZBAR_QRCODE, ZBAR_CFG_ENABLE, true);
    /* Request binary output, because zbar's charset detection requires iconv modules. */
    zbar_image_scanner_set_config(scanner, ZBAR_QRCODE, ZBAR_CFG_BINARY, true);
    zbar_image_t *image = zbar_image_create();
    zbar_image_set_format(image, zbar_fourcc('Y', '8', '0', '0'));
    zbar_image_set_size(image, side, side);
    zbar_image_set_data(image, pixels, (size_t)side * side, nullptr);
    GPtrArray *payloads = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    zbar_scan_image(scanner, image);
    for (const zbar_symbol_t *code = zbar_image_first_symbol(image); code;
         code = zbar_symbol_next(code))
        g_ptr_array_add(payloads,
                        g_bytes_new(zbar_symbol_get_data(code), zbar_symbol_get_data_length(code)));
    zbar_image_destroy(image);
    zbar_image_scanner_destroy(scanner);
    return payloads;
}

const QrPlugin qr_plugin = {.decode_codes = decode_codes};
