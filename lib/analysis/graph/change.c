#include "analysis/graph/change.h"

#include "analysis/scopes.h"

#define LARGEST_FACTOR 1e6

const struct transformation transformations[CHANGE_SORTS] = {
    [CHANGE_WORK] = {"work", "KEY:REGEX=FACTOR", "matching work takes FACTOR times as long",
                     .has_key = true, .has_factor = true, .select = select_work,
                     .if_idle = "no work of it has a length"},
    [CHANGE_HOST] = {"host", "REGEX=FACTOR", "so does host time in matching scopes",
                     .has_factor = true, .needs_scopes = true, .select = select_host,
                     .if_idle = "it matches only waits, which are excepted (see --no-wait), or "
                                "threads that launch no work, or time before the first launch"},
    [CHANGE_GRAPH] = {"graph", "REGEX", "the launches in each matching scope go as one graph",
                      .needs_scopes = true, .select = select_graph,
                      .if_idle = "no matching scope has more than one launch"},
    [CHANGE_FUSE] = {"fuse", "KEY:REGEX", "matching neighbours on a stream become one kernel",
                     .has_key = true, .select = select_fuse,
                     .if_idle = "no two matching kernels are neighbours on a stream"},
    [CHANGE_ROOF] =
        {"roof", "KEY:REGEX", "matching work takes the time of its roof", .has_key = true,
         .select = select_roof,
         .if_idle = "no matching work is rated and below its roof; is utilization before whatif?"},
    [CHANGE_NO_WAIT] = {"no-wait", "REGEX", "matching fences no longer wait", .needs_scopes = true,
                        .select = select_no_wait,
                        .if_idle = "none of them waits for work that the trace has"},
    [CHANGE_BALANCE] = {"balance", NULL, "ranks with one program compute in their median time",
                        .key = "name", .select_all = select_balance,
                        .if_idle = "no two ranks run the same kernels or operators"},
};

/* The expression may hold an equals sign or a colon of its own. */
struct change change_parse(const struct transformation *how, const char *argument)
{
    struct change c = {how, str_copy(str_of(how->form ? argument : "")), .factor = 1,
                       .lost_scope = NONE};
    const char *equals = strrchr(c.argument, '=');
    c.regex = str_of(c.argument);
    c.key = str_of(how->key);
    if (how->has_factor) {
        c.factor = equals ? parse_real(str_of(equals + 1)) : (double)NAN;
        if (!(c.factor >= 0 && c.factor <= LARGEST_FACTOR))
            die_usage("--%s wants %s, with a factor from 0 to %.0f such as 0.5, not '%s'",
                      how->option, how->form, LARGEST_FACTOR, argument);
        c.regex = str_between(c.argument, equals);
    }
    if (how->has_key) {
        struct condition checked = condition_parse(how->option, c.regex);
        c.pattern = checked.pattern;
        grouping_free(&checked.key);
        c.key = str_before(c.regex, ":");
        c.regex = str_after(c.regex, ":");
    } else if (how->form) {
        const char *regex = str_copy(c.regex);
        c.pattern = pattern_compile(how->option, (struct words){.at = &regex, .n = 1});
        free((char *)regex);
    }
    return c;
}

void change_prepare(struct graph *g, const struct change *c)
{
    if (c->key.p)
        graph_add_key(g, c->key);
    g->keeps_scopes |= c->how->needs_scopes;
}

static void match_descriptions(struct graph *g, struct change *c, struct buf *scratch)
{
    const size_t key = graph_add_key(g, c->key);
    for (int64_t i = 0; i < dictionary_count(&g->descriptions); i++) {
        const struct str value = graph_value(g, i, key, scratch);
        const bool matches = value.p && pattern_matches_raw(&c->pattern, value);
        ARRAY_PUSH(&c->matching, matches);
        c->matches += matches;
    }
}

static void match_scope_names(struct graph *g, struct change *c, struct buf *scratch)
{
    graph_name_scope(g, as_escaped(str_of(NO_SCOPE)), as_escaped(str_of(NO_SCOPE)));
    for (int64_t i = 0; i < dictionary_count(&g->scope_names); i++) {
        const struct scope_names names = graph_scope_names(g, i, scratch);
        const bool matches =
            pattern_matches_raw(&c->pattern, names.own) ||
            (names.summed.p != names.own.p && pattern_matches_raw(&c->pattern, names.summed));
        ARRAY_PUSH(&c->matching, matches);
    }
}

static void find_lost_scope(struct graph_source *s, struct change *c)
{
    for (int64_t i = 0; i < s->dropped.end && c->lost_scope == NONE; i++)
        if (change_matches(c, *ARRAY_GET(int32_t, &s->dropped, i)))
            c->lost_scope = *ARRAY_GET(int32_t, &s->dropped, i);
}

/* What the host did before the run began is no part of it, and cannot shorten it. */
static void clip_to_run(const struct graph *g, struct change *c)
{
    for (int64_t i = 0; i < c->edits.end; i++) {
        const struct edit edit = *ARRAY_GET(struct edit, &c->edits, i);
        if (edit.kind == EDIT_SCALE_HOST && edit.from < g->origin)
            ARRAY_EDIT(struct edit, &c->edits, i)->from = min64(g->origin, edit.to);
    }
}

void change_select(struct graph *g, struct change *c)
{
    struct buf scratch = {0};
    if (c->how->has_key)
        match_descriptions(g, c, &scratch);
    else if (c->how->needs_scopes)
        match_scope_names(g, c, &scratch);
    buf_free(&scratch);
    if (c->how->select_all)
        c->how->select_all(g, c);
    map_each (struct graph_source, s, &g->sources) {
        if (c->how->select)
            c->how->select(g, s, c);
        if (c->how == &transformations[CHANGE_HOST] || c->how == &transformations[CHANGE_GRAPH])
            find_lost_scope(s, c);
    }
    clip_to_run(g, c);
    array_free(&c->matching);
}

void buf_change(struct buf *b, const struct change *c)
{
    buf_printf(b, "--%s%s", c->how->option, c->how->form ? " " : "");
    if (c->how->form)
        buf_shell_word(b, str_of(c->argument));
}

void change_free(struct change *c)
{
    free(c->argument);
    pattern_free(&c->pattern);
    array_free(&c->edits);
}
