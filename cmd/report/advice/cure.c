/* Spells a finding's cure as one of whatif's changes, which picks exactly what the finding names.
 */
#include "rule.h"

#include "table/names.h"

/* A longer name is picked by as much of its start as tells it from all others. */
enum { WHOLE_NAME_BYTES = 48 };
enum { MOST_LEADERS = 6, LEADS_FROM_PCT = 2 };

static size_t telling_length(struct graph *g, const char *key, struct str raw)
{
    const size_t index = graph_add_key(g, str_of(key));
    size_t length = WHOLE_NAME_BYTES;
    struct buf scratch = {0};

    for (int64_t i = 0; length < raw.n && i < dictionary_count(&g->descriptions); i++) {
        const struct str other = graph_value(g, i, index, &scratch);
        while (length < raw.n && !str_equal(other, raw) &&
               str_equal(str_head(other, length), str_head(raw, length)))
            length++;
    }
    while (length < raw.n && !utf8_length(str_from(raw, length)))
        length++;
    buf_free(&scratch);
    return length;
}

/* A frame's folders may be the user's home, and its file, line and function are enough. */
void regex_add_name(struct findings *f, struct buf *regex, const char *key, struct str raw)
{
    const struct str kept =
        key ? str_head(raw, telling_length(&f->advice->graph, key, raw)) : without_folders(raw);
    const bool is_cut = kept.n < raw.n;
    struct buf literal = {0};

    buf_pattern_literal(&literal, kept);
    buf_text(regex, regex->n ? "|" : "");
    buf_text(regex, is_cut && !key ? "/" : "^");
    buf_add(regex, str_between(literal.p + 1, literal.p + literal.n - (is_cut && key)));
    buf_free(&literal);
}

void cure_by(struct findings *f, size_t sort, const char *key, struct str regex, double factor)
{
    const struct transformation *how = &transformations[sort];
    struct buf argument = {0};

    if (how->has_key)
        buf_printf(&argument, "%s:", key);
    buf_add(&argument, regex);
    if (how->has_factor)
        buf_printf(&argument, "=%.3g", factor);
    vec_push(&f->next.changes, change_parse(how, buf_cstr(&argument)));
    f->next.is_upper_bound |=
        how->has_factor ? factor == 0 : sort == CHANGE_ROOF || sort == CHANGE_NO_WAIT;
    buf_free(&argument);
}

void cure_by_name(struct findings *f, size_t sort, const char *key, struct str raw, double factor)
{
    struct buf regex = {0};

    regex_add_name(f, &regex, key, raw);
    cure_by(f, sort, key, buf_str(&regex), factor);
    buf_free(&regex);
}

struct leaders leaders_of(struct findings *f, const char *key, struct tally *by_name)
{
    struct leaders l = {0};
    const struct tally_row *row;

    for (size_t i = 0; i < MOST_LEADERS && (row = tally_next(by_name)) &&
                       (!i || percent(row->total, tally_total(by_name)) >= LEADS_FROM_PCT);
         i++) {
        if (!i) {
            buf_set(&l.first, row->name);
            l.first_ns = row->total;
        }
        l.count += row->count;
        regex_add_name(f, &l.regex, key, row->name);
    }
    return l;
}

void leaders_free(struct leaders *l)
{
    buf_free(&l->first);
    buf_free(&l->regex);
}
