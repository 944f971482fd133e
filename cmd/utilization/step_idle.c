/*
 * Says for each step what the host did while it kept all of the source's devices waiting. Each
 * moment goes to one name: the label (idle_tree.h) of the scope that was opened last.
 */
#include "analysis/scopes.h"
#include "charges.h"

/* A step with more names than this gets several records, so that no line grows without end. */
enum { NAMES_IN_A_RECORD = 256 };

struct step_idle {
    struct gap_source *source;
    struct hold *hold;
    int64_t step;
    struct map by_name; /* of int64_t */
    int64_t last_label, *last_sum;
    struct buf line;
};

static void write_record(struct step_idle *s)
{
    struct event record = event_of(KIND_STEP);

    if (!s->by_name.values.n)
        return;
    record.src = s->source->src;
    event_start(buf_clear(&s->line), &record);
    put_int(&s->line, F_STEP, s->step);
    put_key(&s->line, F_IDLE_IN);
    map_each (const int64_t, ns, &s->by_name) {
        buf_char(&s->line, map_index(ns) ? ',' : '{');
        buf_quoted(&s->line, as_escaped(map_key(ns)));
        buf_char(&s->line, ':');
        buf_int(&s->line, *ns);
    }
    buf_char(&s->line, '}');
    event_end(&s->line);
    hold_append(s->hold, buf_str(&s->line), false);
    map_free(&s->by_name);
    s->last_sum = NULL;
}

static void charge(struct step_idle *s, int64_t node, int64_t from, int64_t to)
{
    struct stretches *late = &s->source->host_late;

    for (int64_t i = stretches_find(late, from); i < late->all.end; i++) {
        const struct stretch gap = stretch_at(late, i);
        if (gap.from >= to)
            return;
        if (gap.step == NONE)
            continue;
        if (gap.step != s->step || s->by_name.values.n == NAMES_IN_A_RECORD)
            write_record(s);
        const int64_t label = idle_node_at(&s->source->tree, node)->label;
        if (!s->last_sum || label != s->last_label)
            s->last_sum =
                map_intern(&s->by_name, idle_tree_name(&s->source->tree, label).bytes, NULL);
        s->step = gap.step;
        s->last_label = label;
        *s->last_sum += min64(to, gap.to) - max64(from, gap.from);
    }
}

void write_idle_of_steps(struct gaps *g, struct gap_source *source)
{
    struct step_idle s = {source, g->hold, NONE, MAP_OF(int64_t), .last_sum = NULL};
    struct innermost scopes = {.now = -INT64_MAX};
    VEC(int64_t) nodes = {0}; /* by depth */
    struct gap_scope scope = {0};
    bool feeds = false;

    vec_push(&nodes, ROOT_NODE);
    for (int64_t i = 0; i <= source->scopes.end; i++) {
        const int64_t pid = scope.pid, tid = scope.tid;
        const bool is_past_last = i == source->scopes.end;
        if (!is_past_last)
            scope = *ARRAY_GET(struct gap_scope, &source->scopes, i);
        if (!i || scope.pid != pid || scope.tid != tid)
            feeds = feeding_thread(g, source, &scope);
        if (!feeds && !is_past_last)
            continue;
        for (struct scope_stretch inner;
             innermost_next(&scopes, is_past_last ? INT64_MAX : scope.ts, &inner);)
            charge(&s, nodes.at[inner.depth], inner.from, inner.to);
        nodes.n = innermost_open(&scopes, scope.end);
        vec_push(&nodes, scope.node);
    }
    write_record(&s);
    free(scopes.ends.at);
    free(nodes.at);
    buf_free(&s.line);
}
