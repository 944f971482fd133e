#include "torch_links.h"

#include "readers/common/gpu_names.h"

enum { LONGEST_ARROW = 200 };

/* A third of all events. */
bool links_need_not_see(const struct torch_links *l, struct str record)
{
    if (record.n > LONGEST_ARROW)
        return false;
    const struct str members = str_trim(str_from(record, 1));
    if (!(str_starts(members, "\"ph\": \"f\", \"id\"") && l->work_has_ids) &&
        !(str_starts(members, "\"ph\": \"s\", \"id\"") && l->calls_have_ids))
        return false;
    const struct str cat = str_after(members, "\"cat");
    return (str_starts(cat, "\": \"ac2g\"") || str_starts(cat, "\": \"async_cpu_to_gpu\"")) &&
           str_find_either(members, '{', '[') == members.n;
}

/* Proton records no calls: its arrows leave from the start of a scope, once for each kernel. */
static void emit_launch(struct torch_links *l, struct trace_events *t, struct worker *worker,
                        const struct slice *arrow)
{
    struct event call = slice_on_host(t, worker, arrow, KIND_API);
    call.dur = 0;
    call.corr = arrow_corr(arrow);
    if (call.corr != l->last_launch)
        worker_emit(worker, t->source, &call);
    l->last_launch = call.corr;
}

bool links_take_arrow(struct torch_links *l, struct trace_events *t, struct worker *worker,
                      const struct slice *arrow)
{
    const struct str cat = arrow->cat.bytes;
    const bool is_proton = str_is(cat, "flow") && str_starts(arrow->name.bytes, "launch");
    if (!is_proton && !str_is(cat, "ac2g") && !str_is(cat, "async_cpu_to_gpu") &&
        !str_is(cat, "async_gpu") && !(str_is(cat, "async") && str_is(arrow->name.bytes, "launch")))
        return false;
    if ((arrow->phase == 's' ? l->calls_have_ids : l->work_has_ids) || !worker_in_order(worker))
        return true;
    l->has_arrows = true;
    if (is_proton && arrow->phase == 's')
        emit_launch(l, t, worker, arrow);
    else
        arrows_add_end(&l->arrows, t->source, arrow);
    return true;
}

void links_emit(struct torch_links *l, struct source *source, struct worker *worker,
                const struct slice *slice, struct event *e)
{
    atomic_bool *have_ids = is_work(e) ? &l->work_has_ids : &l->calls_have_ids;
    /* MTIA leaves much of its work without an id, and draws no arrow for that either. */
    if (!*have_ids && !str_starts(slice->cat.bytes, "mtia")) {
        if (!worker_in_order(worker))
            return;
        *have_ids = e->corr != NONE;
        if (e->corr == NONE && (is_work(e) ? l->has_arrows : gpu_starts_work(e->name))) {
            l->has_arrows = true;
            arrows_hold(&l->arrows, slice,
                        (struct held_event){
                            .source = source, .event = *e, .extra = buf_str(&worker->extra)});
            worker->extra.n = 0;
            return;
        }
    }
    worker_emit(worker, source, e);
}
