#include "request.h"

#include <getopt.h>
#include <sys/stat.h>

#include "base/diag.h"
#include "base/number.h"
#include "help.h"
#include "io/cli.h"
#include "io/output.h"
#include "kept.h"

enum { DEFAULT_JOBS_AT_MOST = 64, MOST_JOBS = 1024 };
enum { NO_FOLD = 256, BUFFER_SIZE, VERSION, FIRST_PASSED };

#define SHORT_OPTIONS ":nj:o:qh"
#define FORMS "view|diff|whatif|events"

static const struct option own_options[] = {
    {"dry-run", no_argument, NULL, 'n'},     {"jobs", required_argument, NULL, 'j'},
    {"no-fold", no_argument, NULL, NO_FOLD}, {"output", required_argument, NULL, 'o'},
    {"quiet", no_argument, NULL, 'q'},       {"buffer-size", required_argument, NULL, BUFFER_SIZE},
    {"help", no_argument, NULL, 'h'},        {"version", no_argument, NULL, VERSION}};

/* The table for getopt_long(). The code of a filter's option is FIRST_PASSED and its index here. */
struct known_options {
    VEC(struct option) table;
    VEC(struct passed_option) passed;
};

static void add_name(struct known_options *k, const char *name, bool takes_value, int code)
{
    vec_each (const struct option, taken, &k->table)
        if (strcmp(taken->name, name) == 0)
            return;
    vec_push(&k->table, (struct option){name, takes_value, NULL, code});
}

/* From the end of the pipe to its start, so that of two filters the later gets a plain name. */
static void learn_options(struct known_options *k)
{
    struct buf name = {0};
    for (size_t i = filter_count; i--;) {
        vec_each (const struct help_option, option, &help_of(filters[i])->options) {
            const int code = FIRST_PASSED + (int)k->passed.n;
            vec_push(&k->passed, (struct passed_option){filters[i], option->name, NULL});
            add_name(k, option->name + strlen("--"), option->takes_value, code);
            buf_printf(buf_clear(&name), "%s%s", filters[i], option->name + strlen("-"));
            add_name(k, kept(buf_str(&name)), option->takes_value, code);
        }
    }
    buf_free(&name);
}

static _Noreturn void answer_and_exit(int code)
{
    if (code == 'h')
        help_write(output());
    else
        buf_printf(output(), "traceweir %s\n", TRACEWEIR_VERSION);
    output_close();
    exit(EXIT_SUCCESS);
}

static void take_option(struct request *r, const struct known_options *k, int code)
{
    if (code >= FIRST_PASSED) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): such a code was pushed */
        vec_push(&r->options, k->passed.at[code - FIRST_PASSED]);
        r->options.at[r->options.n - 1].value = optarg;
    } else if (code == 'h' || code == VERSION) {
        answer_and_exit(code);
    } else if (code == 'j') {
        r->jobs = (size_t)option_integer("jobs", optarg, 1, MOST_JOBS);
    }
    r->is_dry_run |= code == 'n';
    r->is_quiet |= code == 'q';
    r->never_folds |= code == NO_FOLD;
    r->output = code == 'o' ? optarg : r->output;
    r->buffer_size = code == BUFFER_SIZE ? optarg : r->buffer_size;
}

static void read_options(struct request *r, int argc, char **argv)
{
    struct known_options k = {0};
    for (size_t i = 0; i < COUNT(own_options); i++)
        vec_push(&k.table, own_options[i]);
    for (int i = 1; i < argc && !k.passed.n; i++)
        if (str_starts(str_of(argv[i]), "--"))
            learn_options(&k);
    vec_push(&k.table, (struct option){0});
    for (int code; (code = getopt_long(argc, argv, SHORT_OPTIONS, k.table.at, NULL)) != -1;) {
        cli_refuse_bad_option(code, argv);
        take_option(r, &k, code);
    }
    free(k.table.at);
    free(k.passed.at);
}

static bool is_view(const char *word)
{
    vec_each (const char *, view, &help_of("report")->views)
        if (strcmp(*view, word) == 0)
            return true;
    return false;
}

/* Whether the first operand is the name of a form or a view, and no trace. */
static bool take_form(struct request *r, const char *word)
{
    struct stat info;
    const int32_t form = str_choice(str_of(word), FORMS);
    if (form > FORM_VIEW)
        r->form = (unsigned)form;
    else if (strpbrk(word, "-./"))
        return false;
    else if (is_view(word))
        r->view = word;
    else if (stat(word, &info) < 0)
        die_usage("'%s' is neither a view nor a file", word);
    return r->form != FORM_VIEW || r->view;
}

static bool has_option(const char *tool, const char *name)
{
    vec_each (const struct help_option, option, &help_of(tool)->options)
        if (strcmp(option->name, name) == 0)
            return true;
    return false;
}

/* report and eventdiff share some options, and only the form tells which of them runs. */
static void give_options_to_printer(struct request *r)
{
    const char *printer = r->form == FORM_DIFF ? "eventdiff" : "report";
    vec_each (struct passed_option, option, &r->options) {
        if (str_choice(str_of(option->tool), "report|eventdiff") < 0)
            continue;
        if (r->form == FORM_EVENTS && has_option("trace2events", option->name))
            option->tool = "trace2events";
        else if (r->form == FORM_EVENTS)
            die_usage("%s is for a table, and events writes a stream", option->name);
        else if (has_option(printer, option->name))
            option->tool = printer;
        else
            die_usage("%s goes with %s", option->name, r->form == FORM_DIFF ? "a view" : "diff");
    }
}

/* A name that starts with a dash would be an option to the filter that gets it. */
static const char *as_operand(const char *path)
{
    if (path[0] != '-' || !path[1])
        return path;
    struct buf relative = {0};
    buf_printf(&relative, "./%s", path);
    path = kept(buf_str(&relative));
    buf_free(&relative);
    return path;
}

static bool has_runs_to_compare(const struct request *r)
{
    if (r->operands.n == 1)
        return request_option(r, "eventdiff", "--budget") != NULL;
    return r->operands.n == 2 &&
           (strcmp(r->operands.at[0], "-") != 0 || strcmp(r->operands.at[1], "-") != 0);
}

void request_parse(struct request *r, int argc, char **argv)
{
    r->jobs = (size_t)min64(cli_usable_cores(), DEFAULT_JOBS_AT_MOST);
    read_options(r, argc, argv);
    for (int i = optind + (optind < argc && take_form(r, argv[optind])); i < argc; i++)
        vec_push(&r->operands, as_operand(argv[i]));
    give_options_to_printer(r);
    if (r->form == FORM_DIFF && !has_runs_to_compare(r))
        die_usage("diff wants two runs, A and B, each a file or a folder; one may be -");
    if (r->form == FORM_WHATIF && !request_option(r, "whatif", NULL))
        die_usage("whatif wants a change, such as --work name:gemm=0.5; the plan view offers some");
    if (!r->operands.n)
        vec_push(&r->operands, cli_inputs(r->operands).at[0]);
}

static bool is_one_of(const struct passed_option *option, const char *tool, const char *names)
{
    return strcmp(option->tool, tool) == 0 &&
           (!names || str_choice(str_of(option->name), names) >= 0);
}

const struct passed_option *request_option(const struct request *r, const char *tool,
                                           const char *names)
{
    const struct passed_option *last = NULL;
    vec_each (const struct passed_option, option, &r->options)
        last = is_one_of(option, tool, names) ? option : last;
    return last;
}

void request_pass(const struct request *r, const char *tool, const char *names,
                  struct words *command)
{
    vec_each (const struct passed_option, option, &r->options) {
        if (!is_one_of(option, tool, names))
            continue;
        vec_push(command, option->name);
        if (option->value)
            vec_push(command, option->value);
    }
}
