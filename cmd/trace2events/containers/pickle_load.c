/*
 * A pickle is a program for a stack machine, whose opcodes Python's pickletools documents. Only
 * those that build data are carried out.
 */
#include "pickle_load.h"

/* Python fills a container a thousand items at a time, so real stacks stay far below this. */
enum { STACK_LIMIT = 1 << 20, MARK = -1 };

enum deed {
    UNKNOWN,
    REFUSE,
    SKIP,
    STOP,
    PUSH_MARK,
    PUSH_OTHER,
    PUSH_UNSIGNED,
    PUSH_SIGNED,
    PUSH_TEXT,
    PUSH_LIST,
    PUSH_DICTIONARY,
    MAKE_TUPLE,
    ADD_ITEMS,
    REMEMBER,
    RECALL
};

struct opcode {
    enum deed deed;
    uint8_t size;    /* of its argument, or of the argument's length */
    bool has_length; /* the argument starts with its length */
    uint8_t items;   /* how many it takes off the stack; 0 for all down to the mark */
    const char *refusal;
};

#define REFUSED(name)                                                                              \
    {                                                                                              \
        REFUSE, .refusal = "this pickle would import or call something (opcode " name "), so it "  \
                           "is refused; only the plain data of a memory snapshot is read"          \
    }

static const struct opcode opcodes[256] = {
    [0x80] = {SKIP, .size = 1},                            /* PROTO */
    [0x95] = {SKIP, .size = 8},                            /* FRAME */
    ['.'] = {STOP, .size = 0},                             /* STOP */
    ['('] = {PUSH_MARK, .size = 0},                        /* MARK */
    ['N'] = {PUSH_OTHER, .size = 0},                       /* NONE */
    [0x88] = {PUSH_OTHER, .size = 0},                      /* NEWTRUE */
    [0x89] = {PUSH_OTHER, .size = 0},                      /* NEWFALSE */
    ['G'] = {PUSH_OTHER, .size = 8},                       /* BINFLOAT */
    ['C'] = {PUSH_OTHER, .size = 1, .has_length = true},   /* SHORT_BINBYTES */
    ['B'] = {PUSH_OTHER, .size = 4, .has_length = true},   /* BINBYTES */
    ['K'] = {PUSH_UNSIGNED, .size = 1},                    /* BININT1 */
    ['M'] = {PUSH_UNSIGNED, .size = 2},                    /* BININT2 */
    ['J'] = {PUSH_SIGNED, .size = 4},                      /* BININT */
    [0x8a] = {PUSH_SIGNED, .size = 1, .has_length = true}, /* LONG1 */
    [0x8c] = {PUSH_TEXT, .size = 1, .has_length = true},   /* SHORT_BINUNICODE */
    ['X'] = {PUSH_TEXT, .size = 4, .has_length = true},    /* BINUNICODE */
    [']'] = {PUSH_LIST, .size = 0},                        /* EMPTY_LIST */
    [')'] = {PUSH_LIST, .size = 0},                        /* EMPTY_TUPLE */
    [0x8f] = {PUSH_LIST, .size = 0},                       /* EMPTY_SET */
    ['}'] = {PUSH_DICTIONARY, .size = 0},                  /* EMPTY_DICT */
    ['t'] = {MAKE_TUPLE, .items = 0},                      /* TUPLE */
    [0x85] = {MAKE_TUPLE, .items = 1},                     /* TUPLE1 */
    [0x86] = {MAKE_TUPLE, .items = 2},                     /* TUPLE2 */
    [0x87] = {MAKE_TUPLE, .items = 3},                     /* TUPLE3 */
    ['a'] = {ADD_ITEMS, .items = 1},                       /* APPEND */
    ['s'] = {ADD_ITEMS, .items = 2},                       /* SETITEM */
    ['e'] = {ADD_ITEMS, .items = 0},                       /* APPENDS */
    ['u'] = {ADD_ITEMS, .items = 0},                       /* SETITEMS */
    [0x90] = {ADD_ITEMS, .items = 0},                      /* ADDITEMS */
    [0x94] = {REMEMBER, .size = 0},                        /* MEMOIZE */
    ['q'] = {REMEMBER, .size = 1},                         /* BINPUT */
    ['r'] = {REMEMBER, .size = 4},                         /* LONG_BINPUT */
    ['h'] = {RECALL, .size = 1},                           /* BINGET */
    ['j'] = {RECALL, .size = 4},                           /* LONG_BINGET */
    ['c'] = REFUSED("GLOBAL"),
    [0x93] = REFUSED("STACK_GLOBAL"),
    ['R'] = REFUSED("REDUCE"),
    ['b'] = REFUSED("BUILD"),
    ['i'] = REFUSED("INST"),
    ['o'] = REFUSED("OBJ"),
    [0x81] = REFUSED("NEWOBJ"),
    [0x92] = REFUSED("NEWOBJ_EX"),
    [0x82] = REFUSED("EXT1"),
    [0x83] = REFUSED("EXT2"),
    [0x84] = REFUSED("EXT4"),
    ['P'] = REFUSED("PERSID"),
    ['Q'] = REFUSED("BINPERSID"),
};

struct machine {
    struct pickle pickle;
    VEC(int64_t) stack;
    struct array memo;
};

struct instruction {
    const struct opcode *opcode;
    struct str argument;
    size_t size; /* with its opcode; it may be more than the bytes at hand */
};

static uint64_t little_endian_number(struct str bytes)
{
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.n && i < sizeof number; i++)
        number |= (uint64_t)(uint8_t)bytes.p[i] << 8 * i;
    return number;
}

static struct instruction decode(struct str bytes)
{
    const struct opcode *opcode = &opcodes[(uint8_t)bytes.p[0]];
    const struct str fixed = str_head(str_from(bytes, 1), opcode->size);
    const size_t length = opcode->has_length
                              ? (size_t)min64((int64_t)little_endian_number(fixed), INT32_MAX)
                              : 0,
                 start = 1 + (size_t)opcode->size;
    return (struct instruction){
        opcode, opcode->has_length ? str_head(str_from(bytes, start), length) : fixed,
        start + length};
}

bool pickle_probe(struct str head)
{
    return head.n > 2 && head.p[0] == '\x80' && head.p[1] >= 2 && head.p[1] <= 5;
}

const char *pickle_refusal(struct str head)
{
    for (struct instruction i; head.n; head = str_from(head, i.size)) {
        i = decode(head);
        if (i.opcode->deed == UNKNOWN || i.opcode->deed == REFUSE || i.opcode->deed == STOP)
            return i.opcode->refusal;
    }
    return NULL;
}

/* An address may use all 64 bits, and then has a ninth byte for its sign. */
static int64_t signed_number(struct str bytes)
{
    const uint64_t number = little_endian_number(bytes);
    if (bytes.n > sizeof number)
        return bytes.n == sizeof number + 1 && !bytes.p[sizeof number] ? (int64_t)number : NONE;
    const bool is_negative = bytes.n && bytes.n < sizeof number && bytes.p[bytes.n - 1] & 0x80;
    return (int64_t)(is_negative ? number | UINT64_MAX << 8 * bytes.n : number);
}

/* Moves items off the stack, into a new tuple or into the container below them. */
static bool gather(struct machine *m, const struct opcode *opcode)
{
    size_t count = 0;
    while (count < m->stack.n && m->stack.at[m->stack.n - count - 1] != MARK &&
           (!opcode->items || count < opcode->items))
        count++;
    if (opcode->items ? count < opcode->items : count == m->stack.n)
        return false;
    const size_t first = m->stack.n - count;
    m->stack.n = first - !opcode->items;
    const int64_t container = opcode->deed == MAKE_TUPLE ? pickle_new(&m->pickle, PICKLE_LIST, 0)
                              : m->stack.n               ? m->stack.at[--m->stack.n]
                                                         : MARK;
    if (container == MARK ||
        !pickle_add(&m->pickle, container, m->stack.at + first, (int64_t)count))
        return false;
    m->stack.at[m->stack.n++] = container;
    return true;
}

/* Python numbers what it remembers in a row. */
static bool remember(struct machine *m, struct str argument)
{
    if (!m->stack.n || m->stack.at[m->stack.n - 1] == MARK ||
        (argument.n && little_endian_number(argument) != (uint64_t)m->memo.end))
        return false;
    ARRAY_PUSH(&m->memo, m->stack.at[m->stack.n - 1]);
    return true;
}

/* What an opcode puts on the stack; NONE if it cannot. */
static int64_t pushed_by(struct machine *m, struct instruction i)
{
    struct pickle *p = &m->pickle;
    const uint64_t number = little_endian_number(i.argument);
    switch (i.opcode->deed) {
    case PUSH_MARK:
        return MARK;
    case PUSH_OTHER:
        return PICKLE_NONE;
    case PUSH_UNSIGNED:
        return pickle_new(p, PICKLE_INTEGER, (int64_t)number);
    case PUSH_SIGNED:
        return pickle_new(p, PICKLE_INTEGER, signed_number(i.argument));
    case PUSH_TEXT:
        return pickle_new_text(p, i.argument);
    case PUSH_LIST:
        return pickle_new(p, PICKLE_LIST, 0);
    case PUSH_DICTIONARY:
        return pickle_new(p, PICKLE_DICTIONARY, 0);
    case RECALL:
        return number < (uint64_t)m->memo.end ? *ARRAY_GET(int64_t, &m->memo, (int64_t)number)
                                              : NONE;
    default:
        return NONE;
    }
}

static bool carry_out(struct machine *m, struct instruction i)
{
    if (i.opcode->deed == SKIP)
        return true;
    if (i.opcode->deed == MAKE_TUPLE || i.opcode->deed == ADD_ITEMS)
        return gather(m, i.opcode);
    if (i.opcode->deed == REMEMBER)
        return remember(m, i.argument);
    const int64_t object = pushed_by(m, i);
    if (object != NONE)
        vec_push(&m->stack, object);
    return object != NONE;
}

/* Returns what is wrong with the pickle, or NULL. */
static const char *run(struct machine *m, struct input *in)
{
    enum { LONGEST_FIXED = 9 };
    for (struct str bytes; (bytes = input_peek(in, LONGEST_FIXED)).n;) {
        struct instruction i = decode(bytes);
        if (i.opcode->refusal)
            die("%s: offset %" PRIu64 ": %s", in->name, in->offset, i.opcode->refusal);
        if (i.size > RECORD_LIMIT || m->stack.n > STACK_LIMIT)
            die("%s: offset %" PRIu64 ": this pickle is past the limit of 16 MiB for a text, or of "
                "%d items at once; dump the snapshot again",
                in->name, in->offset, STACK_LIMIT);
        if (i.size > bytes.n)
            i = decode(bytes = input_peek(in, i.size));
        if (i.size > bytes.n)
            break;
        if (i.opcode->deed == STOP && m->stack.n == 1 && m->stack.at[0] != MARK) {
            m->pickle.root = m->stack.at[0];
            /* A compressed file's checksum comes after it. */
            input_peek(in, i.size + 1);
            return in->damage;
        }
        if (!carry_out(m, i))
            return "the pickle is damaged here, or is not of plain data";
        input_skip(in, i.size);
    }
    return in->damage ? in->damage : "the pickle is cut short, and no part of it can be read";
}

struct pickle pickle_load(struct input *in)
{
    struct machine m = {0};
    pickle_new(&m.pickle, PICKLE_OTHER, 0);
    const char *fault = run(&m, in);
    if (fault)
        trace_unreadable(in, in->offset, fault);
    free(m.stack.at);
    array_free(&m.memo);
    return m.pickle;
}
