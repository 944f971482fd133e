#include "analysis/collective.h"

enum { LETTERS_READ = 128 };
enum { MOST_RANKS_LISTED = 8, SHORTEST_SPAN = 3, MOST_SPANS = 16 };

/* The first that a name holds decides. */
static const struct {
    const char *word;
    enum operation operation;
} words[] = {
    {"allreduce", OPERATION_ALL_REDUCE},
    {"crossdevicereduce", OPERATION_ALL_REDUCE},
    {"reducescatter", OPERATION_REDUCE_SCATTER},
    {"allgather", OPERATION_ALL_GATHER},
    {"allbroadcast", OPERATION_ALL_GATHER},
    {"alltoall", OPERATION_ALL_TO_ALL},
    {"barrier", OPERATION_BARRIER},
    {"broadcast", OPERATION_BROADCAST},
    {"bcast", OPERATION_BROADCAST},
    {"reduce", OPERATION_REDUCE},
    {"gather", OPERATION_GATHER},
    {"scatter", OPERATION_SCATTER},
    {"send", OPERATION_POINT_TO_POINT},
    {"recv", OPERATION_POINT_TO_POINT},
    {"receive", OPERATION_POINT_TO_POINT},
    {"permute", OPERATION_POINT_TO_POINT},
};

struct letters {
    char text[LETTERS_READ + 1];
};

/* AllReduce, all_reduce and all-reduce are one word. The types of a kernel's arguments are none. */
static struct letters letters_of(struct str name)
{
    struct letters letters;
    size_t count = 0;
    for (size_t i = 0; i < name.n && count < LETTERS_READ && name.p[i] != '<'; i++)
        if (is_letter(name.p[i]))
            letters.text[count++] = (char)(name.p[i] | 0x20);
    letters.text[count] = '\0';
    return letters;
}

static enum operation operation_named(struct str name)
{
    const struct letters letters = letters_of(name);
    for (size_t i = 0; name.n && i < COUNT(words); i++)
        if (strstr(letters.text, words[i].word))
            return words[i].operation;
    return OPERATION_UNKNOWN;
}

enum operation event_operation(const struct event *e)
{
    const enum operation stated = operation_named(event_string(e, F_COLLECTIVE).bytes);
    return stated ? stated : operation_named(e->name.bytes);
}

enum direction direction_in_name(struct str name)
{
    const struct letters letters = letters_of(name);
    const bool sends = strstr(letters.text, "send"),
               receives = strstr(letters.text, "recv") || strstr(letters.text, "receive");
    return sends == receives ? DIRECTION_UNKNOWN : sends ? DIRECTION_SEND : DIRECTION_RECEIVE;
}

enum direction event_direction(const struct event *e)
{
    const enum direction stated = direction_in_name(event_string(e, F_COLLECTIVE).bytes);
    return stated ? stated : direction_in_name(e->name.bytes);
}

/* How many of the first ranks lie the same distance apart. */
static size_t span_length(const int64_t *ranks, size_t count)
{
    size_t length = 2;
    while (length < count && (uint64_t)ranks[length] - (uint64_t)ranks[length - 1] ==
                                 (uint64_t)ranks[1] - (uint64_t)ranks[0])
        length++;
    return length < SHORTEST_SPAN ? 1 : length;
}

void buf_ranks(struct buf *b, const int64_t *ranks, size_t count)
{
    for (size_t i = 0, spans = 0; i < count; i++, spans++) {
        buf_text(b, i ? "," : "");
        if (spans == MOST_SPANS && i + 1 < count) {
            buf_text(b, "...,");
            i = count - 1;
        }
        buf_int(b, ranks[i]);
        const size_t length = count > MOST_RANKS_LISTED ? span_length(ranks + i, count - i) : 1;
        if (length == 1)
            continue;
        i += length - 1;
        buf_printf(b, "-%" PRId64, ranks[i]);
        if (ranks[i] - 1 != ranks[i - 1])
            buf_printf(b, ":%" PRIu64, (uint64_t)ranks[i] - (uint64_t)ranks[i - 1]);
    }
}
