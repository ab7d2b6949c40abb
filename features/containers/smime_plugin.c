/*
 * Descends to the encapsulated content with libtasn1's tag and length decoders. Decoding the whole
 * structure would lose the content whenever a certificate after it is malformed or truncated.
 */
#include "features/containers/smime_plugin.h"

#include "features/message/budget.h"

#include <libtasn1.h>

/* The results of asn1_get_length_der() that are not errors here. */
constexpr long INDEFINITE_LENGTH = -1;
constexpr long TRUNCATED_LENGTH = -4;

/* Work units for one element. */
constexpr int ELEMENT_COST = 40;

typedef struct {
    bool is_constructed;
    bool is_indefinite;
    bool is_terminator; /* The element is the end-of-contents marker. */
    Bytes content;      /* All remaining input, if the length is indefinite or exceeds it. */
} Element;

/* Consumes the tag and the length of the next element. Returns false if they are malformed. */
[[nodiscard]] static bool consume_header(Bytes *rest, Element *element)
{
    unsigned char class = 0;
    unsigned long tag = 0;
    int size = 0;
    if (asn1_get_tag_der((const guchar *)rest->data, (int)rest->size, &class, &size, &tag) !=
        ASN1_SUCCESS)
        return false;
    *rest = bytes_skip(*rest, (size_t)size);
    long length = asn1_get_length_der((const guchar *)rest->data, (int)rest->size, &size);
    if (length < 0 && length != INDEFINITE_LENGTH && length != TRUNCATED_LENGTH)
        return false;
    *rest = bytes_skip(*rest, (size_t)size);
    *element = (Element){.is_constructed = class & ASN1_CLASS_STRUCTURED,
                         .is_indefinite = length == INDEFINITE_LENGTH,
                         .is_terminator = class == 0 && tag == 0,
                         .content = length < 0 ? *rest : bytes_get_prefix(*rest, (size_t)length)};
    return true;
}

/* Advances `rest` to the first child of its first element. Returns false if that is primitive. */
[[nodiscard]] static bool enter_element(Bytes *rest)
{
    Element element;
    if (!consume_header(rest, &element) || !element.is_constructed)
        return false;
    *rest = element.content;
    return true;
}

/*
 * Consumes one element, and appends the content of each primitive element in it to `out`. Returns
 * false at an end-of-contents marker, at malformed input, or if `work` is exhausted.
 */
static bool consume_element(Bytes *rest, GString *out, guint depth, WorkBudget *work)
{
    Element element;
    if (depth > LIMIT_NESTING || !work_reserve(work, ELEMENT_COST) ||
        !consume_header(rest, &element) || element.is_terminator)
        return false;
    Bytes children = element.content;
    if (element.is_constructed)
        while (consume_element(&children, out, depth + 1, work))
            continue;
    else if (work_reserve(work, element.content.size))
        bytes_append(out, element.content);
    *rest = element.is_constructed && element.is_indefinite
                ? children
                : bytes_skip(*rest, element.content.size);
    return true;
}

/* Consumes one element, and replaces `out` with its content. */
[[nodiscard]] static bool read_field(Bytes *rest, GString *out, WorkBudget *work)
{
    return consume_element(rest, g_string_truncate(out, 0), 0, work);
}

static GString *extract_content(Bytes container, size_t max_size, WorkBudget *work)
{
    Bytes rest = bytes_get_prefix(container, max_size);
    g_autoptr(GString) field = g_string_new(nullptr);
    /* ContentInfo: contentType, [0] content. */
    bool is_signed_data = enter_element(&rest) && read_field(&rest, field, work) &&
                          strcmp(field->str, SMIME_SIGNED_DATA_OID) == 0 && enter_element(&rest);
    /* SignedData: version, digestAlgorithms, encapContentInfo. */
    bool has_content_info = is_signed_data && enter_element(&rest) &&
                            read_field(&rest, field, work) && read_field(&rest, field, work);
    /* EncapsulatedContentInfo: eContentType, optional [0] eContent. */
    bool has_content = has_content_info && enter_element(&rest) && read_field(&rest, field, work) &&
                       read_field(&rest, field, work) && field->len > 0;
    return has_content ? g_steal_pointer(&field) : nullptr;
}

const SmimePlugin smime_plugin = {.extract_content = extract_content};
