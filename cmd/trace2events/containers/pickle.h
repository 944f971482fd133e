/* The plain data of a Python pickle: numbers, text, lists and dictionaries. It can move to disk. */
#ifndef TRACE2EVENTS_PICKLE_H
#define TRACE2EVENTS_PICKLE_H

#include "reader.h"
#include "spill/paged.h"

/* An object is known by its number. This one is Python's None, and stands for any that is absent.
 */
enum { PICKLE_NONE = 0 };

/* A tuple is a list too. PICKLE_OTHER is what no reader has a use for yet, such as a float. */
enum pickle_type { PICKLE_OTHER, PICKLE_INTEGER, PICKLE_TEXT, PICKLE_LIST, PICKLE_DICTIONARY };

struct pickle {
    int64_t root;
    struct array objects, items;
    struct paged texts;
    struct buf key;
};

/* Where a walk through a list has come to. A dictionary gives a key and a value in turn. */
struct pickle_walk {
    int64_t next, left, next_batch;
};

/* Each gives the new object's number. A list or a dictionary starts empty. */
int64_t pickle_new(struct pickle *p, enum pickle_type type, int64_t integer);
int64_t pickle_new_text(struct pickle *p, struct str text);
/* Appends to a list, or keys and values in turn to a dictionary. False for any other object. */
bool pickle_add(struct pickle *p, int64_t container, const int64_t *items, int64_t count);
void pickle_free(struct pickle *p);

/* Each of these takes an object of any type, and finds nothing in one of the wrong type. */

enum pickle_type pickle_type(struct pickle *p, int64_t object);
/* NONE if it is no integer, or needs over 64 bits. */
int64_t pickle_integer(struct pickle *p, int64_t object);
/* Puts its first 4 KiB in `into`, and returns them. */
struct str pickle_text(struct pickle *p, int64_t object, struct buf *into);
struct pickle_walk pickle_walk(struct pickle *p, int64_t object);
bool pickle_next(struct pickle *p, struct pickle_walk *walk, int64_t *item);
/* The value of a key in a dictionary. */
int64_t pickle_get(struct pickle *p, int64_t dictionary, const char *key);

#endif
