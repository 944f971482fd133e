#include "torch_comm.h"

#include "analysis/nesting.h"

struct by_corr {
    int64_t corr;
};

/* What the operators around one launch say together. Its text is the `comm_group`. */
struct answer {
    struct collective collective;
    int64_t operator_ts; /* of the innermost */
};

bool comm_awaits_operator(const struct event *work, const struct slice *slice)
{
    if (work->corr == NONE)
        return false;
    /* A copy within one device only packs a collective's tensors. */
    if (work->kind == KIND_COPY)
        return str_starts(work->name.bytes, "Memcpy PtoP");
    if (work->class != CLASS_COMM)
        return false;
    if (!json_get(slice->args, "Collective name"))
        return true;
    const struct collective c = collective_of_params(slice->args);
    return has_partner(c.operation) && c.partner == NONE;
}

void comm_hold(struct device_comm *d, struct source *source, const struct event *work,
               struct str extra)
{
    dictionary_intern(&d->corrs, BYTES(work->corr), NULL);
    held_add(&d->work, &(struct held_event){KEY(work->corr, 0, 0), source, *work, extra});
}

void comm_take_operator(struct device_comm *d, const struct slice *op, const struct collective *c,
                        struct buf *scratch)
{
    if (!d->scopes)
        d->scopes = sorter_new();
    nesting_add_scope(d->scopes, (struct interval){op->ts, op->dur, 0, op->pid, op->tid}, BYTES(*c),
                      group_of_params(op->args, scratch).bytes);
}

/* The innermost operator is nearest to what runs: an outer one may be carried out in parts. */
static void answer_launch(void *answers, struct nested *launch, struct nested *const *enclosing,
                          size_t count)
{
    if (!count)
        return;
    const struct nested *innermost = enclosing[count - 1];
    struct answer answer = {*(const struct collective *)innermost->data, innermost->at.ts};
    struct str group = NO_STR;
    while (count--) {
        const struct collective *outer = enclosing[count]->data;
        if (outer->operation != answer.collective.operation)
            continue;
        collective_complete(&answer.collective, outer);
        group = group.n ? group : enclosing[count]->text;
    }
    sorter_add(answers, KEY(*(const int64_t *)launch->data, 0, 0), BYTES(answer), group);
}

static void ask_operators(struct device_comm *d, struct host_log *log, struct sorter *answers)
{
    struct logged call;
    for (uint64_t at = 0; log_next(log, &at, &call);)
        if (call.corr != NONE && dictionary_find(&d->corrs, BYTES(call.corr)) != NONE)
            nesting_add_query(d->scopes, (struct interval){call.ts, 0, 0, call.pid, call.tid},
                              BYTES(call.corr), NO_STR);
    nesting_sweep(d->scopes, (struct nesting_visitor){.query = answer_launch, .context = answers});
}

static bool lacks(const struct held_event *work, const char *field)
{
    return !member_find(work->extra, field).p;
}

/* `has_message` is false for the second and later kernels of one operator. */
static void put_answer(struct buf *extra, struct held_event *work, const struct item *answer,
                       bool has_message)
{
    struct collective c = ((const struct answer *)answer->data)->collective;
    const struct str group = answer->text.n ? answer->text : member_find(work->extra, F_COMM_GROUP);
    c.partner = or_else(c.partner, rank_in_group(group, c.partner_index));
    work->event.class = CLASS_COMM;
    if (lacks(work, F_COLLECTIVE) && !names_operation(work->event.name.bytes, c.operation))
        put_word(extra, F_COLLECTIVE, operation_name(c.operation));
    if (work->event.kind == KIND_COPY) {
        /* A copy waits for no other rank, so it has no counterpart there. */
        put_word(extra, F_MATCH, "");
        return;
    }
    if (lacks(work, F_BYTES) && has_message)
        put_int(extra, F_BYTES, collective_bytes(&c));
    if (lacks(work, F_COMM_SIZE))
        put_int(extra, F_COMM_SIZE, c.members);
    if (lacks(work, F_COMM_GROUP) && answer->text.n)
        put_escaped(extra, F_COMM_GROUP, as_escaped(answer->text));
    put_partner(extra, &c);
}

/* Skips the answers for earlier ids. NULL if there is none for this one. */
static const struct item *answer_for(struct sorter *answers, int64_t corr)
{
    const struct item *item;
    while ((item = sorter_peek(answers)) && KEY_AS(struct by_corr, item->key).corr < corr)
        sorter_next(answers);
    return item && KEY_AS(struct by_corr, item->key).corr == corr ? item : NULL;
}

void comm_finish(struct device_comm *d, struct host_log *log)
{
    struct sorter *answers = sorter_new();
    struct buf extra = {0};
    int64_t latest_operator = NONE;
    if (d->scopes && dictionary_count(&d->corrs))
        ask_operators(d, log, answers);
    sorter_free(d->scopes);
    dictionary_free(&d->corrs);
    for (struct held_event work; held_next(&d->work, &work);) {
        const struct item *answer = answer_for(answers, work.event.corr);
        buf_clear(&extra);
        if (answer) {
            const int64_t operator_ts = ((const struct answer *)answer->data)->operator_ts;
            put_answer(&extra, &work, answer, operator_ts != latest_operator);
            latest_operator = operator_ts;
        }
        buf_add(&extra, work.extra);
        source_emit(work.source, work.event, buf_str(&extra));
    }
    buf_free(&extra);
    sorter_free(answers);
}
