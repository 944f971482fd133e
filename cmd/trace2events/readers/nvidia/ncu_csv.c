/*
 * Nsight Compute's CSV, checked against version 2026.1. There are three layouts:
 *
 *   details  "ID",...,"Metric Name","Metric Unit","Metric Value"; a row for each metric
 *   raw      "ID",...,"gpu__time_duration.sum"; a row of units, then a row for each launch
 *   GUI      ID,0,1; then rows such as: gpu__time_duration.sum [us],741.86,12.5
 *   -> {"kind":"kernel","dur":741860,"src":0,"id":0,"device":0,"stream":7,"counters":{...},...}
 *
 * No layout says when a launch began.
 */
#include "containers/csv_rows.h"
#include "ncu_launch.h"
#include "readers/readers.h"
#include "spill/sorter.h"

struct reading {
    struct csv_rows rows;
    struct ncu_profile profile;
    struct columns units; /* of the raw page */
    int64_t id;           /* of the launch that the details page is in */
};

static bool is_table_header(struct csv *csv)
{
    return csv_has(csv, "ID") && csv_has(csv, "Process ID") && csv_has(csv, "Process Name") &&
           csv_has(csv, "Kernel Name");
}

static bool is_gui_header(struct csv *csv)
{
    return str_is_nocase(str_trim(csv->cells[0]), "ID") && parse_int(str_trim(csv->cells[1])) >= 0;
}

static bool is_header(struct csv *csv)
{
    return is_gui_header(csv) || is_table_header(csv);
}

bool ncu_probe(struct str head)
{
    return csv_rows_probe(head, is_table_header) ||
           (str_has_any(head, "Function Name|Demangled Name") &&
            csv_rows_probe(head, is_gui_header));
}

/* "(256, 1, 1)", or in the GUI "  256,    1,    1". */
static void read_triple(struct str text, int64_t sizes[3])
{
    struct str size;
    text = str_from(text, str_starts(text, "("));
    for (size_t i = 0; i < 3; i++)
        sizes[i] = str_split(&text, ',', &size) ? parse_leading_int(str_trim(size)) : NONE;
}

/* A value may end in its instances, as "8 {8}" or "8 (1; 7)". */
static void take_metric(struct reading *r, struct str name, struct str unit, struct str value)
{
    if (str_is_nocase(name, "device__attribute_display_name"))
        buf_set(&r->profile.launch.device_name, value);
    value = str_trim(str_head(value, str_find_either(value, '{', '(')));
    ncu_take_metric(&r->profile, name, unit, csv_rows_number(&r->rows, value, ncu_is_whole(unit)));
}

/* Beside metrics, the raw page and the GUI have such things as "API Call ID". */
static bool is_metric(struct str name)
{
    return str_has(name, "_") && !str_has(name, " ");
}

static void start_launch(struct reading *r)
{
    struct csv *csv = &r->rows.csv;
    struct ncu_launch *l = ncu_start_launch(&r->profile);
    l->pid = csv_int(csv, "Process ID");
    l->device = csv_int(csv, "Device");
    l->context = csv_int(csv, "Context");
    l->stream = csv_int(csv, "Stream");
    read_triple(csv_text(csv, "Grid Size"), l->grid);
    read_triple(csv_text(csv, "Block Size"), l->block);
    buf_set(&l->name, csv_text(csv, "Kernel Name"));
    buf_set(&l->capability, csv_text(csv, "CC"));
}

/* A row with no metric holds a rule's advice. */
static void take_details_row(struct reading *r, int64_t id)
{
    struct csv *csv = &r->rows.csv;
    if (id != r->id || csv_int(csv, "Process ID") != r->profile.launch.pid)
        start_launch(r);
    r->id = id;
    if (csv_text(csv, "Metric Name").p)
        take_metric(r, csv_text(csv, "Metric Name"), csv_text(csv, "Metric Unit"),
                    csv_text(csv, "Metric Value"));
}

static void take_raw_row(struct reading *r)
{
    const struct columns *header = &r->rows.csv.columns;
    if (r->rows.csv.count < header->names.n) {
        csv_rows_damaged(&r->rows, "this row has fewer cells than the header");
        return;
    }
    start_launch(r);
    for (size_t i = 0; i < header->names.n; i++)
        if (is_metric(str_of(header->names.at[i])))
            take_metric(r, str_of(header->names.at[i]),
                        i < r->units.names.n ? str_of(r->units.names.at[i]) : NO_STR,
                        csv_rows_cell(&r->rows, i));
}

static void take_units(struct reading *r)
{
    for (size_t i = 0; i < r->rows.csv.count; i++)
        columns_add(&r->units, csv_rows_cell(&r->rows, i));
}

static void skip_row(const struct reading *r)
{
    if (!str_starts(csv_rows_cell(&r->rows, 0), "=="))
        warning_counted(CSV_AT "a line that is no row of the profile was skipped",
                        CSV_HERE(&r->rows.csv));
}

/* Several runs may have been written to one file, each with its header. */
static void read_tables(struct reading *r)
{
    struct csv *csv = &r->rows.csv;
    while (csv_rows_next(&r->rows)) {
        const int32_t metric_at = columns_find(&csv->columns, "Metric Name");
        const bool is_details = metric_at >= 0;
        const struct str id = csv_text(csv, "ID");
        /* Some sections print a narrow table of their own among the rows. */
        const bool is_launch = parse_int(id) != NONE && csv_text(csv, "Kernel Name").p &&
                               (!is_details || csv->count > (size_t)metric_at);
        if (is_launch && is_details) {
            take_details_row(r, parse_int(id));
        } else if (is_launch) {
            take_raw_row(r);
        } else if (csv_rows_take_header(&r->rows, is_table_header)) {
            columns_clear(&r->units);
            r->id = NONE;
        } else if (!id.p && csv->count > 1 && !is_details && !r->units.names.n) {
            take_units(r);
        } else {
            skip_row(r);
        }
    }
}

static void take_gui_cell(struct reading *r, struct str label, struct str value)
{
    struct ncu_launch *l = &r->profile.launch;
    const struct str name = str_before(label, " ["),
                     unit = str_without_suffix(str_after(label, " ["), "]");
    if (is_metric(name))
        take_metric(r, name, unit, value);
    else if (str_is_nocase(name, "Demangled Name") ||
             (str_is_nocase(name, "Function Name") && !l->name.n))
        buf_set(&l->name, value);
    else if (str_is_nocase(name, "Device Name"))
        buf_set(&l->device_name, value);
    else if (str_is_nocase(name, "Process"))
        l->pid = parse_leading_int(str_after(value, "["));
    else if (str_is_nocase(name, "Grid Size"))
        read_triple(value, l->grid);
    else if (str_is_nocase(name, "Block Size"))
        read_triple(value, l->block);
}

/* Each column is a launch, so the cells are sorted by column. */
static void read_transposed(struct reading *r)
{
    struct gui_cell {
        int64_t column, line, label_length;
    };
    struct sorter *cells = sorter_new();
    struct buf text = {0};
    size_t width = r->rows.csv.count;
    while (!csv_rows_cell(&r->rows, width - 1).n)
        width--;
    while (csv_rows_next(&r->rows)) {
        const struct str label = csv_rows_cell(&r->rows, 0);
        if (r->rows.csv.count < 2 || csv_rows_cell(&r->rows, width).n) {
            skip_row(r);
            continue;
        }
        for (size_t i = 1; i < width && i < r->rows.csv.count; i++) {
            buf_set(&text, label);
            buf_add(&text, csv_rows_cell(&r->rows, i));
            if (text.n > label.n)
                sorter_add(cells, KEY((int64_t)i, (int64_t)r->rows.csv.line, (int64_t)label.n),
                           NO_STR, buf_str(&text));
        }
    }
    for (const struct item *item; (item = sorter_next(cells));) {
        const struct gui_cell at = KEY_AS(struct gui_cell, item->key);
        if (at.column != r->id)
            ncu_start_launch(&r->profile);
        r->rows.csv.line = (uint64_t)at.line;
        take_gui_cell(r, str_head(item->text, (size_t)at.label_length),
                      str_from(item->text, (size_t)at.label_length));
        r->id = at.column;
    }
    sorter_free(cells);
    buf_free(&text);
}

void ncu_read(struct input *in)
{
    struct reading r = {.rows = csv_rows_open(in), .profile = ncu_open(in->name), .id = NONE};
    if (!csv_rows_find_header(&r.rows, is_header))
        die("%s: no line is a header of Nsight Compute's CSV; check --format", in->name);
    if (is_table_header(&r.rows.csv))
        read_tables(&r);
    else
        read_transposed(&r);
    ncu_close(&r.profile);
    columns_clear(&r.units);
    csv_rows_close(&r.rows);
}
