#include "idle_scopes.h"

#include "base/diag.h"
#include "base/map.h"
#include "io/input.h"

static int64_t figure(const struct event *record, const char *field)
{
    return max64(0, event_time(record, field));
}

static int64_t scope_of(struct idle_scopes *s, int64_t parent, const struct event *record)
{
    const int64_t name = dictionary_intern(
        &s->names, unescape(parent == NONE ? NO_ESCAPED : record->name, &s->raw), NULL);
    bool is_new;
    const int64_t index = dictionary_intern(&s->paths, IDS(parent, name), &is_new);

    if (!is_new)
        return index;
    const struct idle_scope outer =
        parent == NONE ? (struct idle_scope){0} : idle_scope_at(s, parent);
    const struct idle_scope scope = {parent,
                                     name,
                                     .depth = outer.depth + 1,
                                     .is_frame = event_is(record, F_SCOPE, "frame"),
                                     .is_range = event_is(record, F_SCOPE, "range"),
                                     .is_call = event_is(record, F_SCOPE, "api"),
                                     .is_fence = event_is(record, F_SCOPE, "fence"),
                                     .is_user_code = event_flag(record, F_USER_CODE),
                                     .is_of_capture = event_is(record, F_SCOPE, "other"),
                                     .loads_data = event_flag(record, F_LOADS_DATA),
                                     .allocates = event_flag(record, F_ALLOCATOR),
                                     .is_in_loader = outer.loads_data || outer.is_in_loader};
    return ARRAY_PUSH(&s->all, scope);
}

/* A later tree of the same source, as in another segment, uses the same ids again. */
static void file_under_id(struct idle_scopes *s, const struct event *record, int64_t scope)
{
    bool is_new;
    const int64_t id =
        dictionary_intern(&s->ids, IDS(record->src, or_else(record->id, 0)), &is_new);

    if (is_new)
        ARRAY_PUSH(&s->by_id, scope);
    *ARRAY_EDIT(int64_t, &s->by_id, id) = scope;
}

void idle_scopes_see(struct idle_scopes *s, const struct event *e)
{
    if (e->kind != KIND_IDLE)
        return;
    const int64_t parent_id = event_int(e, F_PARENT),
                  known = dictionary_find(&s->ids, IDS(e->src, parent_id)),
                  parent = known == NONE ? NONE : *ARRAY_GET(int64_t, &s->by_id, known);
    if (parent_id != NONE && parent == NONE) {
        warning_counted("an idle record is left out: it has no parent");
        return;
    }
    /* What lies deeper than the stream's limit counts as the own time of the deepest scope. */
    const bool is_too_deep = parent != NONE && idle_scope_at(s, parent).depth > 2 * DEPTH_LIMIT;
    const int64_t index = is_too_deep ? parent : scope_of(s, parent, e);
    file_under_id(s, e, index);

    struct idle_scope *scope = ARRAY_EDIT(struct idle_scope, &s->all, index);
    scope->self_ns = add_ns(scope->self_ns, figure(e, F_SELF_NS));
    if (is_too_deep)
        return;
    scope->count = add_ns(scope->count, figure(e, F_COUNT));
    scope->idle_ns = add_ns(scope->idle_ns, figure(e, F_IDLE_NS));
    scope->starved_ns = add_ns(scope->starved_ns, figure(e, F_STARVED_NS));
    scope->max_ns = max64(scope->max_ns, figure(e, F_MAX_NS));
}

struct str idle_scope_name(struct idle_scopes *s, int64_t name)
{
    return dictionary_text(&s->names, name, &s->raw);
}

void idle_scopes_free(struct idle_scopes *s)
{
    array_free(&s->all);
    array_free(&s->by_id);
    dictionary_free(&s->names);
    dictionary_free(&s->paths);
    dictionary_free(&s->ids);
    buf_free(&s->raw);
}
