#include "pipeline.h"

#include "siblings.h"

struct words *pipeline_add(struct pipeline *p, const char *tool)
{
    vec_push(&p->stages, (struct words){0});
    struct words *stage = &p->stages.at[p->stages.n - 1];
    vec_push(stage, tool);
    return stage;
}

static void buf_input(struct buf *b, const struct pipeline *input)
{
    if (!input->stages.n) {
        buf_shell_word(b, str_of(input->file));
        return;
    }
    buf_text(b, "<(");
    buf_pipeline(b, input);
    buf_char(b, ')');
}

void buf_pipeline(struct buf *b, const struct pipeline *p)
{
    vec_each (const struct words, stage, &p->stages) {
        const bool is_first = stage == p->stages.at;
        buf_text(b, is_first ? "" : " | ");
        buf_sibling(b, stage->at[0]);
        for (size_t i = 1; i < stage->n; i++) {
            buf_char(b, ' ');
            buf_shell_word(b, str_of(stage->at[i]));
        }
        for (size_t i = 0; is_first && i < p->inputs.n; i++) {
            buf_char(b, ' ');
            buf_input(b, p->inputs.at[i]);
        }
    }
}

void pipeline_free(struct pipeline *p)
{
    vec_each (struct words, stage, &p->stages)
        free(stage->at);
    for (size_t i = 0; i < p->inputs.n; i++)
        pipeline_free(p->inputs.at[i]);
    free(p->stages.at);
    free(p->inputs.at);
    free(p);
}
