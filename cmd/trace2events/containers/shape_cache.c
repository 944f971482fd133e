#include "shape_cache.h"

enum { SLOTS = 1 << 15, LONGEST_TEXT = 8 << 10, LANES = 16, WORTH_IT_FROM = 128 };

/* The compiler turns these into whatever vector instructions the machine has. */
typedef uint8_t bytes __attribute__((vector_size(LANES)));
typedef uint64_t words __attribute__((vector_size(LANES)));

/* One allocation: the nodes, the places, then the text that the nodes point into. */
struct shape {
    uint64_t hash;
    struct json *nodes;
    uint16_t *no_zero; /* the first digits of longer numbers: the one place where a digit matters */
    char *text;
    size_t length, no_zero_count, size;
};

static inline bytes without_digits(const char *p)
{
    bytes b;
    memcpy(&b, p, sizeof b);
    const bytes digit = b - '0';
    return b - (digit & (bytes)(digit < 10));
}

/* The last block overlaps the one before it, so that nothing is read past the end. */
static inline size_t block_at(size_t at, size_t length)
{
    return at + LANES <= length ? at : length - LANES;
}

static uint64_t hash_of(struct str text)
{
    words sum = {0}, weighted = {0};
    for (size_t at = 0; at < text.n; at += LANES) {
        sum += (words)without_digits(text.p + block_at(at, text.n));
        weighted += sum;
    }
    const words both[] = {sum, weighted};
    return str_hash(BYTES(both), text.n);
}

static bool fits(const struct shape *shape, struct str text)
{
    words difference = {0};
    for (size_t at = 0; at < text.n; at += LANES)
        difference |= (words)(without_digits(text.p + block_at(at, text.n)) ^
                              without_digits(shape->text + block_at(at, text.n)));
    bool has_leading_zero = false;
    for (size_t i = 0; i < shape->no_zero_count; i++)
        has_leading_zero |= text.p[shape->no_zero[i]] == '0';
    return !(difference[0] | difference[1]) && !has_leading_zero;
}

static void remember(struct shape_cache *c, struct shape *shape, uint64_t hash, struct str text,
                     const struct json *root)
{
    const size_t count = root->size,
                 size = count * (sizeof *shape->nodes + sizeof *shape->no_zero) + text.n;
    if (c->bytes - shape->size + size > c->most_bytes)
        return;
    c->bytes += size - shape->size;
    struct json *nodes = xrealloc(shape->nodes, size);
    uint16_t *no_zero = (uint16_t *)(nodes + count);
    *shape = (struct shape){hash,   nodes, no_zero, memcpy(no_zero + count, text.p, text.n),
                            text.n, 0,     size};
    for (size_t i = 0; i < count; i++) {
        const struct str digits =
            str_from(root[i].text, root[i].type == JSON_NUMBER && root[i].text.p[0] == '-');
        nodes[i] = root[i];
        nodes[i].text.p = shape->text + (root[i].text.p - text.p);
        if (root[i].type == JSON_NUMBER && digits.n > 1 && is_digit(digits.p[1]))
            no_zero[shape->no_zero_count++] = (uint16_t)(digits.p - text.p);
    }
}

const struct json *shape_parse(struct shape_cache *c, struct str text, bool plain_strings)
{
    /* In an escape such as \ud800, digits decide what is valid. */
    if (!plain_strings || text.n < LANES || text.n > LONGEST_TEXT || ++c->seen < WORTH_IT_FROM)
        return json_parse(&c->parser, text, plain_strings);
    if (!c->shapes)
        c->shapes = xzalloc(SLOTS * sizeof *c->shapes);
    const uint64_t hash = hash_of(text);
    struct shape *shape = &c->shapes[hash % SLOTS], *other = &c->shapes[hash % SLOTS ^ 1];
    if (shape->hash != hash && (other->hash == hash || (shape->size && !other->size)))
        shape = other;
    if (shape->hash == hash && shape->length == text.n && fits(shape, text)) {
        memcpy(shape->text, text.p, text.n);
        return shape->nodes;
    }
    const struct json *root = json_parse(&c->parser, text, true);
    if (root)
        remember(c, shape, hash, text, root);
    return root;
}

void shape_cache_free(struct shape_cache *c)
{
    for (size_t i = 0; c->shapes && i < SLOTS; i++)
        free(c->shapes[i].nodes);
    free(c->shapes);
    json_parser_free(&c->parser);
    *c = (struct shape_cache){0};
}
