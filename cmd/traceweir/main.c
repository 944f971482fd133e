/*
 * Starts the filters, and holds no analysis. request.c reads the command line, parts.c divides the
 * traces, stages.c picks the filters, and run.c runs them.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "io/cli.h"
#include "io/output.h"
#include "run.h"
#include "siblings.h"
#include "stages.h"

/* The stages that wait for many ranks should not find a mistyped option only then. */
static void try_options(const struct pipeline *p)
{
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    vec_each (const struct words, stage, &p->stages) {
        if (stage->n == 1)
            continue;
        struct words command = {0};
        vec_each (const char *, word, stage)
            vec_push(&command, *word);
        vec_push(&command, "--output=-");
        for (size_t i = 0; stage == p->stages.at && i < p->inputs.n; i++)
            vec_push(&command, "/dev/null");
        struct answer a = sibling_ask(command, nothing);
        free(command.at);
        if (WIFEXITED(a.status) && WEXITSTATUS(a.status) == EXIT_USAGE)
            end_as(stage->at[0], a.status, buf_str(&a.errors));
        answer_free(&a);
    }
    close(nothing);
}

int main(int argc, char **argv)
{
    static struct request request;
    static struct pipeline *pipeline;
    cli_occupy_standard_files();
    /* If whoever started this program ignores it, waitpid() would have no status to give. */
    signal(SIGCHLD, SIG_DFL);
    siblings_find(argv[0]);
    request_parse(&request, argc, argv);
    diag_init("traceweir", request.is_quiet);
    pipeline = stages_for(&request);
    if (request.is_dry_run) {
        buf_pipeline(output(), pipeline);
        buf_char(output(), '\n');
        output_close();
    } else {
        if (pipeline->inputs.n)
            try_options(pipeline);
        run_pipeline(pipeline, request.jobs);
    }
    pipeline_free(pipeline);
    return EXIT_SUCCESS;
}
