/*
 * A name that is too long keeps up to three parts, which are given room in turn:
 *
 *     vectorized_elementwise_kernel<4,BinaryFunctor<half,half,half,MulFunctor<float>>,Array<...
 *     vectorized                                   …half          …MulFunctor…
 *     the start                                     the difference  the subject
 *
 * The difference is the word that tells it from the most similar of the other names.
 */
#include "base/search.h"
#include "table/homes.h"
#include "table/names.h"

/* A part of fewer columns would not be worth its ellipsis. */
enum { SHORTEST_PART = 6 };

struct part {
    size_t from, to;
};

enum { START, SUBJECT, DIFFERENCE, PARTS };

struct cut {
    struct str name;
    size_t width;
    const char *ellipsis;
    struct part parts[PARTS];
};

static bool is_inside_character(struct str name, size_t at)
{
    return at < name.n && (name.p[at] & 0xc0) == 0x80;
}

static size_t end_of_word(struct str name, size_t at)
{
    while (at < name.n && (is_word_byte(name.p[at]) || name.p[at] & 0x80))
        at++;
    return at;
}

static struct str text_of(struct str name, struct part part)
{
    return str_from(str_head(name, part.to), part.from);
}

/*
 * What a generic name is about. Wrappers nest, so in a template that is the innermost template or
 * function that opens before any closes. In a path it is the last piece. It may be empty.
 */
static struct part subject_of(struct str name)
{
    struct part subject = {0};
    for (size_t at = end_of_word(name, 0), end; at < name.n && !strchr(">(", name.p[at]);
         at = end) {
        end = end_of_word(name, at + 1);
        const bool opens = end < name.n && (name.p[end] == '<' || name.p[end] == '(');
        if (name.p[at] == '/')
            subject = (struct part){at + 1, name.n};
        else if (opens && end > at + 1 && memchr(name.p, '<', at + 1))
            subject = (struct part){at + 1, end};
    }
    return subject;
}

static size_t shared_length(struct str a, struct str b)
{
    size_t at = 0;
    while (at < a.n && at < b.n && a.p[at] == b.p[at])
        at++;
    return at;
}

static bool start_alike(struct str a, struct str b)
{
    return str_equal(str_head(a, end_of_word(a, 0)), str_head(b, end_of_word(b, 0)));
}

/* Past the first word and the numbers after it, which are sizes and say less than the types. */
static size_t first_type(struct str name)
{
    size_t at = end_of_word(name, 0);
    while (at < name.n && (is_digit(name.p[at]) || name.p[at] == '<' || name.p[at] == ','))
        at++;
    return at;
}

/* Where `name` shows that it is not `other`; 0 if the starts of their subjects show it. */
static size_t difference_from(struct str name, struct part subject, struct str other)
{
    if (!start_alike(name, other))
        return shared_length(name, other);
    const struct str mine = text_of(name, subject), theirs = text_of(other, subject_of(other));
    if (!str_equal(mine, theirs)) {
        const size_t shared = shared_length(mine, theirs);
        return shared < 2 * SHORTEST_PART ? 0 : subject.from + shared;
    }
    const size_t types = first_type(name);
    const struct str my_types = str_from(name, types),
                     their_types = str_from(other, first_type(other));
    return str_equal(my_types, their_types) ? shared_length(name, other)
                                            : types + shared_length(my_types, their_types);
}

/* The letters and digits around `at`, with at most `reach` bytes before it. */
static struct part word_around(struct str name, size_t at, size_t reach)
{
    struct part word = {at, at < name.n ? at + 1 : at};
    while (word.from && (is_inside_character(name, word.from) ||
                         (at - word.from < reach && is_word_byte(name.p[word.from - 1]) &&
                          name.p[word.from - 1] != '_')))
        word.from--;
    while (is_inside_character(name, word.to) ||
           (word.to < name.n && is_word_byte(name.p[word.to]) && name.p[word.to] != '_'))
        word.to++;
    return word;
}

/* Returns the width of the parts with their ellipses, and appends them unless `b` is NULL. */
static size_t join_parts(const struct cut *c, struct buf *b)
{
    const bool is_swapped = c->parts[DIFFERENCE].from < c->parts[SUBJECT].from;
    const struct part in_order[] = {c->parts[START], c->parts[is_swapped ? DIFFERENCE : SUBJECT],
                                    c->parts[is_swapped ? SUBJECT : DIFFERENCE]};
    const struct str dots = str_of(c->ellipsis);
    size_t width = 0, done = 0;
    for (const struct part *p = in_order; p < in_order + PARTS; p++) {
        if (p->to <= done || p->to == p->from)
            continue;
        const struct str gap = text_of(c->name, (struct part){done, p->from});
        const struct str shown_gap = gap.n > text_width(dots) ? dots : gap;
        const struct str text = text_of(c->name, (struct part){done + gap.n, p->to});
        width += text_width(shown_gap) + text_width(text);
        if (b) {
            buf_add(b, shown_gap);
            buf_add(b, text);
        }
        done = p->to;
    }
    if (b && done < c->name.n)
        buf_add(b, dots);
    return width + (done < c->name.n ? text_width(dots) : 0);
}

/* Ends a part at the last character that starts by `to`. False if the whole then does not fit. */
static bool fits_up_to(struct cut *c, size_t which, size_t to)
{
    while (to > c->parts[which].from && is_inside_character(c->name, to))
        to--;
    c->parts[which].to = to;
    return join_parts(c, NULL) <= c->width;
}

/* Extends a part towards `to`, as far as the whole fits. */
static void grow(struct cut *c, size_t which, size_t to)
{
    const size_t before = c->parts[which].to;
    if (to <= before || fits_up_to(c, which, to))
        return;
    int64_t too_far;
    SEARCH_FIRST(too_far, before + 1, to, !fits_up_to(c, which, (size_t)too_far));
    fits_up_to(c, which, (size_t)too_far - 1);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void add_parts(struct buf *b, struct cut c, const struct str *others, size_t count)
{
    const struct part subject = subject_of(c.name);
    const size_t first_word = end_of_word(c.name, 0);
    size_t differs_at = 0;
    bool is_generic = false;
    for (const struct str *other = others; count--; other++) {
        if (str_equal(c.name, *other))
            continue;
        const size_t at = difference_from(c.name, subject, *other);
        differs_at = at > differs_at ? at : differs_at;
        is_generic |= start_alike(c.name, *other);
    }
    const struct part difference = word_around(c.name, differs_at, c.width / 4);
    c.parts[SUBJECT] = (struct part){subject.from, subject.from};
    c.parts[DIFFERENCE] = (struct part){difference.from, difference.from};

    /* At first the start gets a third of the room, and the difference up to half. */
    grow(&c, START, least(subject.to ? first_word : c.name.n, c.width / 3));
    /* One letter is enough of a difference in the first word, if a subject is yet to come. */
    grow(&c, DIFFERENCE,
         subject.to && differs_at < first_word
             ? differs_at + 1
             : least(difference.to, difference.from + c.width / 2));
    /* A function that no other name shares says more than its subject. */
    grow(&c, START, is_generic ? 0 : first_word);
    grow(&c, SUBJECT, subject.to);
    if (c.parts[SUBJECT].to < subject.to && c.parts[SUBJECT].to < subject.from + SHORTEST_PART)
        c.parts[SUBJECT] = (struct part){0};
    grow(&c, START, first_word);
    /* What room is left goes to the last part, and then to the first. */
    const size_t last = c.parts[SUBJECT].to > c.parts[DIFFERENCE].to ? SUBJECT : DIFFERENCE;
    grow(&c, last, c.name.n);
    grow(&c, START, c.name.n);
    join_parts(&c, b);
}

/* After a file and line, the function says most. So the file is cut, and from its start. */
static void add_end(struct buf *b, struct cut c, size_t function)
{
    const size_t excess = text_width(c.name) + text_width(str_of(c.ellipsis)) - c.width;
    size_t from = text_fit(c.name, excess).n;
    while (is_inside_character(c.name, from) || text_width(str_head(c.name, from)) < excess)
        from++;
    c.parts[SUBJECT].to = c.parts[SUBJECT].from = from < function ? from : function;
    grow(&c, SUBJECT, c.name.n);
    join_parts(&c, b);
}

void buf_short_name(struct buf *b, struct str name, const struct str *others, size_t count,
                    size_t width, const char *ellipsis)
{
    /* A home folder goes first, while it is still whole and so can be told for one. */
    struct buf scratch = {0};
    name = text_fit(name, width).n < name.n ? without_homes(name, &scratch) : name;
    const struct cut c = {.name = name, .width = width, .ellipsis = ellipsis};
    if (text_fit(name, width).n == name.n)
        buf_add(b, name);
    else if (source_place_length(name) && width > SHORTEST_PART)
        add_end(b, c, source_place_length(name));
    else
        add_parts(b, c, others, count);
    buf_free(&scratch);
}
