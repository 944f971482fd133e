/*
 * For --fold: walks all devices' programs in step. Where their next names differ, it looks ahead
 * and lets go first the name that the others are least about to reach, so that a missing or extra
 * piece does not disturb its neighbours.
 */
#include "match.h"
#include "spill/spool.h"

enum {
    LOOKAHEAD = 256,
    PIECES_IN_MEMORY = 1 << 18,
    COMPARED = 16,
    SIGHTINGS_TRIED = 4,
    BUCKETS_TRIED = 8,
    MOST_BUCKETS = 1 << 17
};

/* One device's work, in order. */
struct program {
    uint64_t next, end;   /* piece numbers in the spool */
    struct piece *window; /* the pieces from `window_start` */
    uint64_t window_start, window_end;
    struct program *next_in_bucket;
};

/* The programs that have come to one name, or to any with the same low bits. */
struct bucket {
    struct program *first;
    uint32_t present, expected; /* the second: the programs that have such a name anywhere */
    uint32_t last_counted, index;
};

struct walk {
    struct spool pieces;
    VEC(struct program) programs;
    size_t lookahead;
    struct bucket *buckets;
    size_t bucket_count; /* a power of two */
    VEC(struct bucket *) open, complete;
    VEC(struct piece) group;
};

static void refill(struct walk *w, struct program *program)
{
    if (program->window_end == program->end || program->next + w->lookahead <= program->window_end)
        return;
    const uint64_t left = program->end - program->next,
                   count = left < 2 * w->lookahead ? left : 2 * w->lookahead;
    if (!program->window)
        program->window = xzalloc((size_t)count * sizeof *program->window);
    spool_read(&w->pieces, program->next * sizeof *program->window, program->window,
               (size_t)count * sizeof *program->window);
    program->window_start = program->next;
    program->window_end = program->next + count;
}

/* The piece `distance` ahead, or NULL beyond what is in sight. */
static const struct piece *ahead(const struct program *program, size_t distance)
{
    const uint64_t at = program->next + distance;
    return at < program->window_end ? &program->window[at - program->window_start] : NULL;
}

/* How well `other` would agree with `own` after skipping to own's next name, less the skip. */
static int64_t agreement_after_skip(const struct walk *w, const struct program *own,
                                    const struct program *other)
{
    int64_t best = -(int64_t)w->lookahead;
    for (size_t skip = 1, sightings = 0;
         skip < w->lookahead && ahead(other, skip) && sightings < SIGHTINGS_TRIED; skip++) {
        if (ahead(other, skip)->name != ahead(own, 0)->name)
            continue;
        int64_t agreeing = 0;
        for (size_t i = 0; i < COMPARED && ahead(own, i) && ahead(other, skip + i); i++)
            agreeing += ahead(own, i)->name == ahead(other, skip + i)->name;
        best = max64(best, 2 * agreeing - (int64_t)skip);
        sightings++;
    }
    return best;
}

/* What a bucket would gain by waiting for the others. */
static double worth_of_waiting(const struct walk *w, const struct bucket *own, size_t tried)
{
    int64_t sum = 0, others = 0;
    for (size_t i = 0; i < tried; i++) {
        const struct bucket *other = w->open.at[i];
        if (other != own) {
            sum += agreement_after_skip(w, own->first, other->first) * other->present;
            others += other->present;
        }
    }
    return others ? (double)sum / (double)others : 0;
}

static uint64_t pieces_left(const struct bucket *bucket)
{
    return bucket->first->end - bucket->first->next;
}

/* The bucket that goes now. Between equals, the one with more to come. */
static struct bucket *next_to_go(struct walk *w)
{
    if (w->complete.n)
        return w->complete.at[--w->complete.n];
    const size_t tried = w->open.n < BUCKETS_TRIED ? w->open.n : BUCKETS_TRIED;
    struct bucket *best = w->open.at[0];
    double least = worth_of_waiting(w, best, tried);
    for (size_t i = 1; i < tried; i++) {
        struct bucket *bucket = w->open.at[i];
        const double worth = worth_of_waiting(w, bucket, tried);
        if (worth < least || (worth == least && pieces_left(bucket) > pieces_left(best))) {
            best = bucket;
            least = worth;
        }
    }
    return best;
}

static struct bucket *bucket_of(const struct walk *w, const struct piece *piece)
{
    return &w->buckets[piece->name & (w->bucket_count - 1)];
}

static void join_bucket(struct walk *w, struct program *program)
{
    refill(w, program);
    if (!ahead(program, 0))
        return;
    struct bucket *bucket = bucket_of(w, ahead(program, 0));
    if (!bucket->present++) {
        bucket->index = (uint32_t)w->open.n;
        vec_push(&w->open, bucket);
    }
    program->next_in_bucket = bucket->first;
    bucket->first = program;
    if (bucket->present == bucket->expected)
        vec_push(&w->complete, bucket);
}

static void emit_group(struct walk *w, struct bucket *bucket, struct sink sink)
{
    struct program *program = bucket->first;
    const uint64_t name = ahead(program, 0)->name;
    struct bucket *moved = w->open.at[--w->open.n];
    w->open.at[moved->index = bucket->index] = moved;
    bucket->first = NULL;
    bucket->present = 0;
    w->group.n = 0;
    for (struct program *next; program; program = next) {
        next = program->next_in_bucket;
        if (ahead(program, 0)->name == name) {
            vec_push(&w->group, *ahead(program, 0));
            program->next++;
        }
        join_bucket(w, program);
    }
    sink.take(sink.context, (struct group){w->group.at, w->group.n, .expected = NONE});
}

static void count_expected(struct walk *w)
{
    for (w->bucket_count = 64; w->bucket_count < MOST_BUCKETS &&
                               w->bucket_count < 4 * w->pieces.size / sizeof(struct piece);)
        w->bucket_count *= 2;
    w->buckets = xzalloc(w->bucket_count * sizeof *w->buckets);
    for (uint32_t i = 0; i < w->programs.n; i++) {
        for (uint64_t at = w->programs.at[i].next; at < w->programs.at[i].end; at++) {
            struct piece piece;
            memcpy(&piece, spool_peek(&w->pieces, at * sizeof piece, sizeof piece).p, sizeof piece);
            struct bucket *bucket = bucket_of(w, &piece);
            bucket->expected += !bucket->expected || bucket->last_counted != i;
            bucket->last_counted = i;
        }
    }
}

static void walk_in_step(struct walk *w, struct sink sink)
{
    w->lookahead =
        (size_t)min64(LOOKAHEAD, max64(4, PIECES_IN_MEMORY / 2 / (int64_t)w->programs.n));
    count_expected(w);
    vec_each (struct program, program, &w->programs)
        join_bucket(w, program);
    while (w->open.n)
        emit_group(w, next_to_go(w), sink);
    vec_each (struct program, program, &w->programs)
        free(program->window);
    free(w->buckets);
    spool_free(&w->pieces);
}

void match_by_order(struct sorter *pieces, struct sink sink)
{
    struct walk w = {0};
    uint32_t member = 0;
    for (const struct item *item; (item = sorter_next(pieces));) {
        const struct piece *piece = item->data;
        const uint64_t number = w.pieces.size / sizeof *piece;
        if (piece->member != member || !w.programs.n)
            vec_push(&w.programs, (struct program){.next = number});
        member = piece->member;
        w.programs.at[w.programs.n - 1].end = number + 1;
        spool_add(&w.pieces, BYTES(*piece));
    }
    if (w.programs.n)
        walk_in_step(&w, sink);
    free(w.programs.at);
    free(w.open.at);
    free(w.complete.at);
    free(w.group.at);
}
