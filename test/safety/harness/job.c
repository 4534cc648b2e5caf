#include "job.h"

struct workload workload;

/* Out of line, so that no secret stays in a register that the module would save on its stack. */
__attribute__((noinline)) void job_forge(const struct job *job, uint8_t *tag)
{
    for (size_t i = 0; job->is_forged && i < BLOCK_BYTES; i++)
        tag[i] ^= workload.secrets.forgery[i];
}

void job_switch_to_copy(struct job *job)
{
    void *original = job->context;

    if (!job->is_split)
        return;
    WATCH("copy_context", job->context = job->cipher.copy_context(original));
    WATCH("free_context", job->cipher.free_context(original));
}
