#include "labels.h"

#include "analysis/stem.h"

int64_t label_of(struct labels *l, struct str name, bool is_symbol)
{
    if (l->by_stems) {
        buf_name_stem(buf_clear(&l->text), name);
        name = buf_str(&l->text);
    }
    bool is_new;
    const int64_t label = dictionary_intern(&l->texts, name, &is_new);
    if (is_new)
        ARRAY_PUSH(&l->are_symbols, is_symbol);
    return label;
}

struct str label_name(struct labels *l, int64_t label)
{
    return dictionary_text(&l->texts, label, &l->text);
}

bool label_is_symbol(struct labels *l, int64_t label)
{
    return *ARRAY_GET(bool, &l->are_symbols, label);
}

void labels_free(struct labels *l)
{
    dictionary_free(&l->texts);
    array_free(&l->are_symbols);
    buf_free(&l->text);
}
