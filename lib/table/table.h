/* Rows of typed cells, made once. What makes them knows nothing of the formats that print them. */
#ifndef TRACEWEIR_TABLE_H
#define TRACEWEIR_TABLE_H

#include "base/number.h"
#include "spill/paged.h"

enum cell_type {
    CELL_TEXT,
    CELL_NAME,  /* shortened to the room there is */
    CELL_PROSE, /* in text, wrapped below its row */
    CELL_ID,
    CELL_COUNT,
    CELL_NS,
    CELL_BYTES,
    CELL_PERCENT,
    CELL_REAL,
    CELL_BAR,
};

enum column_flag {
    SUMMED = 1,       /* has a total */
    SIGNED = 2,       /* a change: shown with its sign */
    OF_PEAK = 4,      /* flagged above 100 */
    FOR_PEOPLE = 8,   /* left out of CSV and JSON */
    UNLESS_ZERO = 16, /* people see it only if some row has more than 0 */
    TIED = 32,     /* the column before it misleads without it, so a narrow terminal loses both */
    BRIEF = 64,    /* a name whose start says enough, and that gives its room to other columns */
    UNBROKEN = 128 /* prose that is a command, which a line break would spoil */
};

struct column {
    const char *name;
    const char *title; /* for people; NULL: for programs only */
    enum cell_type type;
    uint8_t rank; /* a narrow terminal loses the highest first, and never 0 */
    uint8_t flags;
};

enum tone { TONE_PLAIN, TONE_DIM, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD, TONE_STRONG };
enum { BAR_PARTS = 3, MOST_COLUMNS = 48 };

/* Unknown is NO_STR, NONE and NAN at once; a cell that a row leaves out is unknown. Text is raw. */
struct cell {
    struct str text;
    int64_t integer;
    double real;
    float parts[BAR_PARTS]; /* of a bar, in percent */
    uint8_t tone, indent;
    bool is_symbol; /* C++, whose return type, namespaces and parameters people can spare */
    bool is_set;
};

#define TEXT(value) ((struct cell){.text = (value), .integer = NONE, .real = NAN, .is_set = true})
#define WORD(value) TEXT(str_of(value))
#define INT(value) ((struct cell){.integer = (value), .real = NAN, .is_set = true})
#define REAL(value) ((struct cell){.integer = NONE, .real = (value), .is_set = true})
#define BAR(a, b, c)                                                                               \
    ((struct cell){.integer = NONE,                                                                \
                   .real = (a) + (b) + (c),                                                        \
                   .parts = {(float)(a), (float)(b), (float)(c)},                                  \
                   .is_set = true})

static inline struct cell toned(struct cell cell, enum tone tone)
{
    cell.tone = (uint8_t)tone;
    return cell;
}

static inline struct cell symbol_if(bool is_symbol, struct cell cell)
{
    cell.is_symbol = is_symbol;
    return cell;
}

static inline double cell_number(const struct cell *cell)
{
    return cell->integer != NONE ? (double)cell->integer : cell->real;
}

static inline bool cell_is_known(const struct cell *cell)
{
    return cell->text.p || isfinite(cell_number(cell));
}

/*
 * From one list of X(name, title, type, rank, flags), declares `columns` and a `struct row` that
 * has a cell for each, under its name.
 */
#define ROW_CELL(name, title, type, rank, flags) struct cell name;
#define ROW_COLUMN(name, title, type, rank, flags) {#name, title, type, rank, flags},
#define DECLARE_ROWS(row, columns, LIST)                                                           \
    struct row {                                                                                   \
        LIST(ROW_CELL)                                                                             \
    };                                                                                             \
    static const struct column columns[] = {LIST(ROW_COLUMN)}

struct rows {
    struct paged packed;
    int64_t count;
};

/* Zero is a table with no columns, which may still have notes. */
struct table {
    struct column columns[MOST_COLUMNS];
    size_t column_count;
    char title[80];    /* where it is set, that of the first column */
    int64_t usual_top; /* the rows that people get unless they ask */
    struct rows rows;
    struct rows outline; /* optional: the same as a tree, for the formats that can draw one */
    const char *legend[BAR_PARTS + 1]; /* optional: the parts of its bar, and the rest */
    VEC(char *) notes;
};

#define ALL_ROWS INT64_MAX
#define TABLE_START(t, columns, usual_top) table_start(t, columns, COUNT(columns), usual_top)

void table_start(struct table *t, const struct column *columns, size_t count, int64_t usual_top);
void table_set_title(struct table *t, struct str title);
/* `row` is the struct that DECLARE_ROWS() made. */
void table_add(struct table *t, const void *row);
/* In the order of a walk down the tree. A cut keeps the rows of lowest `rank`, counted from 0. */
void table_add_outline(struct table *t, const void *row, int64_t rank);
/* A line of explanation for people. */
void table_note(struct table *t, const char *format, ...) PRINTF_LIKE(2, 3);
void table_free(struct table *t);

/* Reads rows back. Set `table` and `rows`; the cells last until the next call. */
struct table_cursor {
    const struct table *table;
    struct rows *rows;
    uint64_t offset;
    int64_t rank;
    struct cell cells[MOST_COLUMNS];
    struct buf packed;
};

/* False after the last row, and then the cursor is freed. */
bool table_next(struct table_cursor *c);
/* The current row's cell in a column that the table has. */
const struct cell *table_cell(const struct table_cursor *c, const char *column);

#endif
