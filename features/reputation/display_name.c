/* Properties of a sender's display name that need no list of brands. */
#include "features/reputation/display_name.h"

#include <string.h>

constexpr size_t MIN_SITE_LABEL_LENGTH = 3;
constexpr size_t MIN_OWNER_WORD_LENGTH = 5;
constexpr size_t MAX_SITE_LABEL_LENGTH = 30;
/* An address often abbreviates a name, so only this many letters of a word must match. */
constexpr size_t MATCHED_PREFIX_LENGTH = 4;

static const char mail_system_words[] =
    "admin administrador administrateur administrator amministratore beheerder cpanel domain "
    "helpdesk ict it mailbox mailserver postfach server servicedesk sysadmin voicemail webmail "
    "webmaster";
static const char department_words[] =
    "account accounting accounts assistenza atendimento billing buchhaltung cobranca compliance "
    "comptabilite contabilidad department dept efax facturacion faturamento fax finance financeiro "
    "hr klantenservice kundendienst kundenservice notification notifications payable payroll "
    "personalabteilung procurement purchasing rh rrhh scanner security seguranca seguridad service "
    "sicherheit soporte suporte support verification";
static const char *const cjk_mail_system_words[] = {"管理员", "管理員", "管理者", "邮箱",  "郵箱",
                                                    "邮件",   "邮局",   "系统",   "관리자"};
static const char *const cjk_department_words[] = {"财务", "財務", "人事",     "人力资源",
                                                   "客服", "发票", "サポート", "カスタマー"};

Role display_name_get_word_role(const Phrase *phrase, guint word)
{
    Bytes letters = {phrase_get_word(phrase, word), phrase_get_span_length(phrase, word, word + 1)};
    return bytes_is_in_list(letters, mail_system_words)  ? ROLE_MAIL_SYSTEM
           : bytes_is_in_list(letters, department_words) ? ROLE_DEPARTMENT
                                                         : ROLE_NONE;
}

static bool contains_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

Role display_name_find_role(const char *name, const Phrase *words)
{
    Role role = ROLE_NONE;
    if (!g_str_is_ascii(name))
        role = contains_any(name, cjk_mail_system_words, G_N_ELEMENTS(cjk_mail_system_words))
                   ? ROLE_MAIL_SYSTEM
               : contains_any(name, cjk_department_words, G_N_ELEMENTS(cjk_department_words))
                   ? ROLE_DEPARTMENT
                   : ROLE_NONE;
    for (guint i = 0; i < words->word_count; i++) {
        Role word_role = display_name_get_word_role(words, i);
        role = MAX(role, word_role);
    }
    return role;
}

guint display_name_get_site_popularity(const ReputationTable *table, const Phrase *words)
{
    static const char *const suffixes[] = {".com", ".de", ".com.br", ".co.jp", ".co.uk",
                                           ".fr",  ".nl", ".it",     ".es",    ".io"};
    guint first = 0;
    guint end = words->word_count;
    while (first < end && phrase_is_stop_word(words, first))
        first++;
    while (first < end && phrase_is_stop_word(words, end - 1))
        end--;
    size_t length = phrase_get_span_length(words, first, end);
    if (length < MIN_SITE_LABEL_LENGTH || length > MAX_SITE_LABEL_LENGTH)
        return 0;
    char domain[MAX_SITE_LABEL_LENGTH + sizeof ".com.br"];
    memcpy(domain, phrase_get_word(words, first), length);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_strlcpy(domain + length, suffixes[i], sizeof domain - length);
        guint popularity = reputation_table_get_popularity(table, domain);
        if (popularity)
            return popularity;
    }
    return 0;
}

bool display_name_matches_address(const Phrase *words, const char *address)
{
    const char *suffix = strrchr(address, '.');
    const char *at_sign = strrchr(address, '@');
    Phrase parts;
    phrase_split_ascii(&parts, address,
                       at_sign && suffix && suffix > at_sign ? (size_t)(suffix - address)
                                                             : strlen(address));
    char initials[PHRASE_MAX_LENGTH + 1] = {};
    for (guint i = 0; i < words->word_count; i++) {
        const char *word = phrase_get_word(words, i);
        size_t length = phrase_get_span_length(words, i, i + 1);
        initials[i] = *word;
        /* A stop word, as in "Acme Support <support@other>", does not identify the sender. */
        if ((length > 2 ? memmem(parts.letters, strlen(parts.letters), word,
                                 MIN(length, MATCHED_PREFIX_LENGTH)) != nullptr
                        : phrase_has_word(&parts, word, length)) &&
            (words->word_count == 1 || !phrase_is_stop_word(words, i)))
            return true;
    }
    if (words->word_count < 2)
        return false;
    if (g_str_has_prefix(parts.letters, words->letters))
        return true;
    for (guint i = 0; i < parts.word_count; i++) {
        const char *part = phrase_get_word(&parts, i);
        size_t length = phrase_get_span_length(&parts, i, i + 1);
        bool has_outer_initials = length >= 2 && length <= 3 && part[0] == initials[0] &&
                                  part[length - 1] == initials[words->word_count - 1];
        if (has_outer_initials || g_str_has_prefix(part, initials) ||
            (length >= 3 && memmem(words->letters, strlen(words->letters), part, length) &&
             !phrase_is_stop_word(&parts, i)))
            return true;
    }
    return false;
}

bool display_name_has_other_owner(const char *name, const char *brand,
                                  const char *registrable_domain)
{
    Phrase words, brand_words;
    phrase_split(&words, name, strlen(name));
    phrase_split(&brand_words, brand, strlen(brand));
    for (guint i = 0; i < words.word_count; i++) {
        const char *word = phrase_get_word(&words, i);
        size_t length = phrase_get_span_length(&words, i, i + 1);
        if (length >= MIN_OWNER_WORD_LENGTH && !phrase_is_stop_word(&words, i) &&
            !display_name_get_word_role(&words, i) &&
            !memmem(brand_words.letters, strlen(brand_words.letters), word, length) &&
            memmem(registrable_domain, strcspn(registrable_domain, "."), word, length))
            return true;
    }
    return false;
}
