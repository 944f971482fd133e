#include "torch_collective.h"

#include "stream/fields.h"
#include "text.h"

static const struct collective untold = {TORCH_UNKNOWN, NONE, NONE, NONE, NONE, NONE, NONE, NONE};

/* The first whose spelling a name holds decides. */
static const struct {
    const char *name, *spellings;
} operations[] = {
    [TORCH_ALL_REDUCE] = {"allreduce", "allreduce|all_reduce|cross_device_reduce"},
    [TORCH_ALL_TO_ALL] = {"all_to_all", "alltoall|all_to_all"},
    [TORCH_ALL_GATHER] = {"all_gather", "allgather|all_gather"},
    [TORCH_REDUCE_SCATTER] = {"reduce_scatter", "reducescatter|reduce_scatter"},
    [TORCH_GATHER] = {"gather", "gather"},
    [TORCH_SCATTER] = {"scatter", "scatter"},
    [TORCH_BROADCAST] = {"broadcast", "broadcast"},
    [TORCH_REDUCE] = {"reduce", "reduce"},
    [TORCH_SEND] = {"send", "send"},
    [TORCH_RECV] = {"recv", "recv"},
    [TORCH_BARRIER] = {"barrier", "barrier"},
};

const char *operation_name(enum torch_operation operation)
{
    return operations[operation].name;
}

static enum torch_operation operation_in(struct str name, enum torch_operation last)
{
    for (enum torch_operation operation = TORCH_ALL_REDUCE; operation <= last; operation++)
        if (str_has_any(name, operations[operation].spellings))
            return operation;
    return TORCH_UNKNOWN;
}

bool names_operation(struct str kernel, enum torch_operation operation)
{
    /* One kernel, SendRecv, serves both directions. */
    return !is_point_to_point(operation) && operation_in(kernel, TORCH_BARRIER) == operation;
}

static bool is_backends(struct str name)
{
    return name.n > 5 && name.p[4] == ':' && name.p[5] != ':' &&
           str_choice(str_head(name, 4), "nccl|gloo|xccl|hccl") >= 0;
}

bool may_name_collective(struct str name)
{
    if (str_starts(name, "aten::") || str_starts(name, "autograd::"))
        return false;
    if (str_starts(name, "c10d::") || str_is(name, "record_param_comms") || is_backends(name))
        return true;
    const struct str own = str_after(name, "::");
    return own.p && (str_has(own, "all") || str_has(own, "reduce_scatter"));
}

/* `dtype` has PyTorch's names for types, and `Input type` has those of C++. */
static int64_t element_size(struct str type)
{
    static const char *const by_size[] = {
        "Byte|Char|Bool|unsigned char|signed char|bool",
        "Half|BFloat16|Short|UInt16|short|short int", "Float|Int|UInt32|float|int|unsigned int",
        "Double|Long|UInt64|ComplexFloat|double|long|long int|complex<float>",
        "ComplexDouble|complex<double>"};
    if (str_starts(type, "c10::"))
        type = str_after(type, "c10::");
    for (size_t i = 0; i < COUNT(by_size); i++)
        if (str_choice(type, by_size[i]) >= 0)
            return 1 << i;
    return str_starts(type, "Float8") ? 1 : NONE;
}

/* NONE unless both are known and the result can be true. */
static int64_t product(int64_t a, int64_t b)
{
    int64_t result;
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &result) || result > EXACT_IN_DOUBLE
               ? NONE
               : result;
}

static int64_t elements_of_tensor(const struct json *sizes)
{
    int64_t count = 1;
    json_each (size, sizes)
        count = product(count, parse_int(json_text(size).bytes));
    return count;
}

/* Of a tensor or a list of tensors. An argument with no dimensions may be anything, and is NONE. */
static int64_t elements_of_argument(const struct json *sizes)
{
    int64_t sum = 0;
    if (sizes->type != JSON_ARRAY || sizes->size == 1)
        return NONE;
    if (sizes[1].type != JSON_ARRAY)
        return elements_of_tensor(sizes);
    json_each (tensor, sizes)
        sum = sum == NONE || elements_of_tensor(tensor) == NONE
                  ? NONE
                  : product(1, sum + elements_of_tensor(tensor));
    return sum;
}

/* The sizes of an operator's first two tensors or lists, of them all, and the first one's type. */
struct tensors {
    int64_t first, second, total, element_size;
};

static struct tensors tensors_of(const struct json *args)
{
    const struct json *dimensions = json_get(args, "Input Dims"),
                      *types = json_get(args, "Input type");
    struct tensors t = {NONE, NONE, NONE, NONE};
    json_each (sizes, dimensions) {
        const int64_t elements = elements_of_argument(sizes);
        if (elements == NONE)
            continue;
        t.second = t.first == NONE ? NONE : or_else(t.second, elements);
        t.first = or_else(t.first, elements);
        t.total = min64(or_else(t.total, 0) + elements, EXACT_IN_DOUBLE + 1);
    }
    json_each (type, types)
        t.element_size = or_else(t.element_size, element_size(json_text(type).bytes));
    return t;
}

/* Whether one side of it holds a share of every member's. */
static bool has_shares(enum torch_operation operation)
{
    return operation >= TORCH_ALL_GATHER && operation <= TORCH_SCATTER;
}

/* The peer or root is the first number among the arguments, and a tag the next. */
static void read_numbers(struct collective *c, const struct slice *op)
{
    const struct json *inputs = json_get(op->args, "Concrete Inputs");
    bool wants_partner = !str_has(op->name.bytes, "any_source");
    json_each (input, inputs) {
        const int64_t number = parse_int(json_text(input).bytes);
        if (number == NONE)
            continue;
        if (!wants_partner) {
            c->tag = number;
            return;
        }
        c->partner_index = number;
        wants_partner = false;
    }
}

/* A list of lists has no recorded sizes, so where one holds the shares, only the other side shows.
 */
static void read_dispatched(struct collective *c, const struct slice *op, struct tensors t)
{
    const int64_t larger = max64(t.first, t.second), smaller = min64(t.first, t.second);
    if (!has_shares(c->operation) || t.second != NONE)
        c->elements = larger;
    else
        c->share = t.first;
    if (has_shares(c->operation) && smaller > 0 && larger > smaller && larger % smaller == 0)
        c->members = larger / smaller;
    if (has_partner(c->operation))
        read_numbers(c, op);
}

struct collective collective_of_operator(const struct slice *op)
{
    const struct str name = op->name.bytes, own = str_after(name, "::");
    if (str_is(name, "record_param_comms"))
        return collective_of_params(op->args);
    const bool is_dispatched = str_starts(name, "c10d::");
    const struct tensors t = tensors_of(op->args);
    struct collective c = untold;
    /* Elsewhere, words such as gather and reduce mostly mean arithmetic. */
    c.operation = is_dispatched || is_backends(name) ? operation_in(name, TORCH_BARRIER)
                                                     : operation_in(own, TORCH_REDUCE_SCATTER);
    if (c.operation == TORCH_BARRIER)
        return c;
    if (is_dispatched)
        read_dispatched(&c, op, t);
    else if (is_backends(name))
        c.elements = has_shares(c.operation) ? NONE : t.total;
    else if (c.operation == TORCH_ALL_REDUCE && !str_has_any(own, "matmul|gemm"))
        c.elements = t.first;
    else
        return c;
    c.element_size = t.element_size;
    return c;
}

/* A long list is cut, as in "[0, 1, 2, ..., 63]". */
int64_t rank_in_group(struct str ranks, int64_t index)
{
    struct str rest = str_before(str_after(ranks, "["), "..."), rank;
    for (int64_t at = 0; index >= 0 && rest.n && str_split(&rest, ',', &rank); at++)
        if (at == index)
            return parse_leading_int(str_trim(rank));
    return NONE;
}

struct collective collective_of_params(const struct json *args)
{
    struct collective c = untold;
    c.operation = operation_in(json_string(args, "Collective name").bytes, TORCH_BARRIER);
    c.elements = max64(json_int(args, "In msg nelems"), json_int(args, "Out msg nelems"));
    c.element_size = element_size(json_string(args, "dtype").bytes);
    c.members = json_int(args, "Group size");
    if (has_partner(c.operation)) {
        /* For these, `Rank` is the partner's and not the caller's own. */
        c.partner_index = json_int(args, "Rank");
        c.partner = or_else(json_int(args, "Dst Rank"), json_int(args, "Src Rank"));
    }
    return c;
}

struct escaped group_of_params(const struct json *args, struct buf *scratch)
{
    const struct escaped name = json_string(args, "Process Group Name");
    if (!name.p)
        return NO_ESCAPED;
    /* Disjoint groups can share a name. */
    buf_set(scratch, name.bytes);
    buf_add(scratch, json_string(args, "Process Group Ranks").bytes);
    return buf_escaped(scratch);
}

void collective_complete(struct collective *c, const struct collective *other)
{
    c->operation = c->operation ? c->operation : other->operation;
    c->elements = or_else(c->elements, other->elements);
    c->share = or_else(c->share, other->share);
    c->element_size = or_else(c->element_size, other->element_size);
    c->members = or_else(c->members, other->members);
    c->tag = or_else(c->tag, other->tag);
    c->partner_index = or_else(c->partner_index, other->partner_index);
    c->partner = or_else(c->partner, other->partner);
}

int64_t collective_bytes(const struct collective *c)
{
    return product(or_else(c->elements, product(c->share, c->members)), c->element_size);
}

void put_partner(struct buf *extra, const struct collective *c)
{
    const int64_t partner = c->partner < 0 ? NONE : c->partner;
    if (is_point_to_point(c->operation)) {
        put_int(extra, F_PEER, partner);
        put_int(extra, F_TAG, c->tag);
    } else if (has_partner(c->operation)) {
        put_int(extra, F_ROOT_RANK, partner);
    }
}
