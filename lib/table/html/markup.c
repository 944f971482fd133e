#include "table/html/markup.h"

#include "base/escape.h"
#include "base/number.h"
#include "io/output.h"
#include "table/homes.h"
#include "table/names.h"

enum { UNBROKEN_WORD = 28, NAME_WIDTH = 160, NAME_BYTES = 16 << 10, COMMAND_BYTES = 4000 };

/* A page is made to be sent, so no text reaches it with a home folder. */
static void add_public(struct buf *out, struct str raw)
{
    struct buf scratch = {0};
    buf_printable(out, without_homes(raw, &scratch));
    buf_free(&scratch);
}

void html_text(struct buf *out, struct str raw)
{
    struct buf printable = {0};
    add_public(&printable, raw);
    for (size_t i = 0; i < printable.n; i++) {
        const char c = printable.p[i];
        if (strchr("<>&\"'", c))
            buf_printf(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&#%d;", c);
        else
            buf_char(out, c);
    }
    buf_free(&printable);
}

static void add_long_word(struct buf *out, struct str word)
{
    size_t from = 0;
    for (size_t at = 1; at < word.n; at++) {
        if (strchr("_:/,<(", word.p[at - 1]) && is_letter(word.p[at])) {
            html_text(out, str_between(word.p + from, word.p + at));
            buf_text(out, "<wbr>");
            from = at;
        }
    }
    html_text(out, str_from(word, from));
}

void html_prose(struct buf *out, struct str raw)
{
    struct buf scratch = {0};
    raw = without_homes(raw, &scratch);
    const char *const start = raw.p;
    for (struct str word; str_split(&raw, ' ', &word);) {
        buf_text(out, word.p == start ? "" : " ");
        (word.n > UNBROKEN_WORD ? add_long_word : html_text)(out, word);
    }
    buf_free(&scratch);
}

void html_command(struct buf *out, struct str raw)
{
    if (!raw.n || raw.n > COMMAND_BYTES)
        return;
    buf_text(out, " <code class=command>");
    html_text(out, raw);
    buf_text(out, "</code>");
}

void html_paragraph(const char *class, struct str raw)
{
    struct buf *out = output();
    buf_printf(out, "<p class=%s>", class);
    html_prose(out, raw);
    buf_text(out, "</p>\n");
}

struct buf *figure_start(const char *chart)
{
    struct buf *out = output();
    buf_printf(out, "<figure class=%s><script type=application/json>{", chart);
    return out;
}

void figure_end(void)
{
    buf_text(output(), "}</script><noscript>This chart needs scripts.</noscript></figure>\n");
}

static void separate(struct buf *out)
{
    if (out->n && !strchr("[{:", out->p[out->n - 1]))
        buf_char(out, ',');
}

void json_key(struct buf *out, const char *key)
{
    separate(out);
    buf_printf(out, "\"%s\":", key);
}

void json_open(struct buf *out, char bracket)
{
    separate(out);
    buf_char(out, bracket);
}

void json_int(struct buf *out, int64_t value)
{
    separate(out);
    if (value == NONE)
        buf_text(out, "null");
    else
        buf_int(out, value);
}

void json_real(struct buf *out, double value)
{
    separate(out);
    buf_printf(out, isfinite(value) ? "%.6g" : "null", value);
}

/* With no < in it, a string can neither end its script nor start a comment. */
void json_text(struct buf *out, struct str raw)
{
    struct buf printable = {0};
    add_public(&printable, raw);
    json_open(out, '"');
    for (size_t i = 0; i < printable.n; i++) {
        const char c = printable.p[i];
        buf_text(out, c == '<' ? "\\u003c" : c == '"' || c == '\\' ? "\\" : "");
        if (c != '<')
            buf_char(out, c);
    }
    buf_char(out, '"');
    buf_free(&printable);
}

void json_name(struct buf *out, struct str raw, bool is_symbol)
{
    struct buf simple = {0}, cut = {0};
    (is_symbol ? buf_simple_name : buf_add)(&simple, str_head(raw, NAME_BYTES));
    buf_short_name(&cut, buf_str(&simple), NULL, 0, NAME_WIDTH, "…");
    json_text(out, buf_str(&cut));
    buf_free(&simple);
    buf_free(&cut);
}
