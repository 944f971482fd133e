#include "base/escape.h"

#include "base/number.h"

static const char escape_letters[] = "\"\\/bfnrt", escape_meanings[] = "\"\\/\b\f\n\r\t";

/* How many bytes at the start of `text` are the same raw and escaped. */
static size_t plain_length(struct str text)
{
    const uint64_t ones = 0x0101010101010101U;
    size_t n = 0;
    for (uint64_t w; n + sizeof w <= text.n; n += sizeof w) {
        memcpy(&w, text.p + n, sizeof w);
        /* A byte borrows, and so sets its top bit, where it is below what is taken from it. */
        if ((w | (w - ' ' * ones) | ((w ^ '"' * ones) - ones) | ((w ^ '\\' * ones) - ones)) &
            ones << 7)
            break;
    }
    while (n < text.n && (int8_t)text.p[n] >= ' ' && text.p[n] != '"' && text.p[n] != '\\')
        n++;
    return n;
}

static int64_t utf16_unit(struct str text)
{
    char hex[] = "0x....";
    if (text.n < 6 || !str_starts(text, "\\u"))
        return NONE;
    memcpy(hex + 2, text.p + 2, 4);
    return parse_id((struct str){hex, 6});
}

static size_t decode_escape(struct str text, uint32_t *code_point)
{
    const char *letter = text.n > 1 && text.p[1] ? strchr(escape_letters, text.p[1]) : NULL;
    if (letter) {
        *code_point = (uint32_t)escape_meanings[letter - escape_letters];
        return 2;
    }
    const int64_t high = utf16_unit(text), low = utf16_unit(str_from(text, 6));
    if (high >= 0xd800 && high < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
        *code_point = (uint32_t)(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00));
        return 12;
    }
    *code_point = (uint32_t)high;
    return high == NONE || (high >= 0xd800 && high < 0xe000) ? 0 : 6;
}

size_t escape_length(struct str text)
{
    uint32_t ignored;
    return decode_escape(text, &ignored);
}

bool is_escaped_text(struct str text)
{
    while ((text = str_from(text, plain_length(text))).n) {
        const size_t length = text.p[0] == '\\'       ? escape_length(text)
                              : (int8_t)text.p[0] < 0 ? utf8_length(text)
                                                      : 0;
        if (!length)
            return false;
        text = str_from(text, length);
    }
    return true;
}

bool buf_escape(struct buf *b, struct str raw)
{
    bool is_utf8 = true;
    for (size_t length; raw.n; raw = str_from(raw, length)) {
        const uint8_t byte = (uint8_t)raw.p[0];
        if ((length = byte < 0x80 ? plain_length(raw) : utf8_length(raw))) {
            buf_add(b, str_head(raw, length));
            continue;
        }
        const char *meaning = byte ? strchr(escape_meanings, byte) : NULL;
        length = 1;
        is_utf8 &= byte < 0x80;
        if (meaning)
            buf_printf(b, "\\%c", escape_letters[meaning - escape_meanings]);
        else if (byte < 0x80)
            buf_printf(b, "\\u%04x", byte);
        else
            buf_utf8(b, byte);
    }
    return is_utf8;
}

void buf_unescape(struct buf *b, struct escaped escaped)
{
    for (struct str rest = escaped.bytes; rest.n;) {
        const struct str plain = str_head(rest, str_find_either(rest, '\\', '\\'));
        buf_add(b, plain);
        if (!(rest = str_from(rest, plain.n)).n)
            break;
        uint32_t code_point;
        const size_t length = decode_escape(rest, &code_point);
        buf_utf8(b, length ? code_point : '\\');
        rest = str_from(rest, length ? length : 1);
    }
}

struct str unescape(struct escaped escaped, struct buf *scratch)
{
    if (!escaped.n || !memchr(escaped.p, '\\', escaped.n))
        return escaped.bytes;
    buf_unescape(buf_clear(scratch), escaped);
    return buf_str(scratch);
}

void buf_printable(struct buf *b, struct str text)
{
    while (text.n) {
        const size_t ascii = plain_ascii_length(text),
                     length = ascii ? ascii : printable_length(text);
        if (length)
            buf_add(b, str_head(text, length));
        else if (text.p[0] == '\n' || text.p[0] == '\t')
            buf_text(b, text.p[0] == '\n' ? "\\n" : "\\t");
        else
            buf_printf(b, "\\x%02x", (uint8_t)text.p[0]);
        text = str_from(text, length ? length : 1);
    }
}
