#include "fence.h"

#include "tap.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf escape;
static const void *volatile faulted_at;

struct fence fence_new(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (bytes + page - 1) / page * page;
    uint8_t *pages = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED || mprotect(pages + page, size, PROT_READ | PROT_WRITE) != 0)
        tap_bail_out("cannot map %zu bytes", size);
    return (struct fence){pages + page, pages + page + size};
}

void fence_make_read_only(const struct fence *fence)
{
    if (mprotect(fence->start, (size_t)(fence->end - fence->start), PROT_READ) != 0)
        tap_bail_out("cannot protect a buffer");
}

static void leave_action(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    /* A fault with no address must not pass for success. */
    faulted_at = fault->si_addr != NULL ? fault->si_addr : &escape;
    siglongjmp(escape, 1);
}

const void *address_of_fault(void (*action)(void *), void *argument)
{
    struct sigaction catching = {.sa_sigaction = leave_action, .sa_flags = SA_SIGINFO};
    struct sigaction before;

    faulted_at = NULL;
    sigaction(SIGSEGV, &catching, &before);
    if (sigsetjmp(escape, 1) == 0)
        action(argument);
    sigaction(SIGSEGV, &before, NULL);
    return faulted_at;
}
