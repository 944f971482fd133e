/*
 * A stack lists its frames from the innermost on, with those of C++ mixed in:
 *
 *   {name: "at::_ops::empty_memory_format::call(...)", filename: "??", line: 0}
 *   {name: "at::_ops::cat::call(...)", filename: "??", line: 0}        -> "op":"aten::cat"
 *   {name: "forward", filename: "model.py", line: 57}                  -> "caller":"model.py(57):
 * forward"
 */
#include "snapshot_frames.h"

#include "readers/pytorch/torch_scopes.h"

/* Python stops at a depth of 1,000, and the interpreter adds a few frames for each. */
enum { DEEPEST_FRAME = 8192 };

/* As the PyTorch profiler spells a Python frame, so that both name a caller alike. */
static void spell_python_frame(struct frames *f, int64_t line)
{
    const struct str file = buf_str(&f->file);
    buf_escape(&f->text, str_has(file, "-packages/") ? str_after(file, "-packages/") : file);
    buf_printf(&f->text, "(%" PRId64 "): ", line);
    buf_escape(&f->text, buf_str(&f->function));
}

static bool is_users_code(struct frames *f)
{
    put_frame_facts(buf_clear(&f->facts), buf_escaped(&f->text));
    return member_find(buf_str(&f->facts), F_USER_CODE).p != NULL;
}

/* Leaves the frame's name in `text`. */
static enum frame_sort judge(struct frames *f, int64_t frame)
{
    struct pickle *p = f->pickle;
    const struct str file = pickle_text(p, pickle_get(p, frame, "filename"), &f->file),
                     function = pickle_text(p, pickle_get(p, frame, "name"), &f->function),
                     operator= str_before(str_after(function, "at::_ops::"), "::"),
                     node = str_before(str_after(function, "autograd::generated::"), "::");
    buf_clear(&f->text);
    if (str_ends(file, ".py") || str_starts(file, "<")) {
        spell_python_frame(f, or_else(pickle_integer(p, pickle_get(p, frame, "line")), 0));
        return is_users_code(f) ? FRAME_OF_USER : FRAME_OF_LIBRARY;
    }
    if (str_has(node, "Backward")) {
        buf_escape(&f->text, str_before(node, "_apply"));
        return FRAME_OF_GRADIENT;
    }
    /* These only get memory for the operator around them. */
    if (!str_starts(function, "at::_ops::") || str_has(operator, "empty") ||
        str_starts(operator, "resize_"))
        return FRAME_OF_NO_USE;
    buf_text(&f->text, "aten::");
    buf_escape(&f->text, operator);
    return FRAME_OF_OPERATOR;
}

static enum frame_sort sort_of(struct frames *f, int64_t frame)
{
    const size_t slot = (size_t)frame % FRAMES_REMEMBERED;
    if (f->judged[slot].frame != frame) {
        f->judged[slot].sort = judge(f, frame);
        f->judged[slot].frame = frame;
    }
    return f->judged[slot].sort;
}

static void put_frame(struct frames *f, struct buf *extra, const char *key, int64_t frame)
{
    if (judge(f, frame) != FRAME_OF_NO_USE)
        put_escaped(extra, key, buf_escaped(&f->text));
}

void put_holder(struct frames *f, struct buf *extra, int64_t stack)
{
    int64_t innermost[FRAME_SORTS] = {PICKLE_NONE};
    struct pickle_walk walk = pickle_walk(f->pickle, stack);
    for (int64_t depth = 0, frame; depth < DEEPEST_FRAME && pickle_next(f->pickle, &walk, &frame);
         depth++) {
        const enum frame_sort sort = sort_of(f, frame);
        if (innermost[sort] == PICKLE_NONE)
            innermost[sort] = frame;
    }
    /* The sorts that can stand for the caller, the best first. */
    enum frame_sort caller = FRAME_OF_USER;
    while (innermost[caller] == PICKLE_NONE && caller < FRAME_OF_LIBRARY)
        caller++;
    put_frame(f, extra, F_CALLER, innermost[caller]);
    put_frame(f, extra, F_OP, innermost[FRAME_OF_OPERATOR]);
    put_word(extra, F_PASS, innermost[FRAME_OF_GRADIENT] == PICKLE_NONE ? NULL : "backward");
}

void frames_free(struct frames *f)
{
    buf_free(&f->file);
    buf_free(&f->function);
    buf_free(&f->text);
    buf_free(&f->facts);
}
