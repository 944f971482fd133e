#include "table/homes.h"

static bool is_in_name(char c)
{
    return is_letter(c) || is_digit(c) || (uint8_t)c >= 0x80 || (c && strchr("._-@+", c));
}

/* JSON may escape a slash. */
static size_t slash_length(struct str text)
{
    return str_starts(text, "/") ? 1 : str_starts(text, "\\/") ? 2 : 0;
}

/* Takes a slash and the name after it off `path`. Empty if it does not start with both. */
static struct str take_name(struct str *path)
{
    const struct str rest = str_from(*path, slash_length(*path));
    size_t length = 0;
    while (rest.n < path->n && length < rest.n &&
           (is_in_name(rest.p[length]) || str_starts(str_from(rest, length), "\\u")))
        length++;
    if (length)
        *path = str_from(rest, length);
    return str_head(rest, length);
}

static bool holds_homes(struct str folder)
{
    while (folder.n && is_digit(folder.p[folder.n - 1]))
        folder.n--;
    return str_choice(folder, "home|homes|Users|users") >= 0;
}

static bool is_own_home(struct str path)
{
    const struct str home = str_without_suffix(str_of(getenv("HOME")), "/");
    /* A folder at the top, such as /root or /tmp, names nobody. */
    return str_equal(path, home) && str_has(str_from(home, 1), "/");
}

/* The length of the home folder that starts `text`, or 0. `path_length` is how far it looked. */
static size_t posix_home(struct str text, size_t *path_length)
{
    struct str rest = text;
    size_t home = 0;
    bool is_user_next = false;
    for (struct str name; (name = take_name(&rest)).n;) {
        const size_t length = text.n - rest.n;
        if (is_user_next || is_own_home(str_head(text, length)))
            home = length;
        /* Some centres sort their users by first letter. */
        is_user_next = holds_homes(name) ? !home || home == length : is_user_next && name.n == 1;
    }
    *path_length = text.n - rest.n;
    return home;
}

/* From the backslash after a drive's letter. A user's name may have spaces here. */
static size_t windows_home(struct str text)
{
    const char *folder = str_starts(text, "\\\\") ? "\\\\Users\\\\" : "\\Users\\";
    if (!str_starts(text, folder))
        return 0;
    return strlen(folder) + str_find_either(str_from(text, strlen(folder)), '\\', '"');
}

/* A slash within a word is part of a label, such as JAX's `model/home/dense`, and no path. */
static bool can_start_path(struct str before)
{
    return !before.n || !is_in_name(before.p[before.n - 1]) || str_ends(before, ".") ||
           str_ends(before, "\\n") || str_ends(before, "\\t") || str_ends(before, "-I");
}

struct str without_homes(struct str text, struct buf *scratch)
{
    size_t copied = 0;
    buf_clear(scratch);
    for (size_t at = 0; (at += str_find_either(str_from(text, at), '/', '\\')) < text.n;) {
        const struct str before = str_head(text, at), rest = str_from(text, at);
        const bool has_drive = at >= copied + 2 && str_ends(before, ":") &&
                               is_letter(text.p[at - 2]) && !slash_length(rest);
        size_t path = 0;
        const size_t home = has_drive ? windows_home(rest) : posix_home(rest, &path);
        if (home && (has_drive || can_start_path(before))) {
            buf_add(scratch, str_between(text.p + copied, rest.p - (has_drive ? strlen("C:") : 0)));
            buf_char(scratch, '~');
            copied = at + home;
        }
        /* An escaped backslash must be passed whole, or its second half would escape a slash. */
        at += home > path ? home : path ? path : str_starts(rest, "\\\\") ? 2 : 1;
    }
    if (!copied)
        return text;
    buf_add(scratch, str_from(text, copied));
    return buf_str(scratch);
}
