#include "host_events.h"

#include "analysis/nesting.h"
#include "gpu_names.h"
#include "labels.h"
#include "readers/kokkos/kokkos.h"

enum { FENCED_FROM_PCT = 95, FEWEST_KERNEL_RANGES = 3, LONGEST_EMPTY_FENCE_NS = 100000 };

enum role { LAUNCH, RANGE, MAYBE_FENCE, FENCE, WAIT_CALL };

/* What is still to be written has its name, then its extra members, as its text. */
struct held {
    enum role role;
    const char *cause;
    int64_t id, corr;
    size_t name_length;
    bool holds_launch, holds_range, holds_wait, holds_bare_wait;
};

/* Wait calls are written last, when it is known whether the tool made them. */
struct waits {
    struct host_events *host;
    struct sorter *calls;
    int64_t kernel_ranges, fenced_ranges;
};

struct host_events host_events_open(struct source *source)
{
    return (struct host_events){.source = source, .intervals = sorter_new()};
}

static void hold(struct host_events *h, const struct event *e, enum role role, const char *cause,
                 struct str extra)
{
    const struct held held = {
        .role = role, .cause = cause, .id = e->id, .corr = e->corr, .name_length = e->name.n};
    const struct interval at = {e->ts, event_dur(e), 0, e->pid, e->tid};
    buf_set(&h->text, role >= MAYBE_FENCE ? e->name.bytes : NO_STR);
    buf_add(&h->text, extra);
    (role == LAUNCH || role == WAIT_CALL ? nesting_add_query : nesting_add_scope)(
        h->intervals, at, BYTES(held), buf_str(&h->text));
}

static bool is_sound(const struct event *e)
{
    return is_span(e->ts, event_dur(e));
}

void host_call(struct host_events *h, struct event call, struct str extra)
{
    h->has_calls = true;
    call.kind = gpu_is_wait(call.name) && is_sound(&call) ? KIND_FENCE : KIND_API;
    put_call_facts(buf_clear(&h->members), &call);
    buf_add(&h->members, extra);
    if (call.kind == KIND_FENCE) {
        hold(h, &call, WAIT_CALL, "user", buf_str(&h->members));
        return;
    }
    source_emit(h->source, call, buf_str(&h->members));
    if (is_sound(&call) &&
        (str_has(call.name.bytes, "Launch") || str_has(call.name.bytes, "Memcpy")))
        hold(h, &call, LAUNCH, NULL, NO_STR);
}

/* PyTorch numbers every range, which would leave nothing to group by. */
static struct escaped take_numbers(struct escaped name, struct buf *plain, struct buf *extra)
{
    static const char *const tails[][2] = {{", seq = ", "seq"}, {", op_id = ", "op_id"}};
    const size_t mark = put_object(extra, F_ARGS);
    buf_set(plain, name.bytes);
    for (size_t i = 0; i < COUNT(tails); i++) {
        const struct str number = str_after(buf_str(plain), tails[i][0]);
        size_t digits = str_starts(number, "-");
        while (digits < number.n && is_digit(number.p[digits]))
            digits++;
        if (!number.p || parse_int(str_head(number, digits)) == NONE)
            continue;
        put_int(extra, tails[i][1], parse_int(str_head(number, digits)));
        const size_t from = plain->n - number.n - strlen(tails[i][0]);
        memmove(plain->p + from, number.p + digits, number.n - digits);
        plain->n = from + number.n - digits;
    }
    put_object_end(extra, mark);
    return buf_escaped(plain);
}

void host_range(struct host_events *h, struct event range, enum range_style style, struct str extra)
{
    const char *cause =
        style == RANGE_PUSHED ? NULL : kokkos_fence_cause(range.name, style == RANGE_STARTED);
    h->is_kokkos |= cause || str_starts(range.name.bytes, "Kokkos::");
    h->has_tool_fences |= str_has(range.name.bytes, "Profile Tool Fence");
    buf_set(&h->members, extra);
    put_label_facts(&h->members, range.name);
    range.name = take_numbers(range.name, &h->name, &h->members);
    range.kind = KIND_RANGE;
    if (is_sound(&range) && (cause || style == RANGE_STARTED)) {
        hold(h, &range, cause ? FENCE : MAYBE_FENCE, cause, buf_str(&h->members));
        return;
    }
    source_emit(h->source, range, buf_str(&h->members));
    if (is_sound(&range))
        hold(h, &range, RANGE, NULL, NO_STR);
}

void host_mark(struct host_events *h, struct event mark, struct str extra)
{
    h->is_kokkos |= str_starts(mark.name.bytes, "Kokkos::");
    mark.kind = KIND_MARK;
    mark.dur = NONE;
    source_emit(h->source, mark, extra);
}

static void emit(struct host_events *h, struct interval at, const struct held *held,
                 struct str text, const char *cause)
{
    struct event e = event_of(cause ? KIND_FENCE : KIND_RANGE);
    e.ts = at.ts;
    e.dur = at.dur;
    e.pid = at.pid;
    e.tid = at.tid;
    e.id = held->id;
    e.corr = held->corr;
    e.name = stored_name(text, held->name_length);
    put_word(buf_clear(&h->text), F_CAUSE, cause);
    buf_add(&h->text, str_from(text, held->name_length));
    source_emit(h->source, e, buf_str(&h->text));
}

struct wait_call {
    struct interval at;
    struct held held;
    bool is_bare; /* inside no fence of Kokkos's */
};

static void visit(void *context, struct nested *inner, struct nested *const *enclosing,
                  size_t count)
{
    struct waits *w = context;
    struct wait_call call = {inner->at, *(const struct held *)inner->data, true};
    struct held *parent = count ? enclosing[count - 1]->data : NULL;
    if (parent) {
        parent->holds_launch |= call.held.role == LAUNCH;
        parent->holds_range |= inner->is_scope;
        parent->holds_wait |= call.held.role == WAIT_CALL;
    }
    if (call.held.role != WAIT_CALL)
        return;
    if (parent && (parent->role == FENCE || (parent->role == MAYBE_FENCE && !parent->holds_launch &&
                                             !parent->holds_range))) {
        call.held.cause = parent->cause ? parent->cause : call.held.cause;
        call.is_bare = false;
    } else if (parent) {
        parent->holds_bare_wait = true;
    }
    sorter_add(w->calls, KEY(0, 0, 0), BYTES(call), inner->text);
}

/*
 * A profile section and a named fence look alike, but a fence holds nothing except its wait. Where
 * calls were traced, one without a wait is a host back end's, and is over at once.
 */
static void leave(void *context, struct nested *enclosing_scope)
{
    struct waits *w = context;
    const struct held *held = enclosing_scope->data;
    const bool is_host_work =
        w->host->has_calls && !held->holds_wait && enclosing_scope->at.dur > LONGEST_EMPTY_FENCE_NS;
    const bool is_named_fence = w->host->is_kokkos && !is_host_work && !held->holds_launch &&
                                !held->holds_range && enclosing_scope->at.tid != NONE;
    if (held->role != RANGE)
        emit(w->host, enclosing_scope->at, held, enclosing_scope->text,
             held->role == FENCE ? held->cause
             : is_named_fence    ? "user"
                                 : NULL);
    w->kernel_ranges += held->role == RANGE && held->holds_launch && !held->holds_range;
    w->fenced_ranges +=
        held->role == RANGE && held->holds_launch && !held->holds_range && held->holds_bare_wait;
}

void host_events_close(struct host_events *h)
{
    struct waits w = {.host = h, .calls = sorter_new()};
    nesting_sweep(h->intervals, (struct nesting_visitor){visit, visit, leave, &w, NULL});
    /* The nvtx connector hides the fences that it asks for; their calls still
     * close every kernel. */
    const bool hides_fences = h->is_kokkos && w.kernel_ranges >= FEWEST_KERNEL_RANGES &&
                              percent(w.fenced_ranges, w.kernel_ranges) >= FENCED_FROM_PCT;
    for (const struct item *item; (item = sorter_next(w.calls));) {
        const struct wait_call *call = item->data;
        emit(h, call->at, &call->held, item->text,
             hides_fences && call->is_bare ? "tool" : call->held.cause);
    }
    if (h->is_kokkos)
        kokkos_describe(h->source, hides_fences || h->has_tool_fences);
    source_close(h->source);
    sorter_free(w.calls);
    sorter_free(h->intervals);
    buf_free(&h->text);
    buf_free(&h->name);
    buf_free(&h->members);
}
