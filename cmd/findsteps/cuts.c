#include "cuts.h"

/*
 * What share of its names a step may lack. Between the loop's iterations it is a step in any
 * case. At the ends it may be a part of one, which would shorten the mean; so it may lack only
 * about as much as the loop's iterations differ.
 */
enum { INSIDE_ONE_IN = 2, END_OF_UNEVEN_ONE_IN = 8, END_OF_EVEN_ONE_IN = 50 };

/* Walks from `from` towards `limit`, and gives the place where what it passed is most like `model`.
 */
static int64_t best_end(const struct cutter *c, int64_t from, int64_t limit, struct stretch model)
{
    const int64_t way = limit < from ? -1 : 1;
    diff_clear(c->diff);
    diff_add_all(c->diff, LEFT, c->s, NGRAM_1, model);
    int64_t best = from, least = c->diff->unmatched;
    for (int64_t at = from; at != limit && c->diff->unmatched <= least + length_of(model);) {
        diff_add(c->diff, RIGHT, name_at(c->s, way < 0 ? at - 1 : at));
        at += way;
        if (c->diff->unmatched < least) {
            best = at;
            least = c->diff->unmatched;
        }
    }
    return best;
}

/*
 * The cut that makes what is before it most like the model's tail, and what is after it most like
 * its head; of equals, that at the longest pause. One diff counts both, with the bits of the
 * head's names flipped. All pieces start in the head, and move to the tail one by one.
 */
static int64_t best_cut(const struct cutter *c, struct stretch iteration)
{
    diff_clear(c->diff);
    diff_add_all(c->diff, LEFT, c->s, NGRAM_1, c->model.tail);
    for (int64_t at = c->model.head.from; at < c->model.head.to; at++)
        diff_add(c->diff, LEFT, ~name_at(c->s, at));
    for (int64_t at = iteration.from; at < iteration.to; at++)
        diff_add(c->diff, RIGHT, ~name_at(c->s, at));

    int64_t best = iteration.to, least = INT64_MAX, longest = 0;
    for (int64_t at = iteration.from + 1; at <= iteration.to; at++) {
        const struct piece last = piece_at(c->s, at - 1), next = piece_at(c->s, at);
        diff_add(c->diff, LEFT, ~last.ngrams[NGRAM_1]);
        diff_add(c->diff, RIGHT, last.ngrams[NGRAM_1]);
        const int64_t misfit = c->diff->unmatched;
        if (next.launch != last.launch &&
            (misfit < least || (misfit == least && next.pause >= longest))) {
            best = at;
            least = misfit;
            longest = next.pause;
        }
    }
    return best;
}

static struct stretch whole_model(const struct cutter *c)
{
    return (struct stretch){c->model.tail.from, c->model.head.to};
}

struct cutter cutter_new(struct sequence *s, struct multiset_diff *d, const struct loop *loop)
{
    struct cutter c = {s, d, loop, cut_offset_find(s, d, loop), 0, 0};
    c.place = anchor_first(&loop->anchor, s, 0, s->pieces.end);
    c.start = best_end(&c, c.place, 0, c.model.head);
    return c;
}

/* The stretch around the current place. Moves on to the next. */
static struct stretch take_stretch(struct cutter *c)
{
    const struct stretch iteration = anchor_iteration(&c->loop->anchor, c->s, c->place);
    struct stretch step = {.from = c->start};
    if (iteration.from >= c->loop->first.from && iteration.to <= c->loop->last.to &&
        length_of(iteration) <= 2 * length_of(whole_model(c))) {
        step.to = c->start = best_cut(c, iteration);
    } else if (iteration.from < c->loop->first.from) {
        /* Before the loop the anchor may come by chance, so the later step has the first claim. */
        c->start = best_end(c, iteration.to, iteration.from + 1, c->model.head);
        step.to = best_end(c, iteration.from, c->start, c->model.tail);
    } else {
        /* After it and around an interruption, there is work that belongs to neither step. */
        step.to = best_end(c, iteration.from, iteration.to, c->model.tail);
        c->start = best_end(c, iteration.to, step.to, c->model.head);
    }
    c->place = iteration.to;
    return step;
}

bool cutter_next(struct cutter *c, struct stretch *step)
{
    const int64_t period = length_of(whole_model(c));
    while (c->place < c->s->pieces.end) {
        const bool is_inside = c->place > c->loop->first.from && c->place < c->loop->last.to;
        const int64_t may_lack = is_inside              ? period / INSIDE_ONE_IN
                                 : c->loop->differences ? (period - 1) / END_OF_UNEVEN_ONE_IN + 1
                                                        : period / END_OF_EVEN_ONE_IN;
        *step = take_stretch(c);
        if (length_of(*step) &&
            period - diff_common_names(c->diff, c->s, whole_model(c), *step) <= may_lack)
            return true;
    }
    return false;
}
