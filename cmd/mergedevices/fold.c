#include "fold.h"

#include "base/diag.h"

struct spread {
    const struct piece *slowest;
    int64_t min, mean, timed;
};

/* A piece with no duration was not measured, and must not win as the shortest. */
static struct spread spread_of(struct group group)
{
    struct spread s = {group.at, INT64_MAX, NONE, 0};
    double sum = 0;
    vec_each (const struct piece, piece, &group) {
        if (!piece->has_dur)
            continue;
        if (!s.timed++ || piece->dur > s.slowest->dur)
            s.slowest = piece;
        s.min = min64(s.min, piece->dur);
        sum += (double)piece->dur;
    }
    s.mean = rounded(ratio(sum, (double)s.timed));
    return s;
}

struct fold fold_new(struct timeline *timeline, enum collective_time collective)
{
    return (struct fold){.timeline = timeline,
                         .collective = collective,
                         .usage = usage_new(),
                         .memberships = MAP_OF(char),
                         .process_groups = MAP_OF(int64_t)};
}

void fold_add(struct fold *f, const struct event *e, struct piece *piece)
{
    bool is_new;
    usage_add(&f->usage, e, piece->line_id);
    piece->member = (uint32_t)map_index(map_find(&f->usage.devices, IDS(e->src, piece->device)));
    if (!piece->process_group)
        return;
    map_intern(&f->memberships, IDS((int64_t)piece->process_group, piece->member), &is_new);
    *(int64_t *)map_intern(&f->process_groups, BYTES(piece->process_group), NULL) += is_new;
}

/* The devices that could have had the work: those of its process group, else all. */
static int64_t peers_of(const struct fold *f, struct group group)
{
    const int64_t *peers = map_find(&f->process_groups, BYTES(group.at->process_group));
    if (group.at->is_alone)
        return 1;
    if (group.n > 1 && group.at->is_comm && group_operation(group) == OPERATION_POINT_TO_POINT &&
        group.at->direction)
        return (int64_t)group.n;
    return peers ? max64(*peers, (int64_t)group.n) : (int64_t)f->usage.devices.values.n;
}

void fold_group(struct fold *f, struct group group)
{
    struct buf *const patch = buf_clear(&f->patch);
    const struct spread s = spread_of(group);
    const struct piece *kept = s.slowest;
    if (group.at->is_comm && s.timed) {
        for (kept = group.at; !kept->has_dur;)
            kept++;
        put_int(patch, "dur",
                f->collective == COLLECTIVE_MEAN  ? s.mean
                : f->collective == COLLECTIVE_MIN ? s.min
                                                  : s.slowest->dur);
    }
    const size_t mark = put_object(patch, F_MERGED);
    put_int(patch, F_DEVICES, (int64_t)group.n);
    put_int(patch, F_OF, peers_of(f, group));
    if (s.timed) {
        put_int(patch, F_MIN, s.min);
        put_int(patch, F_MEAN, s.mean);
        put_int(patch, F_MAX, s.slowest->dur);
        put_int(patch, F_SLOWEST, s.slowest->device);
        put_int(patch, F_SLOWEST_RANK, s.slowest->clock->rank);
    }
    put_object_end(patch, mark);
    vec_each (const struct piece, piece, &group) {
        if (piece == kept)
            patches_add(&f->timeline->patches, piece->line_id, buf_str(patch));
        else
            timeline_drop(f->timeline, piece->line_id);
    }
}

void fold_keep_usage(struct fold *f)
{
    struct buf text = {0};
    struct event record = {0};
    for (struct usage_step step; usage_next(&f->usage, &step);) {
        put_int(buf_clear(&text), F_IDLE_BEFORE, step.idle_before);
        patches_add(&f->timeline->patches, step.line_id, buf_str(&text));
    }
    map_each (const struct device_usage, device, &f->usage.devices) {
        usage_start_record(buf_clear(&text), device);
        put_flag(&text, F_FOLDED, true);
        buf_char(&text, '}');
        event_parse(&record, buf_str(&text));
        timeline_add_record(f->timeline, &record);
    }
    event_free(&record);
    buf_free(&text);
}

void fold_name_incomplete(void *fold, const struct event *e)
{
    struct fold *f = fold;
    const struct str merged = event_json(e, F_MERGED);
    const int64_t devices = parse_int(member_find(merged, F_DEVICES)),
                  of = parse_int(member_find(merged, F_OF));
    if (devices >= of)
        return;
    const uint64_t name = str_hash(e->name.bytes, 0);
    bool is_new = f->listed_count < NAMES_LISTED;
    for (size_t i = 0; is_new && i < f->listed_count; i++)
        is_new = f->listed[i] != name;
    if (is_new) {
        f->listed[f->listed_count++] = name;
        warning("'%.*s' ran on only %" PRId64 " of %" PRId64 " devices",
                SHOW(str_head(e->name.bytes, 80)), devices, of);
    } else {
        warning_counted("more work is missing on some devices; find it with: jq "
                        "'select(.merged.devices < .merged.of)'");
    }
}

void fold_free(struct fold *f)
{
    usage_free(&f->usage);
    map_free(&f->memberships);
    map_free(&f->process_groups);
    buf_free(&f->patch);
}
