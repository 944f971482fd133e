/*
 * Each pipeline is a job. One that is the input of another writes a file in a temporary folder,
 * and that other starts when all its inputs are whole.
 *
 * When a stage fails, the stages after it fail too, since their stream is cut, and those before it
 * get SIGPIPE. Only the first cause is worth reading. So each stage's standard error is a pipe to
 * this program, which passes it on once it knows how the stage ended. The end of that pipe also
 * tells that the stage has ended, so one poll() waits for everything.
 */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/escape.h"
#include "io/pipe.h"
#include "io/temporary.h"
#include "messages.h"
#include "siblings.h"

enum { PROGRESS_STEP_MS = 200 };
/* Linux lets a user's pipes have 64 MiB in all, and past that gives every new one only 8 KiB. */
enum { ALL_PIPES = 40 << 20, PIPES_OF_A_JOB = 5 };
enum { LARGEST_PIPE = 1 << 20, SMALLEST_PIPE = 128 << 10, ERROR_PIPE = 4 << 10 };

struct job {
    const struct pipeline *pipeline;
    struct job *reader;  /* the job that this is an input of; NULL for the last */
    struct buf path;     /* of what it writes for that job */
    struct words inputs; /* the paths of its own */
    size_t inputs_left, stages_left;
    bool has_started;
};

struct process {
    struct job *job;
    const char *tool;
    pid_t pid;
    int errors; /* the pipe from its standard error; -1 once it has ended */
    struct buf said;
    int status;
    bool was_stopped; /* by this program */
};

/* Static, because whatever ends the program must find the processes and the files. */
static VEC(struct job *) all_jobs;
static VEC(struct process) processes; /* of the jobs that run, each job's in their order */
static struct buf folder;
static size_t pipe_size = LARGEST_PIPE;
static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < COUNT(fatal); i++)
        if (signal(fatal[i], note_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
}

static void reap(struct process *p)
{
    close(p->errors);
    p->errors = -1;
    waitpid(p->pid, &p->status, 0);
}

static void stop_processes(void)
{
    /* From the last to the first, or one might fail on its cut input and be taken for the cause. */
    for (size_t i = processes.n; i--;) {
        struct process *p = &processes.at[i];
        p->was_stopped |= p->errors >= 0;
        /* One that was suspended would not act on the first signal. */
        if (p->errors >= 0 && kill(p->pid, SIGTERM) == 0)
            kill(p->pid, SIGCONT);
    }
    vec_each (struct process, p, &processes) {
        while (p->errors >= 0)
            if (!read_some(p->errors, &p->said))
                reap(p);
    }
}

static void clean_up(void)
{
    stop_processes();
    for (size_t i = 0; i < all_jobs.n; i++)
        if (all_jobs.at[i]->path.n)
            unlink(all_jobs.at[i]->path.p);
    if (folder.n)
        rmdir(folder.p);
    diag_flush();
}

/* Lists the jobs, each after its inputs. */
static struct job *add_jobs(const struct pipeline *p, struct job *reader)
{
    struct job *job = xzalloc(sizeof *job);
    *job = (struct job){.pipeline = p, .reader = reader};
    for (size_t i = 0; i < p->inputs.n; i++) {
        const struct pipeline *input = p->inputs.at[i];
        const char *path = input->stages.n ? add_jobs(input, job)->path.p : input->file;
        vec_push(&job->inputs, path);
        job->inputs_left += input->stages.n > 0;
    }
    if (reader && !folder.n)
        temporary_folder_make(&folder);
    if (reader)
        buf_printf(&job->path, "%s/%zu.events", folder.p, all_jobs.n);
    vec_push(&all_jobs, job);
    return job;
}

static _Noreturn void fail_to_start(const char *tool)
{
    die("cannot start %s: %s; lower --jobs", tool, strerror(errno));
}

static void start_stage(struct job *job, const struct words *stage, int input, int output)
{
    const bool is_first = stage == job->pipeline->stages.at;
    struct words command = {0};
    vec_each (const char *, word, stage)
        vec_push(&command, *word);
    for (size_t i = 0; is_first && i < job->inputs.n; i++)
        vec_push(&command, job->inputs.at[i]);
    int errors[2];
    if (!private_pipe(errors))
        fail_to_start(stage->at[0]);
    pipe_resize(errors[1], ERROR_PIPE);
    /* Nothing can fail before the only reader of a trace, so it may show its own progress. */
    const bool speaks_itself = is_first && all_jobs.n == 1;
    if (speaks_itself)
        fcntl(errors[1], F_SETFD, 0);
    const pid_t pid =
        sibling_start(command, (int[]){input, output, speaks_itself ? STDERR_FILENO : errors[1]});
    if (pid < 0)
        fail_to_start(stage->at[0]);
    close(errors[1]);
    free(command.at);
    vec_push(&processes,
             (struct process){.job = job, .tool = stage->at[0], .pid = pid, .errors = errors[0]});
}

static void start_job(struct job *job)
{
    const struct pipeline *p = job->pipeline;
    int input = STDIN_FILENO;
    for (size_t i = 0; i < p->stages.n; i++) {
        int next[2] = {-1, STDOUT_FILENO};
        const bool is_last = i + 1 == p->stages.n;
        if (!is_last && !private_pipe(next))
            fail_to_start(p->stages.at[i].at[0]);
        if (!is_last)
            pipe_resize(next[1], pipe_size);
        if (is_last && job->reader)
            next[1] = temporary_create(job->path.p);
        start_stage(job, &p->stages.at[i], input, next[1]);
        if (input != STDIN_FILENO)
            close(input);
        if (next[1] != STDOUT_FILENO)
            close(next[1]);
        input = next[0];
    }
    job->has_started = true;
    job->stages_left = p->stages.n;
}

/* What the stage said, with the user's traces in the place of the temporary files made of them. */
static struct str said_by(struct process *p)
{
    for (size_t i = 0; i < p->job->inputs.n && p->said.n; i++) {
        const char *path = p->job->inputs.at[i], *trace = p->job->pipeline->inputs.at[i]->trace;
        if (!trace || !str_has(buf_str(&p->said), path))
            continue;
        struct buf named = {0};
        const char *rest = buf_cstr(&p->said);
        for (const char *at; (at = strstr(rest, path)); rest = at + strlen(path)) {
            buf_add(&named, str_between(rest, at));
            buf_printable(&named, str_of(trace));
        }
        buf_text(&named, rest);
        buf_free(&p->said);
        p->said = named;
    }
    return buf_str(&p->said);
}

static bool is_first_cause(const struct process *p)
{
    const int ending = WIFSIGNALED(p->status) ? WTERMSIG(p->status) : 0;
    return p->status && ending != SIGPIPE && !(ending == SIGTERM && p->was_stopped);
}

/* The stage that was seen to fail may only have followed an earlier one of its job. */
static _Noreturn void fail(struct process *seen)
{
    clean_up();
    if (caught_signal)
        end_by_signal(caught_signal);
    struct process *cause = seen;
    for (struct process *p = processes.at + processes.n; p-- > processes.at;)
        if (p->job == seen->job && is_first_cause(p) && (p < seen || !is_first_cause(seen)))
            cause = p;
    static struct buf text;
    buf_messages(&text, said_by(cause), cause->job->pipeline->trace);
    end_as(cause->tool, cause->status, buf_str(&text));
}

static void end_process(struct process *p)
{
    reap(p);
    if (p->status)
        fail(p);
    messages_show(said_by(p), p->job->pipeline->trace);
    buf_free(&p->said);
    p->job->stages_left--;
}

static void wait_for_news(void)
{
    struct pollfd *pipes = xzalloc(processes.n * sizeof *pipes);
    for (size_t i = 0; i < processes.n; i++)
        pipes[i] = (struct pollfd){.fd = processes.at[i].errors, .events = POLLIN};
    const bool has_news = poll(pipes, (nfds_t)processes.n, PROGRESS_STEP_MS) > 0;
    struct process *ended = NULL;
    for (size_t i = 0; has_news && !ended && i < processes.n; i++)
        if (pipes[i].revents && !read_some(pipes[i].fd, &processes.at[i].said))
            ended = &processes.at[i];
    free(pipes);
    if (ended)
        end_process(ended);
}

/* Takes the processes of a job that is done off the list, and returns that job. NULL if none is. */
static struct job *take_finished_job(void)
{
    struct job *done = NULL;
    size_t kept = 0;
    vec_each (struct process, p, &processes) {
        if (p->job->stages_left)
            processes.at[kept++] = *p;
        else
            done = p->job;
    }
    processes.n = kept;
    return done;
}

static size_t start_ready_jobs(size_t most)
{
    size_t started = 0;
    for (size_t i = 0; i < all_jobs.n && started < most; i++) {
        struct job *job = all_jobs.at[i];
        if (job->has_started || job->inputs_left)
            continue;
        if (job->inputs.n)
            messages_count_the_rest();
        start_job(job);
        started++;
    }
    return started;
}

void run_pipeline(const struct pipeline *p, size_t jobs)
{
    catch_signals();
    atexit(clean_up);
    add_jobs(p, NULL);
    while (pipe_size > SMALLEST_PIPE &&
           pipe_size * PIPES_OF_A_JOB * (jobs < all_jobs.n ? jobs : all_jobs.n) > ALL_PIPES)
        pipe_size /= 2;
    uint64_t bytes = 0, bytes_done = 0;
    for (size_t i = 0; i < all_jobs.n; i++)
        bytes += all_jobs.at[i]->reader ? all_jobs.at[i]->pipeline->bytes : 0;

    for (size_t running = start_ready_jobs(jobs); running && !caught_signal;) {
        if (bytes)
            progress("read", bytes_done, bytes);
        wait_for_news();
        const struct job *done = take_finished_job();
        if (!done)
            continue;
        running--;
        if (done->reader) {
            done->reader->inputs_left--;
            bytes_done += done->pipeline->bytes;
        }
        running += start_ready_jobs(jobs - running);
    }
    if (caught_signal) {
        clean_up();
        end_by_signal(caught_signal);
    }
}
