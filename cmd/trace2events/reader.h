/* What a reader is, and what it is given. A new format is one file and one row in readers.c. */
#ifndef TRACE2EVENTS_READER_H
#define TRACE2EVENTS_READER_H

#include "base/diag.h"
#include "base/options.h"
#include "damage.h"
#include "settings.h"
#include "source.h"

struct trace {
    char *path;
    const struct reader *reader;
    struct input *in; /* use trace_input() */
    char *run;        /* shared by the files of one run; NULL for a file that stands alone */
    bool in_folder;
};

/* Times within a run, in nanoseconds on a clock that all its forms share. */
struct period {
    int64_t first, last;
};

#define UNKNOWN_PERIOD ((struct period){NONE, NONE})
/* Of a file that only describes the machine. */
#define NO_PERIOD ((struct period){0, -1})

static inline bool is_known_period(struct period p)
{
    return p.first > 0 && p.first <= p.last && p.last <= TIME_LIMIT;
}

static inline struct period period_union(struct period a, struct period b)
{
    if (!is_known_period(a) || !is_known_period(b))
        return is_known_period(a) ? a : b;
    return (struct period){min64(a.first, b.first), max64(a.last, b.last)};
}

/* A reader's own flags. Their values stay in its file. */
struct reader_options {
    const struct flag *flags; /* up to one with no name */
    /* Converts the values, once, before anything is read. A bad one is a usage error. */
    void (*convert)(void);
};

struct reader {
    const char *name, *about;
    /* Judges the first bytes, after decompression. */
    bool (*probe)(struct str head);
    /* One of these two: reads a file, or all the files of a run. */
    void (*read)(struct input *in);
    void (*read_run)(struct trace *files, size_t count);
    /*
     * Optional: the part of a path that the files of one run share. Where readers with the same
     * function claim one run, the first in the table reads it.
     */
    struct str (*run_of)(struct str path);
    /* Optional, to tell that two forms with one name are of different runs: a quick look at one, */
    struct period (*period_of)(struct trace *t);
    /* or the fact that the other forms are made from this one, and so cannot be older. */
    bool is_original;
    /* Optional: whether `own`, a file of this format, was made from `other` and repeats it. */
    bool (*repeats)(struct trace *own, const struct trace *other);
    const struct reader_options *options; /* optional; several readers may share them */
};

struct input *trace_input(struct trace *t);
void trace_close(struct trace *t);
/* The file's name, without its folder. */
struct str trace_file_name(const struct trace *t);
bool traces_share_folder(const struct trace *a, const struct trace *b);
/* Without the .gz or .zst of a compressed file. */
struct str uncompressed_path(struct str path);

#endif
