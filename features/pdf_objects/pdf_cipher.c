/* Implements the standard security handler (ISO 32000-2, 7.6) for the empty password. */
#include "features/pdf_objects/pdf_cipher.h"

#include <nettle/aes.h>
#include <nettle/arcfour.h>
#include <nettle/cbc.h>
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

static const guint8 padding[32] = {
    0x28, 0xbf, 0x4e, 0x5e, 0x4e, 0x75, 0x8a, 0x41, 0x64, 0x00, 0x4e, 0x56, 0xff, 0xfa, 0x01, 0x08,
    0x2e, 0x2e, 0x00, 0xb6, 0xd0, 0x68, 0x3e, 0x80, 0x2f, 0x0c, 0xa9, 0xfe, 0x64, 0x53, 0x69, 0x7a,
};

static void compute_digest(const struct nettle_hash *hash, const void *data, size_t size,
                           guint8 *out)
{
    union {
        struct md5_ctx md5;
        struct sha256_ctx sha256;
        struct sha512_ctx sha512;
    } state;
    hash->init(&state);
    hash->update(&state, size, data);
    hash->digest(&state, hash->digest_size, out);
}

static void apply_rc4(const guint8 *key, size_t key_size, guint8 *data, size_t size)
{
    struct arcfour_ctx state;
    arcfour_set_key(&state, key_size, key);
    arcfour_crypt(&state, size, data, data);
}

static void decrypt_aes(const struct nettle_cipher *aes, const guint8 *key,
                        guint8 iv[AES_BLOCK_SIZE], guint8 *data, size_t size)
{
    struct aes256_ctx state;
    aes->set_decrypt_key(&state, key);
    cbc_decrypt(&state, aes->decrypt, AES_BLOCK_SIZE, iv, size, data, data);
}

/* Copies the string entry `name` to `out`, truncated or zero-padded to `size` bytes. */
static void copy_entry(Bytes dictionary, const char *name, guint8 *out, size_t size)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    pdf_append_string(text, pdf_get_value(dictionary, name));
    memcpy(memset(out, 0, size), text->str, MIN(text->len, size));
}

/* Hashes `salt` with Algorithm 2.B, or only with its first step if `revision` is 5. */
static void hash_salt(gint64 revision, const guint8 salt[8], guint8 hash[SHA512_DIGEST_SIZE])
{
    const struct nettle_hash *const hashes[] = {&nettle_sha256, &nettle_sha384, &nettle_sha512};
    const struct nettle_hash *algorithm = hashes[0];
    compute_digest(algorithm, salt, 8, hash);
    for (guint round = 0, last = 0; revision > 5 && (round < 64 || last + 32 > round); round++) {
        guint8 block[64 * SHA512_DIGEST_SIZE] = {0};
        size_t size = 64 * (size_t)algorithm->digest_size;
        for (size_t offset = 0; offset < size; offset += algorithm->digest_size)
            memcpy(block + offset, hash, algorithm->digest_size);
        struct aes128_ctx aes;
        aes128_set_encrypt_key(&aes, hash);
        cbc_aes128_encrypt(&aes, hash + AES128_KEY_SIZE, size, block, block);
        guint sum = 0;
        for (guint i = 0; i < AES_BLOCK_SIZE; i++)
            sum += block[i];
        last = block[size - 1];
        algorithm = hashes[sum % 3];
        compute_digest(algorithm, block, size, hash);
    }
}

/* Derives the file key (Algorithms 2.A and 11). Returns false if a password is required. */
[[nodiscard]] static bool derive_sha2_key(PdfCipher *cipher, Bytes dictionary, gint64 revision)
{
    guint8 user[48];
    guint8 hash[SHA512_DIGEST_SIZE];
    copy_entry(dictionary, "U", user, sizeof user);
    hash_salt(revision, user + 32, hash);
    if (memcmp(hash, user, 32) != 0)
        return false;
    hash_salt(revision, user + 40, hash);
    cipher->key_size = AES256_KEY_SIZE;
    copy_entry(dictionary, "UE", cipher->key, cipher->key_size);
    decrypt_aes(&nettle_aes256, hash, (guint8[AES_BLOCK_SIZE]){0}, cipher->key, cipher->key_size);
    return true;
}

/* Returns whether `cipher->key` matches the dictionary's /U entry (Algorithms 4 to 6). */
[[nodiscard]] static bool verify_key(const PdfCipher *cipher, Bytes dictionary, gint64 revision,
                                     Bytes id)
{
    guint8 check[MD5_DIGEST_SIZE];
    guint8 user[MD5_DIGEST_SIZE];
    g_autoptr(GString) seed = g_string_new_len((const char *)padding, sizeof padding);
    pdf_append_string(seed, id);
    memcpy(check, padding, sizeof check);
    if (revision > 2)
        compute_digest(&nettle_md5, seed->str, seed->len, check);
    for (guint round = 0; round < (revision > 2 ? 20 : 1); round++) {
        guint8 key[MD5_DIGEST_SIZE];
        for (size_t i = 0; i < sizeof key; i++)
            key[i] = cipher->key[i] ^ round;
        apply_rc4(key, cipher->key_size, check, sizeof check);
    }
    copy_entry(dictionary, "U", user, sizeof user);
    return memcmp(check, user, sizeof check) == 0;
}

/* Derives the file key (Algorithm 2). Returns false if a password is required. */
[[nodiscard]] static bool derive_md5_key(PdfCipher *cipher, Bytes dictionary, gint64 revision,
                                         Bytes id)
{
    gint64 bytes = revision == 4 ? MD5_DIGEST_SIZE
                                 : pdf_parse_integer(pdf_get_value(dictionary, "Length")) / 8;
    cipher->key_size = revision == 2 ? 5 : (size_t)CLAMP(bytes, 5, MD5_DIGEST_SIZE);
    guint8 owner[32];
    copy_entry(dictionary, "O", owner, sizeof owner);
    guint32 permissions = GUINT32_TO_LE((guint32)pdf_parse_integer(pdf_get_value(dictionary, "P")));
    g_autoptr(GString) seed = g_string_new_len((const char *)padding, sizeof padding);
    g_string_append_len(seed, (const char *)owner, sizeof owner);
    g_string_append_len(seed, (const char *)&permissions, sizeof permissions);
    pdf_append_string(seed, id);
    if (revision == 4 && bytes_equal(pdf_get_value(dictionary, "EncryptMetadata"), "false"))
        g_string_append(seed, "\xff\xff\xff\xff");
    compute_digest(&nettle_md5, seed->str, seed->len, cipher->key);
    for (guint round = 0; revision > 2 && round < 50; round++)
        compute_digest(&nettle_md5, cipher->key, cipher->key_size, cipher->key);
    return verify_key(cipher, dictionary, revision, id);
}

static Bytes resolve_reference(Bytes file, Bytes value)
{
    gint64 number = pdf_parse_integer(value);
    Bytes found = value;
    for (PdfObject object; number && pdf_consume_object(&file, &object);)
        if (object.number == number)
            found = bytes_get_prefix(object.text, PDF_MAX_TRAILER_BYTES);
    return pdf_consume_value(&found);
}

PdfCipher pdf_cipher_from_file(Bytes file)
{
    PdfCipher cipher = {};
    Bytes dictionary =
        resolve_reference(file, pdf_find_trailer_value(file, "/Encrypt", "<123456789"));
    if (pdf_get_value(dictionary, "Filter").size == 0)
        return cipher;
    gint64 revision = pdf_parse_integer(pdf_get_value(dictionary, "R"));
    Bytes ids = bytes_skip(pdf_find_trailer_value(file, "/ID", "["), 1);
    if (revision >= 5)
        cipher.method = derive_sha2_key(&cipher, dictionary, revision) ? PDF_AES_256 : PDF_LOCKED;
    else if (derive_md5_key(&cipher, dictionary, revision, pdf_consume_token(&ids)))
        cipher.method = bytes_find(dictionary, "/aesv2") ? PDF_AES_128 : PDF_RC4;
    else
        cipher.method = PDF_LOCKED;
    return cipher;
}

/* Implements Algorithms 1 and 1.A. */
Bytes pdf_cipher_decrypt(const PdfCipher *cipher, const PdfObject *object, Bytes data,
                         GString *buffer)
{
    if (cipher->method == PDF_UNENCRYPTED || cipher->method == PDF_LOCKED)
        return data;
    guint8 *bytes = (guint8 *)bytes_append(g_string_truncate(buffer, 0), data)->str;
    guint8 key[sizeof cipher->key];
    memcpy(key, cipher->key, sizeof key);
    if (cipher->method != PDF_AES_256) {
        const guint8 suffix[] = {object->number,
                                 object->number >> 8,
                                 object->number >> 16,
                                 object->generation,
                                 object->generation >> 8,
                                 's',
                                 'A',
                                 'l',
                                 'T'};
        memcpy(key + cipher->key_size, suffix, sizeof suffix);
        compute_digest(&nettle_md5, key, cipher->key_size + (cipher->method == PDF_RC4 ? 5 : 9),
                       key);
    }
    if (cipher->method == PDF_RC4) {
        apply_rc4(key, MIN(cipher->key_size + 5, MD5_DIGEST_SIZE), bytes, data.size);
        return bytes_from_gstring(buffer);
    }
    if (data.size < 2 * (size_t)AES_BLOCK_SIZE)
        return bytes_get_prefix(data, 0);
    size_t size = (data.size / AES_BLOCK_SIZE - 1) * AES_BLOCK_SIZE;
    guint8 *text = bytes + AES_BLOCK_SIZE;
    decrypt_aes(cipher->method == PDF_AES_128 ? &nettle_aes128 : &nettle_aes256, key, bytes, text,
                size);
    return (Bytes){(const char *)text, size - MIN(text[size - 1], AES_BLOCK_SIZE)};
}
