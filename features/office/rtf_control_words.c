/* The tables of RTF control words and font charsets. */
#include "features/office/rtf_control_words.h"

#include "features/office/text_style.h"
#include "features/util/name_index.h"

static const RtfControlWord control_words[] = {
    {"stylesheet", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"info", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"listtable", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"listoverridetable", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"revtbl", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"filetbl", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"nonshppict", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"shprslt", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"sn", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"xe", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"tc", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"pntxta", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"pntxtb", RTF_SET_DESTINATION, RTF_DESTINATION_SKIPPED},
    {"shppict", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"shpinst", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"sp", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"sv", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"hl", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"picprop", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"do", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"upr", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"object", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"background", RTF_SET_DESTINATION, RTF_DESTINATION_WRAPPER},
    {"fldinst", RTF_SET_DESTINATION, RTF_DESTINATION_TEXT},
    {"ud", RTF_SET_DESTINATION, RTF_DESTINATION_TEXT},
    {"result", RTF_SET_DESTINATION, RTF_DESTINATION_TEXT},
    {"fonttbl", RTF_SET_DESTINATION, RTF_DESTINATION_FONT_TABLE},
    {"colortbl", RTF_SET_DESTINATION, RTF_DESTINATION_COLOUR_TABLE},
    {"htmltag", RTF_SET_DESTINATION, RTF_DESTINATION_HTML_TAG},
    {"hlsrc", RTF_SET_DESTINATION, RTF_DESTINATION_TARGET},
    {"template", RTF_SET_DESTINATION, RTF_DESTINATION_TARGET},
    {"pict", RTF_SET_DESTINATION, RTF_DESTINATION_PICTURE},
    {"objdata", RTF_SET_DESTINATION, RTF_DESTINATION_OBJECT},
    {"header", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"headerl", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"headerr", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"headerf", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"footer", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"footerl", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"footerr", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"footerf", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"footnote", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"shptxt", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"dptxbxtext", RTF_BEGIN_STORY, TEXT_DISPLAY_VISIBLE},
    {"annotation", RTF_BEGIN_STORY, TEXT_DISPLAY_UNCERTAIN},
    {"field", RTF_BEGIN_FIELD, 0},
    {"fldrslt", RTF_BEGIN_FIELD_RESULT, 0},
    {"par", RTF_APPEND_CHARACTER, '\n'},
    {"line", RTF_APPEND_CHARACTER, '\n'},
    {"row", RTF_APPEND_CHARACTER, '\n'},
    {"nestrow", RTF_APPEND_CHARACTER, '\n'},
    {"sect", RTF_APPEND_CHARACTER, '\n'},
    {"page", RTF_APPEND_CHARACTER, '\n'},
    {"column", RTF_APPEND_CHARACTER, '\n'},
    {"\n", RTF_APPEND_CHARACTER, '\n'},
    {"\r", RTF_APPEND_CHARACTER, '\n'},
    {"tab", RTF_APPEND_CHARACTER, ' '},
    {"cell", RTF_APPEND_CHARACTER, ' '},
    {"nestcell", RTF_APPEND_CHARACTER, ' '},
    {"emspace", RTF_APPEND_CHARACTER, ' '},
    {"enspace", RTF_APPEND_CHARACTER, ' '},
    {"qmspace", RTF_APPEND_CHARACTER, ' '},
    {"~", RTF_APPEND_CHARACTER, ' '},
    {"_", RTF_APPEND_CHARACTER, '-'},
    {"endash", RTF_APPEND_CHARACTER, 0x2013},
    {"emdash", RTF_APPEND_CHARACTER, 0x2014},
    {"lquote", RTF_APPEND_CHARACTER, 0x2018},
    {"rquote", RTF_APPEND_CHARACTER, 0x2019},
    {"ldblquote", RTF_APPEND_CHARACTER, 0x201c},
    {"rdblquote", RTF_APPEND_CHARACTER, 0x201d},
    {"bullet", RTF_APPEND_CHARACTER, 0x2022},
    {"u", RTF_APPEND_UNICODE, 0},
    {"bin", RTF_APPEND_BINARY, 0},
    {"uc", RTF_SET_FALLBACK_LENGTH, 0},
    {"ansicpg", RTF_SET_DEFAULT_CODE_PAGE, 0},
    {"mac", RTF_SET_DEFAULT_CODE_PAGE, 10000},
    {"pc", RTF_SET_DEFAULT_CODE_PAGE, 437},
    {"pca", RTF_SET_DEFAULT_CODE_PAGE, 850},
    {"deff", RTF_SET_DEFAULT_FONT, 0},
    {"f", RTF_SET_FONT, 0},
    {"fcharset", RTF_SET_FONT_CHARSET, 0},
    {"cpg", RTF_SET_FONT_CODE_PAGE, 0},
    {"fs", RTF_SET_FONT_SIZE, 0},
    {"cf", RTF_SET_COLOUR, 0},
    {"highlight", RTF_SET_BACKGROUND, 0},
    {"chcbpat", RTF_SET_BACKGROUND, 0},
    {"cbpat", RTF_SET_SHADING, 0},
    {"v", RTF_SET_HIDDEN, 0},
    {"deleted", RTF_SET_DELETED, 0},
    {"htmlrtf", RTF_SET_RTF_ONLY, 0},
    {"plain", RTF_RESET_CHARACTER, 0},
    {"pard", RTF_RESET_PARAGRAPH, 0},
    {"red", RTF_SET_COLOUR_CHANNEL, 16},
    {"green", RTF_SET_COLOUR_CHANNEL, 8},
    {"blue", RTF_SET_COLOUR_CHANNEL, 0},
};

const RtfControlWord *rtf_find_control_word(Bytes name)
{
    static NameIndex index = NAME_INDEX(control_words);
    int row = name_index_find(&index, name);
    /* Unlike the index, RTF is case-sensitive. */
    return row >= 0 && memcmp(control_words[row].name, name.data, name.size) == 0
               ? &control_words[row]
               : nullptr;
}

int rtf_get_charset_code_page(int charset)
{
    static const int code_pages[][2] = {
        {0, 1252},   {77, 10000}, {128, 932},  {129, 949},  {134, 936},  {136, 950},
        {161, 1253}, {162, 1254}, {163, 1258}, {177, 1255}, {178, 1256}, {186, 1257},
        {204, 1251}, {222, 874},  {238, 1250}, {254, 437},  {255, 850},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(code_pages); i++)
        if (code_pages[i][0] == charset)
            return code_pages[i][1];
    return 0;
}
