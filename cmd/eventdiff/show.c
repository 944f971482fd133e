#include "show.h"

#include "base/diag.h"
#include "io/output.h"
#include "table/html/document.h"
#include "table/html/format_html.h"
#include "table/html/markup.h"

enum { LEADING_CAUSES = 5, ROWS_OF_A_PAGE = 500 };

/* What a format has no place for goes to standard error. */
static void state(struct printer *p, const struct table *sentences)
{
    vec_each (char *, sentence, &sentences->notes)
        if (p->format->note)
            p->format->note(p, str_of(*sentence));
        else
            inform("%s", *sentence);
}

/* A table that is saved or posted carries its warnings with it. */
static void repeat(struct printer *p, const char *label, const struct table *clauses)
{
    struct buf line = {0};
    vec_each (char *, clause, &clauses->notes) {
        buf_printf(buf_clear(&line), "%s: %s.", label, *clause);
        if (p->format == &format_html)
            html_paragraph("fault", buf_str(&line));
        else if (p->format->note && !output_is_terminal())
            p->format->note(p, buf_str(&line));
    }
    buf_free(&line);
}

static void repeat_verdict(struct printer *p, const struct gate *gate)
{
    repeat(p, "The gate failed", &gate->failures);
    repeat(p, "The gate cannot pass", &gate->refusals);
}

static void show_causes(struct outcome *o, struct printer *p)
{
    const int64_t top = p->top;
    /* Only a page can tell the bars' two directions apart without a legend. */
    for (size_t i = 0; i < o->causes->column_count; i++)
        if (o->causes->columns[i].type == CELL_BAR)
            o->causes->columns[i].title = NULL;
    p->top = o->work ? LEADING_CAUSES : top;
    table_print(o->causes, p);
    p->top = top;
}

static void show_as_text(struct outcome *o, struct printer *p)
{
    state(p, &o->heading.step_times);
    state(p, &o->heading.findings);
    repeat(p, "Note", &o->heading.doubts);
    if (o->causes && (p->format->note || !o->work))
        show_causes(o, p);
    if (o->work) {
        table_print(o->work, p);
        state(p, &o->heading.terms);
    }
    repeat_verdict(p, o->gate);
}

static void print_tile(double ns, const char *title)
{
    buf_text(output(), "<div><b>");
    buf_duration(output(), ns);
    buf_printf(output(), "</b>%s</div>", title);
}

static void print_tiles(const struct run *a, const struct run *b, struct str noise)
{
    const bool by_steps = a->steps.all.count && b->steps.all.count;
    const double before = by_steps ? mean_step_ns(&a->steps.all) : (double)a->work_ns,
                 after = by_steps ? mean_step_ns(&b->steps.all) : (double)b->work_ns;
    buf_text(output(), "<div class=tiles>");
    print_tile(before, by_steps ? "mean step of A" : "work of A");
    print_tile(after, by_steps ? "mean step of B" : "work of B");
    buf_printf(output(), "<div><b>%+.1f%%</b>change<small>%.*s</small></div></div>\n",
               growth_from(before, after), SHOW(noise));
}

static void print_paragraphs(const char *class, const struct table *sentences)
{
    vec_each (char *, sentence, &sentences->notes)
        html_paragraph(class, str_of(*sentence));
}

static void open_page(const struct run *a, const struct run *b)
{
    struct buf title = {0};
    /* Two runs of one job often have traces of the same names. */
    const bool by_folder = a && str_equal(buf_str(&a->name), buf_str(&b->name));
    if (a)
        buf_printf(&title, "A: %.*s, B: ", SHOW(buf_str(by_folder ? &a->long_name : &a->name)));
    buf_add(&title, buf_str(by_folder ? &b->long_name : &b->name));
    document_open(buf_str(&title), ".bar { background: none; } .c0 { background: var(--good); } "
                                   ".c1 { background: var(--bad); }\n");
    buf_free(&title);
}

static void show_as_page(struct outcome *o, struct printer *p)
{
    struct html_allowance allowance = HTML_ALLOWANCE;
    p->state = &allowance;
    p->top = min64(or_else(p->top, ROWS_OF_A_PAGE), ROWS_OF_A_PAGE);
    open_page(o->a, o->b);
    if (o->a)
        print_tiles(o->a, o->b, str_of(buf_cstr(&o->heading.noise)));
    print_paragraphs("lead", &o->heading.findings);
    if (o->heading.step_times.notes.n)
        html_paragraph("note", str_of(o->heading.step_times.notes.at[0]));
    repeat_verdict(p, o->gate);
    repeat(p, "Note", &o->heading.doubts);
    if (o->causes) {
        section_open("causes", "The mean step, by cause");
        table_print(o->causes, p);
        section_close();
    }
    if (o->work) {
        section_open("work", "The work");
        print_paragraphs("note", &o->heading.terms);
        table_print(o->work, p);
        section_close();
    }
    document_close("");
    p->state = NULL;
}

void show(struct outcome *o, struct printer *p)
{
    vec_each (char *, doubt, &o->heading.doubts.notes)
        warning("%s", *doubt);
    (p->format == &format_html ? show_as_page : show_as_text)(o, p);
}
