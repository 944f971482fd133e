#include "shape_cache.h"

enum {
    SLOTS = 1 << 15,
    LONGEST_TEXT = 8 << 10,
    LONGEST_CHAIN = 8,
    PREFETCHED = 1024,
    CACHE_LINE = 64,
    DIGITS_IN_DOUBLE = 15,
    WORTH_IT_FROM = 128
};

typedef uint8_t bytes __attribute__((vector_size(SIMD_WIDTH)));
typedef uint64_t words __attribute__((vector_size(SIMD_WIDTH)));

/* SIMD_WIDTH bytes of an event, and their place in its compact text. The next may overwrite some.
 */
struct move {
    uint16_t from, to;
};

/* In the arena it is followed by its pattern, its moves and its nodes. */
struct shape {
    struct shape *chained;   /* the next with this slot */
    struct shape *successor; /* what followed it last time; programs repeat themselves */
    struct json *nodes;      /* their texts lie in the cache's `compact` */
    struct move *moves;
    uint32_t length, move_count, hash;
    bool has_long_number;
    char pattern[]; /* the text, with the lowest that may stand there for each digit: 0 or 1 */
};

/* With a 0 for each. */
static inline bytes without_digits(const char *p)
{
    bytes b;
    memcpy(&b, p, sizeof b);
    const bytes digit = b - '0';
    return b - (digit & (bytes)(digit < 10));
}

static uint32_t hash_of(struct str text)
{
    words sum = {0}, weighted = {0};
    for (size_t at = 0; at < text.n; at += SIMD_WIDTH) {
        sum += (words)without_digits(text.p + simd_start(at, text.n));
        weighted += sum;
    }
    const words both[] = {sum, weighted};
    return (uint32_t)str_hash(BYTES(both), text.n);
}

static inline simd misfits(const char *pattern, const char *text, size_t at)
{
    const bytes lowest = (bytes)simd_at(pattern + at), seen = (bytes)simd_at(text + at);
    const bytes leeway = ('9' - lowest) & (bytes)((lowest | 1) == '1');
    return (simd)((bytes)(seen - lowest) > leeway);
}

static inline bool fits(const struct shape *shape, struct str text)
{
    if (shape->length != text.n)
        return false;
    simd wrong = misfits(shape->pattern, text.p, text.n - SIMD_WIDTH);
    for (size_t at = 0; at < text.n - SIMD_WIDTH; at += SIMD_WIDTH)
        wrong |= misfits(shape->pattern, text.p, at);
    return !simd_bits(wrong);
}

/* A leading zero is the one way in which a digit makes JSON invalid. */
static void write_pattern(char *pattern, struct str text, const struct json *root)
{
    for (size_t at = 0; at < text.n; at += SIMD_WIDTH) {
        const bytes block = without_digits(text.p + simd_start(at, text.n));
        memcpy(pattern + simd_start(at, text.n), &block, sizeof block);
    }
    for (const struct json *node = root; node < root + root->size; node++) {
        if (node->type != JSON_NUMBER)
            continue;
        const struct str digits = str_from(node->text, node->text.p[0] == '-');
        if (digits.n > 1 && is_digit(digits.p[1]))
            pattern[digits.p - text.p] = '1';
    }
}

/* Notes in `places`, wherever a token starts or ends, how many bytes of the compact text precede.
 */
static void plan_moves(struct shape *shape, struct str text, uint16_t *places)
{
    struct move *move = shape->moves;
    size_t at = 0, dropped = 0;
    while (at < text.n) {
        /* A run reaches up to the next white space that is in no string. */
        const size_t start = at;
        for (; at < text.n && (uint8_t)text.p[at] > ' '; at++) {
            places[at] = (uint16_t)(at - dropped);
            if (text.p[at] != '"')
                continue;
            at++;
            places[at] = (uint16_t)(at - dropped);
            at += str_find_either(str_from(text, at), '"', '"');
            places[at] = (uint16_t)(at - dropped);
        }
        places[at] = (uint16_t)(at - dropped);
        for (size_t from = start; from < at; from += SIMD_WIDTH)
            *move++ = (struct move){(uint16_t)from, (uint16_t)(from - dropped)};
        for (; at < text.n && (uint8_t)text.p[at] <= ' '; at++)
            dropped++;
    }
    shape->move_count = (uint32_t)(move - shape->moves);
}

/* Inside a member such as `args`. buf_json() may have to quote it. */
static bool has_long_number(const struct json *root)
{
    json_each_member (key, root)
        for (const struct json *node = key + 2; node <= key + key[1].size; node++)
            if (node->type == JSON_NUMBER && node->text.n > DIGITS_IN_DOUBLE)
                return true;
    return root->type != JSON_OBJECT;
}

static size_t aligned(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* When the arena is full, all is forgotten: the trace has moved on. */
static struct shape *make_room(struct shape_cache *c, size_t length, size_t nodes)
{
    const size_t head = aligned(sizeof(struct shape) + length);
    const size_t most = head + aligned(length * sizeof(struct move)) + nodes * sizeof(struct json);
    if (c->bytes + most > c->most_bytes) {
        memset(c->slots, 0, SLOTS * sizeof *c->slots);
        c->bytes = 0;
        c->last = NULL;
    }
    struct shape *shape = (struct shape *)(c->arena + c->bytes);
    *shape =
        (struct shape){.moves = (struct move *)((char *)shape + head), .length = (uint32_t)length};
    return shape;
}

static struct shape *remember(struct shape_cache *c, uint32_t hash, struct str text,
                              const struct json *root)
{
    struct shape *shape = make_room(c, text.n, root->size);
    uint16_t places[LONGEST_TEXT + 1];
    write_pattern(shape->pattern, text, root);
    plan_moves(shape, text, places);
    shape->nodes =
        (struct json *)((char *)shape->moves + aligned(shape->move_count * sizeof(struct move)));
    for (size_t i = 0; i < root->size; i++) {
        const uint16_t *start = places + (root[i].text.p - text.p);
        shape->nodes[i] = root[i];
        shape->nodes[i].text = str_between(c->compact + *start, c->compact + start[root[i].text.n]);
    }
    shape->has_long_number = has_long_number(root);
    shape->hash = hash;
    shape->chained = c->slots[hash % SLOTS];
    c->bytes = (size_t)((char *)(shape->nodes + root->size) - c->arena);
    return c->slots[hash % SLOTS] = shape;
}

static void write_compact(char *compact, const struct shape *shape, struct str text)
{
    /* The last moves reach past the end. */
    char padded[LONGEST_TEXT + SIMD_WIDTH];
    memcpy(padded, text.p, text.n);
    for (const struct move *m = shape->moves, *end = m + shape->move_count; m < end; m++)
        memcpy(compact + m->to, padded + m->from, SIMD_WIDTH);
}

/* NULL if the text is not valid JSON. */
static struct shape *find_or_add(struct shape_cache *c, struct str text)
{
    const uint32_t hash = hash_of(text);
    struct shape *shape = c->slots[hash % SLOTS];
    for (size_t tries = 0; shape && tries < LONGEST_CHAIN; shape = shape->chained, tries++)
        if (shape->hash == hash && fits(shape, text))
            return shape;
    const struct json *root = json_parse(&c->parser, text, true);
    return root ? remember(c, hash, text, root) : NULL;
}

const struct json *shape_parse(struct shape_cache *c, struct str text, bool plain_strings)
{
    c->is_compact = false;
    /* In an escape such as \ud800, digits decide what is valid. */
    if (!plain_strings || text.n < SIMD_WIDTH || text.n > LONGEST_TEXT || ++c->seen < WORTH_IT_FROM)
        return json_parse(&c->parser, text, plain_strings);
    if (!c->slots) {
        c->slots = xzalloc(SLOTS * sizeof *c->slots);
        c->arena = xrealloc(NULL, c->most_bytes);
        c->compact = xzalloc(LONGEST_TEXT + SIMD_WIDTH);
    }
    struct shape *shape = c->last ? c->last->successor : NULL;
    if ((!shape || !fits(shape, text)) && !(shape = find_or_add(c, text)))
        return NULL;
    if (c->last)
        c->last->successor = shape;
    c->last = shape;
    for (size_t at = 0; shape->successor && at < PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const char *)shape->successor + at);
    write_compact(c->compact, shape, text);
    c->is_compact = !shape->has_long_number;
    return shape->nodes;
}

void shape_cache_free(struct shape_cache *c)
{
    free(c->slots);
    free(c->arena);
    free(c->compact);
    json_parser_free(&c->parser);
    *c = (struct shape_cache){0};
}
