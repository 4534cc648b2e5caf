/* Through libcrypto, fastaes runs on the small stacks that OpenSSL's own AES runs on. */
#include "each_kernel.h"
#include "tap.h"

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREAD_BYTES = 16 * 1024, SIGNAL_BYTES = 10 * 1024, GUARD_BYTES = 64 * 1024 };

static const char *provider_name;
static EVP_CIPHER *cipher;
static EVP_CIPHER_CTX *context;
static volatile sig_atomic_t has_sealed;

/* The process's first call into libcrypto, which reads the config and loads the module. */
static void *fetch(void *unused)
{
    cipher = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);
    return unused;
}

static void seal(int signal_number ossl_unused)
{
    static uint8_t text[16384];
    int length;

    has_sealed = EVP_EncryptInit_ex2(context, cipher, text, text, NULL) &&
                 EVP_EncryptUpdate(context, text, &length, text, sizeof text) &&
                 EVP_EncryptFinal_ex(context, text, &length);
}

static bool has_fetched(void)
{
    return cipher != NULL && strcasecmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
                                        provider_name) == 0;
}

static bool fetches_on_small_thread(void)
{
    pthread_attr_t small;
    pthread_t thread;

    return pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, THREAD_BYTES) == 0 &&
           pthread_create(&thread, &small, fetch, NULL) == 0 && pthread_join(thread, NULL) == 0 &&
           has_fetched();
}

static bool seals_in_signal(void)
{
    uint8_t *guard = mmap(NULL, GUARD_BYTES + SIGNAL_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)fetch(NULL);
    context = EVP_CIPHER_CTX_new();
    return has_fetched() && guard != MAP_FAILED && mprotect(guard, GUARD_BYTES, PROT_NONE) == 0 &&
           sigaltstack(&(stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = SIGNAL_BYTES}, NULL) ==
               0 &&
           sigaction(SIGUSR1, &(struct sigaction){.sa_handler = seal, .sa_flags = SA_ONSTACK},
                     NULL) == 0 &&
           raise(SIGUSR1) == 0 && has_sealed;
}

/* In a process of its own, so that libcrypto is new there, and a crash is an answer. */
static bool survives(bool (*attempt)(void), const char *config, const char *name)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        provider_name = name;
        _exit(setenv("OPENSSL_CONF", config, 1) != 0 ||
              setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 || !attempt());
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void check(const struct kernel_case *each, bool (*attempt)(void), const char *what)
{
    char config[4096];
    const char *source = getenv("FASTAES_SOURCE");

    (void)snprintf(config, sizeof config, "%s/conf/openssl.cnf", source != NULL ? source : ".");
    if (survives(attempt, "/dev/null", "default"))
        tap_ok(survives(attempt, config, "fastaes"), "%s: %s", each->label, what);
    else
        tap_skip("OpenSSL's own AES cannot run on such a small stack here");
}

static void check_kernel(const struct kernel_case *each)
{
    if (!each->can_be_forced)
        return;
    setenv("FASTAES_KERNEL", each->kernel_setting, 1);
    setenv("FASTAES_GHASH", each->ghash_setting, 1);
    check(each, fetches_on_small_thread, "a thread of 16 KiB makes the first fetch");
    check(each, seals_in_signal, "GCM runs on a signal stack of 10 KiB");
}

int main(void)
{
    for_each_kernel(check_kernel);
    return tap_done();
}
