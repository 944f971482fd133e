#include "spill/patches.h"

#define NO_PATCH UINT64_MAX

struct patch_list {
    uint64_t last;
    uint64_t texts_from; /* no patch of this line or a later one lies before */
};

/* Precedes each text. It starts at a multiple of its size, and so never lies across two pages. */
struct link {
    uint64_t previous, length;
};

int64_t patches_new_line(struct patches *p)
{
    const struct patch_list empty = {NO_PATCH, p->texts.size};
    return ARRAY_PUSH(&p->lists, empty);
}

void patches_add(struct patches *p, int64_t line_id, struct str members)
{
    if (!members.n)
        return;
    p->texts.size += -p->texts.size % sizeof(struct link);
    struct patch_list *own = ARRAY_EDIT(struct patch_list, &p->lists, line_id);
    const struct link link = {own->last, members.n};
    own->last = p->texts.size;
    memcpy(paged_end(&p->texts), &link, sizeof link);
    p->texts.size += sizeof link;
    paged_add(&p->texts, members);
}

struct str patches_of(struct patches *p, int64_t line_id)
{
    struct link link;
    for (uint64_t at = ARRAY_GET(struct patch_list, &p->lists, line_id)->last; at != NO_PATCH;
         at = link.previous) {
        memcpy(&link, paged_at(&p->texts, at, false), sizeof link);
        vec_push(&p->chain, link.length);
        vec_push(&p->chain, at + sizeof link);
    }
    for (p->gathered.n = 0; p->chain.n; p->chain.n -= 2)
        paged_copy(&p->texts, p->chain.at[p->chain.n - 1], (size_t)p->chain.at[p->chain.n - 2],
                   &p->gathered);
    return buf_str(&p->gathered);
}

void patches_forget_oldest(struct patches *p)
{
    paged_drop_before(&p->texts,
                      ARRAY_GET(struct patch_list, &p->lists, p->lists.first)->texts_from);
    ARRAY_SHIFT(struct patch_list, &p->lists);
}

void patches_free(struct patches *p)
{
    array_free(&p->lists);
    paged_free(&p->texts);
    free(p->chain.at);
    buf_free(&p->gathered);
}
