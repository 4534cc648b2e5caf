/* The module inside a process: unloading, library contexts, threads, forks and randomness. */
#include "library.h"
#include "reference.h"
#include "seeded.h"
#include "tap.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <openssl/err.h>
#include <openssl/proverr.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The text is long enough to make every kernel's keys grow. */
enum { KEY_BYTES = 32, IV_BYTES = 12, TEXT_BYTES = 9000, THREADS = 4 };

static uint8_t key[KEY_BYTES], iv[40], plaintext[TEXT_BYTES], ciphertext[TEXT_BYTES];
static struct reference_key schedule;
static block tag;

static EVP_CIPHER_CTX *new_keyed_context(const struct library *library)
{
    EVP_CIPHER *cipher = library_fetch(library, "GCM", KEY_BYTES);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    if (context == NULL || !EVP_EncryptInit_ex2(context, cipher, key, NULL, NULL))
        tap_bail_out("cannot make a context");
    EVP_CIPHER_free(cipher);
    return context;
}

static bool seals_right(EVP_CIPHER_CTX *context)
{
    uint8_t out[TEXT_BYTES], out_tag[BLOCK_BYTES];
    int length;

    return EVP_EncryptInit_ex2(context, NULL, NULL, iv, NULL) &&
           EVP_EncryptUpdate(context, out, &length, plaintext, TEXT_BYTES) &&
           EVP_EncryptFinal_ex(context, NULL, &length) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, BLOCK_BYTES, out_tag) > 0 &&
           memcmp(out, ciphertext, TEXT_BYTES) == 0 && memcmp(out_tag, tag.bytes, BLOCK_BYTES) == 0;
}

static void *seal_in_copies(void *original)
{
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    bool works = copy != NULL;

    for (size_t i = 0; works && i < (is_light_run() ? 3 : 200); i++)
        works = EVP_CIPHER_CTX_copy(copy, original) && seals_right(copy);
    EVP_CIPHER_CTX_free(copy);
    return works ? original : NULL;
}

static bool threads_copy_one_context(EVP_CIPHER_CTX *context)
{
    pthread_t threads[THREADS];
    bool works = true;

    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, seal_in_copies, context) != 0)
            tap_bail_out("cannot start a thread");
    for (size_t i = 0; i < THREADS; i++) {
        void *result = NULL;

        works &= pthread_join(threads[i], &result) == 0 && result != NULL;
    }
    return works && seals_right(context);
}

/* Each kernel is loaded while this one, in another library context, has a live cipher. */
static EVP_CIPHER_CTX *neighbour;

static void test_kernel(const struct library *library)
{
    EVP_CIPHER_CTX *context = new_keyed_context(library);

    tap_ok(threads_copy_one_context(context), "%s: threads copy one context", library->label);
    tap_ok(seals_right(neighbour), "%s: another library context is undisturbed", library->label);
    EVP_CIPHER_CTX_free(context);
}

static void test_unloading(void)
{
    struct library library = library_open("fastaes");
    EVP_CIPHER_CTX *context = new_keyed_context(&library);

    tap_ok(OSSL_PROVIDER_unload(library.provider) && seal_in_copies(context) != NULL &&
               seals_right(context),
           "a context outlives OSSL_PROVIDER_unload");
    EVP_CIPHER_CTX_free(context);
    OSSL_LIB_CTX_free(library.context);
}

static bool draw_iv(const EVP_CIPHER_CTX *keyed, uint8_t drawn[IV_BYTES])
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length;
    bool works = context != NULL && EVP_CIPHER_CTX_copy(context, keyed) &&
                 EVP_EncryptFinal_ex(context, NULL, &length) &&
                 EVP_CIPHER_CTX_get_updated_iv(context, drawn, IV_BYTES);

    EVP_CIPHER_CTX_free(context);
    return works;
}

static bool child_draws_another_iv(const EVP_CIPHER_CTX *keyed)
{
    uint8_t *of_child =
        mmap(NULL, IV_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint8_t of_parent[IV_BYTES];
    int status = -1;

    if (of_child == MAP_FAILED || !draw_iv(keyed, of_parent))
        return false;

    pid_t child = fork();

    if (child == 0)
        _exit(draw_iv(keyed, of_child) ? 0 : 1);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 &&
           draw_iv(keyed, of_parent) && memcmp(of_parent, of_child, IV_BYTES) != 0;
}

static bool nothing_is_sealed_without_randomness(EVP_CIPHER_CTX *context)
{
    uint8_t out = 0;
    int length;

    ERR_clear_error();
    return !EVP_EncryptUpdate(context, &out, &length, plaintext, 1) && out == 0 &&
           ERR_GET_REASON(ERR_peek_error()) == PROV_R_ERROR_RETRIEVING_ENTROPY &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IV_FIXED, 4, iv) <= 0 &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_IV_GEN, 1, &out) <= 0;
}

/* As a sandbox would. It lasts until the calling thread ends. */
static bool deny_getrandom(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrandom, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof rules[0], rules};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static void *test_without_getrandom(void *context)
{
    if (deny_getrandom())
        tap_ok(nothing_is_sealed_without_randomness(context), "no randomness means no message");
    else
        tap_skip("making getrandom fail needs seccomp");
    return NULL;
}

static void test_randomness(const struct library *library)
{
    EVP_CIPHER_CTX *context = new_keyed_context(library);
    pthread_t sandboxed;

    tap_ok(child_draws_another_iv(context), "a forked child does not repeat its parent's IV");
    if (pthread_create(&sandboxed, NULL, test_without_getrandom, context) != 0 ||
        pthread_join(sandboxed, NULL) != 0)
        tap_bail_out("cannot run a thread");
    EVP_CIPHER_CTX_free(context);
}

static bool gmac_is_right(const struct library *library)
{
    struct reference_message message = {iv, plaintext, NULL, sizeof iv, TEXT_BYTES, 0};
    block expected = reference_gcm_seal(&schedule, &message, NULL), mac;
    char name[] = "AES-256-GCM", properties[] = "provider=fastaes";
    const OSSL_PARAM list[] = {
        OSSL_PARAM_utf8_string("cipher", name, sizeof name - 1),
        OSSL_PARAM_utf8_string("properties", properties, sizeof properties - 1),
        OSSL_PARAM_octet_string("iv", iv, sizeof iv), OSSL_PARAM_END};

    return EVP_Q_mac(library->context, "GMAC", NULL, NULL, list, key, KEY_BYTES, plaintext,
                     TEXT_BYTES, mac.bytes, sizeof mac, NULL) != NULL &&
           memcmp(mac.bytes, expected.bytes, BLOCK_BYTES) == 0;
}

static void test_beside_default(void)
{
    struct library library = library_open("fastaes");
    OSSL_PROVIDER *openssl = OSSL_PROVIDER_load(library.context, "default");
    uint8_t first[IV_BYTES], second[IV_BYTES];

    if (openssl == NULL || !EVP_set_default_properties(library.context, "?fastaes.preferred=yes"))
        tap_bail_out("cannot prefer fastaes to the default provider");

    EVP_CIPHER_CTX *context = new_keyed_context(&library);

    tap_ok(draw_iv(context, first) && RAND_bytes_ex(library.context, first, IV_BYTES, 0) == 1 &&
               RAND_bytes_ex(library.context, second, IV_BYTES, 0) == 1 &&
               memcmp(first, second, IV_BYTES) != 0,
           "OpenSSL's random generator works while fastaes is preferred");
    tap_ok(gmac_is_right(&library), "OpenSSL's GMAC runs on fastaes");
    EVP_CIPHER_CTX_free(context);
    OSSL_PROVIDER_unload(openssl);
    library_close(&library);
}

static void test_report(const struct library *library)
{
    char name[8] = "unnamed";
    int status = 0;
    OSSL_PARAM request[] = {OSSL_PARAM_int("status", &status), OSSL_PARAM_int("unknown", NULL),
                            OSSL_PARAM_utf8_string("name", name, sizeof name), OSSL_PARAM_END};
    const OSSL_PARAM *offered = OSSL_PROVIDER_gettable_params(library->provider);

    tap_ok(OSSL_PARAM_locate_const(offered, "version") != NULL &&
               strcmp(library_text(library, "version"), FASTAES_VERSION) == 0,
           "the provider reports version " FASTAES_VERSION);
    tap_ok(OSSL_PROVIDER_get_params(library->provider, request) && status == 1 &&
               strcmp(name, "fastaes") == 0,
           "and its name and status");
    request[2].data_size = 3;
    tap_ok(!OSSL_PROVIDER_get_params(library->provider, request), "but not into too little room");
    ERR_clear_error();
}

/* What does not depend on the kernel is tested with the first alone. */
static void test_library(const struct library *library)
{
    static struct library first;

    if (neighbour == NULL) {
        test_report(library);
        test_unloading();
        test_randomness(library);
        test_beside_default();
        first = library_open("fastaes");
        neighbour = new_keyed_context(&first);
    }
    test_kernel(library);
}

int main(void)
{
    struct reference_message message = {iv, NULL, plaintext, IV_BYTES, 0, TEXT_BYTES};
    uint64_t seed = 1;

    seeded_fill(&seed, key, sizeof key);
    seeded_fill(&seed, iv, sizeof iv);
    seeded_fill(&seed, plaintext, sizeof plaintext);
    reference_expand_key(&schedule, key, KEY_BYTES);
    tag = reference_gcm_seal(&schedule, &message, ciphertext);
    for_each_library(test_library);
    return tap_done();
}
