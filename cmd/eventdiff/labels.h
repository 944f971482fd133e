/* Numbers the names of rows, alike for both runs. There may be more than memory holds. */
#ifndef EVENTDIFF_LABELS_H
#define EVENTDIFF_LABELS_H

#include "spill/dictionary.h"

/* Zero is ready for use. */
struct labels {
    struct dictionary texts;
    struct array are_symbols; /* of bool, as each name first came */
    struct buf text;
    bool by_stems;
};

/* `name` is raw. A symbol is C++, of which people are shown less. */
int64_t label_of(struct labels *l, struct str name, bool is_symbol);
/* Valid until the next call. */
struct str label_name(struct labels *l, int64_t label);
bool label_is_symbol(struct labels *l, int64_t label);
void labels_free(struct labels *l);

#endif
