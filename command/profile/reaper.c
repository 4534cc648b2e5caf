/*
 * Runs a command for `fastaes profile`, and waits for it and for every process that it leaves
 * behind. As their reaper it sees a daemon that has gone into the background, and its CPU time.
 *
 * usage: fastaes-reaper DESCRIPTOR PRELOAD PATH NAME [ARGUMENT...]
 * Writes lines to DESCRIPTOR: "started PID", "failed ERRNO", "ended WAIT_STATUS", and
 * "cpu MICROSECONDS" so far. The signal SIGRTMAX - N makes it forget a pending signal N.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126 };

static long long microseconds(struct timeval time)
{
    return time.tv_sec * 1000000LL + time.tv_usec;
}

/* Returns whether any child is still alive. */
static bool reap(pid_t command, int news)
{
    int status;
    pid_t child;
    struct rusage usage;

    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        (void)getrusage(RUSAGE_CHILDREN, &usage);
        dprintf(news, "cpu %lld\n", microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
        if (child == command)
            dprintf(news, "ended %d\n", status);
    }
    return child == 0;
}

static void wait_for_news(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (int number = SIGRTMIN; number < SIGRTMAX; number++)
        sigaddset(&signals, number);

    int number = sigwaitinfo(&signals, NULL);

    if (number >= SIGRTMIN) {
        sigemptyset(&signals);
        sigaddset(&signals, SIGRTMAX - number);
        (void)sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
}

int main(int argc, char **argv)
{
    sigset_t all, before;

    if (argc < 5) {
        (void)fputs("This program is a helper of the fastaes command.\n", stderr);
        return 2;
    }

    int news = (int)strtol(argv[1], NULL, 10);

    /* Signals are for the command. They stay pending here, where Fastaes::Profile::Job looks. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    (void)fcntl(news, F_SETFD, FD_CLOEXEC);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t command = fork();

    if (command == 0) {
        dprintf(news, "started %d\n", getpid());
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (setenv("LD_PRELOAD", argv[2], 1) == 0)
            execvp(argv[3], argv + 4);
    }
    if (command <= 0) {
        int cause = errno;

        dprintf(news, "failed %d\n", cause);
        (void)fprintf(stderr, "fastaes: cannot run %s: %s\n", argv[3], strerror(cause));
        return CANNOT_RUN;
    }
    while (reap(command, news))
        wait_for_news();
    return 0;
}
