/*
 * A container is filled in batches, with others built in between, so its items are a chain:
 *
 *   objects:  [list: first batch, last batch]
 *   items:    ... | count, next batch, item, item | ... | count, END_OF_CHAIN, item | ...
 */
#include "pickle.h"

enum { END_OF_CHAIN = -1 };
/* Readers look at records and names. A vast one, shared a million times, must not cost more. */
enum { KEYS_SEARCHED = 64, LONGEST_TEXT = 4096 };

struct object {
    enum pickle_type type;
    uint32_t length; /* of a text */
    int64_t value;   /* an integer, a text's offset, or a container's first batch */
    int64_t last_batch;
};

int64_t pickle_new(struct pickle *p, enum pickle_type type, int64_t integer)
{
    const struct object object = {type, 0, type == PICKLE_INTEGER ? integer : END_OF_CHAIN,
                                  END_OF_CHAIN};
    return ARRAY_PUSH(&p->objects, object);
}

int64_t pickle_new_text(struct pickle *p, struct str text)
{
    const struct object object = {PICKLE_TEXT, (uint32_t)text.n, (int64_t)p->texts.size,
                                  END_OF_CHAIN};
    paged_add(&p->texts, text);
    return ARRAY_PUSH(&p->objects, object);
}

static struct object object_at(struct pickle *p, int64_t number)
{
    return *ARRAY_GET(struct object, &p->objects, number);
}

static bool is_container(struct object object)
{
    return object.type == PICKLE_LIST || object.type == PICKLE_DICTIONARY;
}

bool pickle_add(struct pickle *p, int64_t container, const int64_t *items, int64_t count)
{
    if (!is_container(object_at(p, container)))
        return false;
    const int64_t batch = ARRAY_PUSH(&p->items, count), end = END_OF_CHAIN;
    ARRAY_PUSH(&p->items, end);
    for (int64_t i = 0; i < count; i++)
        ARRAY_PUSH(&p->items, items[i]);
    struct object *object = ARRAY_EDIT(struct object, &p->objects, container);
    if (object->last_batch == END_OF_CHAIN)
        object->value = batch;
    else
        *ARRAY_EDIT(int64_t, &p->items, object->last_batch + 1) = batch;
    object->last_batch = batch;
    return true;
}

void pickle_free(struct pickle *p)
{
    array_free(&p->objects);
    array_free(&p->items);
    paged_free(&p->texts);
    buf_free(&p->key);
}

enum pickle_type pickle_type(struct pickle *p, int64_t object)
{
    return object_at(p, object).type;
}

int64_t pickle_integer(struct pickle *p, int64_t object)
{
    const struct object found = object_at(p, object);
    return found.type == PICKLE_INTEGER ? found.value : NONE;
}

struct str pickle_text(struct pickle *p, int64_t object, struct buf *into)
{
    const struct object found = object_at(p, object);
    buf_clear(into);
    if (found.type == PICKLE_TEXT)
        paged_copy(&p->texts, (uint64_t)found.value, (size_t)min64(found.length, LONGEST_TEXT),
                   into);
    return buf_str(into);
}

struct pickle_walk pickle_walk(struct pickle *p, int64_t object)
{
    const struct object found = object_at(p, object);
    return (struct pickle_walk){.next_batch = is_container(found) ? found.value : END_OF_CHAIN};
}

bool pickle_next(struct pickle *p, struct pickle_walk *walk, int64_t *item)
{
    while (!walk->left) {
        const int64_t batch = walk->next_batch;
        if (batch == END_OF_CHAIN)
            return false;
        walk->left = *ARRAY_GET(int64_t, &p->items, batch);
        walk->next_batch = *ARRAY_GET(int64_t, &p->items, batch + 1);
        walk->next = batch + 2;
    }
    walk->left--;
    *item = *ARRAY_GET(int64_t, &p->items, walk->next++);
    return true;
}

int64_t pickle_get(struct pickle *p, int64_t dictionary, const char *key)
{
    const size_t length = strlen(key);
    if (pickle_type(p, dictionary) != PICKLE_DICTIONARY)
        return PICKLE_NONE;
    struct pickle_walk walk = pickle_walk(p, dictionary);
    for (int64_t i = 0, own, value;
         i < KEYS_SEARCHED && pickle_next(p, &walk, &own) && pickle_next(p, &walk, &value); i++)
        if (object_at(p, own).length == length && str_is(pickle_text(p, own, &p->key), key))
            return value;
    return PICKLE_NONE;
}
