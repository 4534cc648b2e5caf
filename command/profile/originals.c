/*
 * Most programs link libcrypto, and RTLD_NEXT finds it. But Python and its like load it with a
 * plug-in, where only that plug-in sees it, and two plug-ins may bring different copies. Each
 * caller must then be sent on to its own copy.
 */
#include "originals.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>

/* Every libcrypto has the first, and only OpenSSL 3 and later the second. We export neither. */
static const char any_libcrypto[] = "EVP_CIPHER_CTX_new";
static const char modern_libcrypto[] = "OPENSSL_version_major";

/* A loaded program or library. The main program's name is empty. */
struct object {
    const char *name;
    size_t rank;          /* in the order of loading */
    uintptr_t start, end; /* of one segment */
};

struct client {
    atomic_bool is_ready;
    bool has_libcrypto;
    uintptr_t start, end;
    struct originals originals;
};

enum { MAX_CLIENTS = 256 };

/* The libcrypto that the program itself links, and its major release or 0. */
static struct originals linked;
static atomic_uint linked_major;

static struct client clients[MAX_CLIENTS];
static atomic_size_t client_count;
static _Thread_local const struct originals *latest;

struct search {
    uintptr_t address;
    size_t rank;
    struct object found;
};

static int match_object(struct dl_phdr_info *info, size_t size ossl_unused, void *data)
{
    struct search *search = data;

    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + info->dlpi_phdr[i].p_memsz;

        if (info->dlpi_phdr[i].p_type == PT_LOAD &&
            (search->found.rank == search->rank ||
             (start <= search->address && search->address < end))) {
            search->found = (struct object){info->dlpi_name, search->found.rank, start, end};
            return true;
        }
    }
    search->found.rank++;
    return false;
}

/* The object at that address or of that rank. Its name is NULL if there is none. */
static struct object find_object(const void *address, size_t rank)
{
    struct search search = {.address = (uintptr_t)address, .rank = rank};

    dl_iterate_phdr(match_object, &search);
    return search.found;
}

static struct object object_at(const void *address)
{
    return find_object(address, SIZE_MAX);
}

static void *open_loaded(struct object object)
{
    return object.name != NULL && object.name[0] != '\0'
               ? dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD)
               : NULL;
}

/* The major release of the first libcrypto that all objects see, if that is 3 or later, or 0. */
static unsigned global_major(void)
{
    unsigned (*major)(void) = dlsym(RTLD_NEXT, modern_libcrypto);

    return major != NULL ? major() : 0;
}

/* An address in the libcrypto that the dynamic linker gave this object, or NULL. */
static void *libcrypto_of(struct object object, unsigned major)
{
    void *handle = open_loaded(object);
    void *own = handle != NULL ? dlsym(handle, any_libcrypto) : NULL;
    void *global = global_major() == major ? dlsym(RTLD_NEXT, modern_libcrypto) : NULL;

    if (handle != NULL)
        dlclose(handle);
    return global != NULL && (own == NULL || object_at(global).rank < object.rank) ? global : own;
}

static intptr_t missing(void)
{
    return 0;
}

static void *look_up(void *handle, const char *name)
{
    void *function = handle != NULL ? dlsym(handle, name) : NULL;

    return function != NULL ? function : (void *)missing;
}

static void fill(struct originals *originals, void *handle)
{
#define LOOK_UP(name) originals->name = look_up(handle, #name);
    EACH_ORIGINAL(LOOK_UP)
}

bool originals_prepare(void)
{
    unsigned major = global_major();

    if (major != 0)
        fill(&linked, RTLD_NEXT);
    linked_major = major;
    (void)dlerror();
    return major != 0;
}

/* The handle stays open, so that the functions stay loaded. */
static const struct client *add_client(struct object object, unsigned major)
{
    size_t index = atomic_fetch_add(&client_count, 1);

    if (index >= MAX_CLIENTS)
        return NULL;

    struct client *client = &clients[index];
    void *handle = open_loaded(object_at(libcrypto_of(object, major)));

    client->start = object.start;
    client->end = object.end;
    client->has_libcrypto = handle != NULL;
    fill(&client->originals, handle);
    atomic_store(&client->is_ready, true);
    return client;
}

static const struct client *known_client(uintptr_t caller)
{
    for (size_t i = 0; i < MAX_CLIENTS && i < client_count; i++)
        if (clients[i].is_ready && clients[i].start <= caller && caller < clients[i].end)
            return &clients[i];
    return NULL;
}

static const struct originals *first_libcrypto(unsigned major)
{
    static _Thread_local struct originals first;
    void *address = NULL;

    for (size_t rank = 0; address == NULL && find_object(NULL, rank).name != NULL; rank++)
        address = libcrypto_of(find_object(NULL, rank), major);
    fill(&first, open_loaded(object_at(address)));
    if (address != NULL)
        latest = &first;
    return &first;
}

/*
 * After a tail call, the return address lies in the caller's caller, which may have no libcrypto.
 * The one that this thread used last is then the best guess.
 */
static const struct originals *choose(const struct client *client)
{
    if (client != NULL && client->has_libcrypto)
        latest = &client->originals;
    return latest;
}

static const struct originals *search_for(const void *caller, unsigned major,
                                          const struct client *client)
{
    int saved_errno = errno;
    struct object object = object_at(caller);
    const struct originals *originals =
        choose(client == NULL && object.name != NULL ? add_client(object, major) : client);

    if (originals == NULL)
        originals = first_libcrypto(major);
    (void)dlerror();
    errno = saved_errno;
    return originals;
}

const struct originals *originals_for(const void *caller, unsigned major)
{
    if (linked_major == major)
        return &linked;

    const struct client *client = known_client((uintptr_t)caller);

    return client != NULL && choose(client) != NULL ? latest : search_for(caller, major, client);
}
