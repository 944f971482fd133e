#include "windows.h"
#include "base/search.h"

enum { NAMES_LISTED = 12 };
#define LAST_USE INT64_MAX

/* NAME, NAME@2, NAME@last or @last. */
struct wanted {
    struct str whole, name;
    int64_t use; /* NONE: not given */
};

/* Looks for one mark among a source's, which come in order. */
struct search {
    struct wanted wanted;
    int64_t uses, found, found_whole;
};

struct bounds {
    int64_t after, before; /* NONE: the source lacks that mark */
};

struct stretch {
    int64_t src, from, to;
};

struct mark {
    int64_t src, position;
};

struct windows windows_new(const char *after, const char *before, const char *range,
                           const struct catalog *catalog)
{
    return (struct windows){
        after, before, range, catalog, sorter_new(), sorter_new(), MAP_OF(struct bounds), {0}, {0}};
}

int64_t selection_time(const struct event *e)
{
    return is_work(e) ? or_else(event_time(e, F_LAUNCH_TS), e->ts) : e->ts;
}

void windows_see(struct windows *w, const struct event *e)
{
    if (e->kind == KIND_MARK && (w->after || w->before) && place_in_program(w->catalog, e) != NONE)
        sorter_add(w->marks, KEY(e->src, place_in_program(w->catalog, e), 0), NO_STR,
                   unescape(e->name, &w->name));
    if (e->kind == KIND_RANGE && w->range && e->ts != NONE)
        sorter_add(w->ranges, KEY(e->src, e->ts, e->ts + event_dur(e)), NO_STR,
                   unescape(e->name, &w->name));
}

static struct wanted parse_wanted(const char *text)
{
    const char *at = text ? strrchr(text, '@') : NULL;
    const int64_t use = !at                        ? NONE
                        : strcmp(at, "@last") == 0 ? LAST_USE
                                                   : parse_int(str_of(at + 1));
    return (struct wanted){str_of(text), use > 0 ? str_between(text, at) : str_of(text),
                           use > 0 ? use : NONE};
}

static struct search search_for(const char *text)
{
    return (struct search){parse_wanted(text), 0, NONE, NONE};
}

static int64_t result_of(const struct search *s)
{
    return or_else(s->found_whole, s->found);
}

static void consider(struct search *s, struct str name, int64_t position)
{
    if (str_equal(name, s->wanted.whole))
        s->found_whole = or_else(s->found_whole, position);
    const bool counts =
        s->wanted.use != NONE && (!s->wanted.name.n || str_equal(name, s->wanted.name));
    if (counts && (++s->uses == s->wanted.use || s->wanted.use == LAST_USE))
        s->found = position;
}

static void list_name(struct map *names, struct str name)
{
    if (names->values.n <= NAMES_LISTED || map_find(names, name))
        ++*(int64_t *)map_intern(names, name, NULL);
}

static _Noreturn void refuse(const char *noun, const char *wanted, const struct map *names)
{
    struct buf list = {0};
    map_each (const int64_t, uses, names) {
        buf_text(&list, list.n ? ", " : "");
        if (map_index(uses) == NAMES_LISTED)
            buf_text(&list, "and more");
        else
            buf_printf(&list, *uses > 1 ? "'%.*s' (%" PRId64 " times)" : "'%.*s'",
                       SHOW(str_head(map_key(uses), 100)), *uses);
    }
    die("there is no %s '%s'; the stream has %s", noun, wanted, list.n ? list.p : "none at all");
}

static struct bounds find_bounds(struct windows *w, int64_t src, struct map *names)
{
    struct search after = search_for(w->after), before = search_for(w->before);
    for (const struct item *item;
         (item = sorter_peek(w->marks)) && KEY_AS(struct mark, item->key).src == src;
         sorter_next(w->marks)) {
        const int64_t start = result_of(&after), position = KEY_AS(struct mark, item->key).position;
        list_name(names, item->text);
        consider(&after, item->text, position);
        /* A bare name for the end means its first use after the start. */
        if (result_of(&after) != start && before.wanted.use == NONE)
            before.found_whole = NONE;
        else
            consider(&before, item->text, position);
    }
    return (struct bounds){result_of(&after), result_of(&before)};
}

static void settle_marks(struct windows *w)
{
    struct map names = MAP_OF(int64_t);
    bool has_after = !w->after, has_before = !w->before;
    for (const struct item *item; (item = sorter_peek(w->marks));) {
        const int64_t src = KEY_AS(struct mark, item->key).src;
        const struct bounds found = find_bounds(w, src, &names);
        *(struct bounds *)map_intern(&w->bounds, IDS(src), NULL) = found;
        has_after |= found.after != NONE;
        has_before |= found.before != NONE;
    }
    if (!has_after || !has_before)
        refuse(has_after && w->after ? "later mark" : "mark", has_after ? w->before : w->after,
               &names);
    map_free(&names);
}

static void keep_stretch(struct windows *w, struct stretch *open, struct stretch next)
{
    if (open->src == next.src && next.from <= open->to) {
        open->to = max64(open->to, next.to);
        return;
    }
    if (open->src != NONE)
        spool_add(&w->stretches, BYTES(*open));
    *open = next;
}

static void settle_ranges(struct windows *w)
{
    const struct wanted wanted = parse_wanted(w->range);
    const struct stretch none = {NONE, 0, 0};
    struct map names = MAP_OF(int64_t);
    struct stretch open = none, numbered = none;
    int64_t uses = 0;
    bool has_whole = false;
    for (const struct item *item; (item = sorter_next(w->ranges));) {
        const struct stretch use = KEY_AS(struct stretch, item->key);
        list_name(&names, item->text);
        if (str_equal(item->text, wanted.whole)) {
            keep_stretch(w, &open, use);
            has_whole = true;
        } else if (wanted.use != NONE && str_equal(item->text, wanted.name) &&
                   (++uses == wanted.use || wanted.use == LAST_USE)) {
            numbered = use;
        }
        if ((item = sorter_peek(w->ranges)) && KEY_AS(struct stretch, item->key).src == use.src)
            continue;
        keep_stretch(w, &open, has_whole ? none : numbered);
        numbered = none;
        uses = 0;
        has_whole = false;
    }
    keep_stretch(w, &open, none);
    if (!w->stretches.size)
        refuse("range", w->range, &names);
    map_free(&names);
}

void windows_settle(struct windows *w)
{
    settle_marks(w);
    if (w->range)
        settle_ranges(w);
}

static bool between_marks(struct windows *w, const struct event *e)
{
    bool is_new;
    struct bounds *b = map_intern(&w->bounds, IDS(e->src), &is_new);
    if (is_new)
        *b = (struct bounds){NONE, NONE};
    if ((w->after && b->after == NONE) || (w->before && b->before == NONE)) {
        warning_counted("source %" PRId64 " lacks the mark, so this event of it was dropped",
                        e->src);
        return false;
    }
    const int64_t at = place_in_program(w->catalog, e);
    return at != NONE && (!w->after || at > b->after || (at == b->after && e->kind != KIND_MARK)) &&
           (!w->before || at < b->before);
}

int64_t windows_count(const struct windows *w)
{
    return w->range ? (int64_t)(w->stretches.size / sizeof(struct stretch)) : 1;
}

static struct stretch stretch_at(struct windows *w, int64_t index)
{
    struct stretch s;

    spool_read(&w->stretches, (uint64_t)index * sizeof s, &s, sizeof s);
    return s;
}

static bool starts_after(struct stretch s, int64_t src, int64_t ts)
{
    return s.src != src ? s.src > src : s.from > ts;
}

/* What starts as a range ends is in it only if one of the two has no length. */
static int64_t find_range(struct windows *w, const struct event *e)
{
    const int64_t ts = selection_time(e),
                  length = is_work(e) ? event_time(e, F_LAUNCH_DUR) : event_dur(e);
    int64_t next;

    SEARCH_FIRST(next, 0, windows_count(w), starts_after(stretch_at(w, next), e->src, ts));
    if (!next)
        return NONE;
    const struct stretch s = stretch_at(w, next - 1);
    return s.src == e->src && (ts < s.to || (ts == s.to && (s.from == s.to || !length))) ? next - 1
                                                                                         : NONE;
}

int64_t windows_find(struct windows *w, const struct event *e)
{
    if ((w->after || w->before) && !between_marks(w, e))
        return NONE;
    return w->range ? find_range(w, e) : 0;
}

void windows_free(struct windows *w)
{
    sorter_free(w->marks);
    sorter_free(w->ranges);
    map_free(&w->bounds);
    spool_free(&w->stretches);
    buf_free(&w->name);
}
