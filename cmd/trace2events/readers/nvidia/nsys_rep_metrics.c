#include "nsys_rep_metrics.h"

#include "nsys_gpus.h"
#include "nsys_rep_facts.h"

enum { CATALOG_SOURCE = 13, CATALOG_TYPE };
enum { SOURCE_ID = 1, SOURCE_NAME = 3 };
enum { TYPE_ID = 1, TYPE_MEMBER = 3 };
enum { MEMBER_NAME = 1, MEMBER_OFFSET, MEMBER_SIZE, MEMBER_FORM };
enum form { SIGNED, UNSIGNED, FLOAT, DOUBLE };
enum { EVENT_TYPE = 1, EVENT_TIME, EVENT_BYTES };

/* The bits of a type's id above these are its source's id. */
enum { TYPE_BITS = 32 };

struct metric {
    char *name;
    uint64_t offset, size;
    int64_t form;
};

struct sample_type {
    VEC(struct metric) metrics;
};

struct sample {
    int64_t type, ts;
};

static int64_t find_source(struct nsys_report *r)
{
    struct message catalog = r->catalog;
    struct numbered f;
    for (struct field part; protobuf_next(&r->pb, &catalog, &part);) {
        if (part.number != CATALOG_SOURCE)
            continue;
        read_numbered(r, part.body, &f);
        if (str_is(id_table_get(&r->strings, f.number[SOURCE_NAME]), "GpuMetrics"))
            return f.number[SOURCE_ID];
    }
    return NONE;
}

static void read_type(struct nsys_report *r, struct message members, struct sample_type *type)
{
    struct numbered f;
    for (struct field member; protobuf_next(&r->pb, &members, &member);) {
        if (member.number != TYPE_MEMBER)
            continue;
        read_numbered(r, member.body, &f);
        const struct str name = id_table_get(&r->strings, f.number[MEMBER_NAME]);
        vec_push(&type->metrics,
                 (struct metric){str_copy(name), (uint64_t)or_else(f.number[MEMBER_OFFSET], 0),
                                 (uint64_t)f.number[MEMBER_SIZE], f.number[MEMBER_FORM]});
    }
}

struct nsys_rep_metrics nsys_rep_metrics_open(struct nsys_report *r)
{
    struct nsys_rep_metrics m = {MAP_OF(struct sample_type), sorter_new()};
    const int64_t source = find_source(r);
    struct message catalog = r->catalog;
    struct numbered f;
    for (struct field part; source != NONE && protobuf_next(&r->pb, &catalog, &part);) {
        if (part.number != CATALOG_TYPE)
            continue;
        read_numbered(r, part.body, &f);
        if (f.number[TYPE_ID] >> TYPE_BITS == source >> TYPE_BITS)
            read_type(r, part.body, map_intern(&m.types, IDS(f.number[TYPE_ID]), NULL));
    }
    return m;
}

void nsys_rep_take_generic_event(struct nsys_rep_metrics *m, struct nsys_report *r,
                                 struct message event)
{
    struct numbered f;
    read_numbered(r, event, &f);
    const struct sample sample = {f.number[EVENT_TYPE], f.number[EVENT_TIME]};
    if (!r->pb.stopped && map_find(&m->types, IDS(sample.type)))
        sorter_add(m->samples, KEY(0, 0, 0), BYTES(sample), message_text(f.body[EVENT_BYTES]));
}

/* NAN, which is a hole in the samples, for a member that does not lie in the struct. */
static double value_of(const struct metric *metric, struct str bytes)
{
    union {
        uint64_t bits;
        double as_double;
    } wide = {0};
    if (!metric->size || metric->size > sizeof wide || metric->offset > bytes.n ||
        metric->size > bytes.n - metric->offset)
        return NAN;
    memcpy(&wide.bits, bytes.p + metric->offset, (size_t)metric->size);
    wide.bits = little_endian(wide.bits);
    const union {
        uint32_t bits;
        float as_float;
    } narrow = {(uint32_t)wide.bits};
    const uint64_t sign = UINT64_C(1) << (8 * metric->size - 1);
    return metric->form == DOUBLE     ? wide.as_double
           : metric->form == FLOAT    ? (double)narrow.as_float
           : metric->form == UNSIGNED ? (double)wide.bits
                                      : (double)(int64_t)((wide.bits ^ sign) - sign);
}

void nsys_rep_metrics_close(struct nsys_rep_metrics *m, struct nsys_session *s)
{
    for (const struct item *item; (item = sorter_next(m->samples));) {
        const struct sample *sample = item->data;
        const struct sample_type *type = map_find(&m->types, IDS(sample->type));
        vec_each (const struct metric, metric, &type->metrics)
            nsys_take_metric(s, sample->type, sample->ts, str_of(metric->name),
                             value_of(metric, item->text));
    }
    sorter_free(m->samples);
    map_each (struct sample_type, type, &m->types) {
        vec_each (struct metric, metric, &type->metrics)
            free(metric->name);
        free(type->metrics.at);
    }
    map_free(&m->types);
}
