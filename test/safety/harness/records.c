#include "records.h"

#include "secret.h"

#include <string.h>

enum { NONCE_BYTES = 8, SSL_3_0 = 0x300, TLS_1_0 = 0x301, TLS_1_2 = 0x303 };

static void announce_gcm_record(const struct job *job, size_t bytes)
{
    uint8_t header[TLS_HEADER_BYTES] = {[11] = (uint8_t)(bytes >> 8), (uint8_t)bytes};

    CALL(set, OCTETS("tlsivfixed", workload.public_bytes, SIZE_MAX));
    CALL(set, OCTETS("tlsaad", header, sizeof header));
}

void run_gcm_record(struct job *job)
{
    uint8_t *record = workload.sealed;
    size_t bytes = NONCE_BYTES + job->text_bytes + BLOCK_BYTES;

    workload.tag = memset(record + bytes - BLOCK_BYTES, 0, BLOCK_BYTES);
    memcpy(record + NONCE_BYTES, workload.secrets.plaintext, job->text_bytes);
    CALL(encrypt_init, job->key, job->key_bytes, NULL, 0, NULL);
    announce_gcm_record(job, bytes - BLOCK_BYTES);
    CALL(update, record, &workload.written, bytes, record, bytes);

    job_forge(job, record + bytes - BLOCK_BYTES);
    CALL(decrypt_init, NULL, 0, NULL, 0, NULL);
    announce_gcm_record(job, bytes);
    EXPECT(!job->is_forged, update, record, &workload.written, bytes, record, bytes);
}

/* All ones if a <= b. */
static uint8_t mask_if_at_most(size_t a, size_t b)
{
    return (uint8_t) ~(secret_barrier((uint64_t)b - a) >> 56);
}

/*
 * Overwrites the end of the record with padding, whose first byte gets `spoiler` XORed onto it.
 * This does not branch on a secret either, and is out of line for the reason that job_forge is.
 */
__attribute__((noinline)) static void pad_secretly(uint8_t *end, size_t room, bool must_be_bad,
                                                   bool may_be_bad)
{
    size_t longest = UINT8_MAX;

    while (longest >= room)
        longest /= 2;

    uint8_t length = (uint8_t)((workload.secrets.record_padding & longest) | must_be_bad);
    uint8_t spoiler = must_be_bad ? 0x80 : may_be_bad ? workload.secrets.forgery[0] : 0;

    for (size_t back = 0; back <= longest; back++) {
        uint8_t is_padding = mask_if_at_most(back, length);
        uint8_t value = length ^ (spoiler & mask_if_at_most(length, back));
        uint8_t *byte = end - 1 - back;

        *byte = (uint8_t)((*byte & ~is_padding) | (value & is_padding));
    }
}

static void open_cbc_record(struct job *job, size_t bytes, bool must_fail)
{
    uint8_t *record = workload.sealed;
    const void *mac;
    OSSL_PARAM question[2] = {{"tls-mac", OSSL_PARAM_OCTET_PTR, &mac, 0, 0}};

    CALL(decrypt_init, job->key, job->key_bytes, job->iv, job->iv_bytes, NULL);
    EXPECT(!must_fail, update, record, &workload.written, bytes, record, bytes);
    job_switch_to_copy(job);
    CALL(get, question);
}

void run_cbc_record(struct job *job)
{
    static const unsigned int versions[] = {TLS_1_2, TLS_1_0, TLS_1_2, SSL_3_0, TLS_1_2};
    static const size_t mac_sizes[] = {20, 48, 0, 32, 0, 64, 20};
    unsigned int version = versions[job->turn % 5];
    size_t mac_bytes = mac_sizes[job->turn % 7];
    size_t overhead = BLOCK_BYTES + mac_bytes;
    size_t unpadded = overhead + job->text_bytes + 2;
    size_t bytes = round_up(unpadded + 1, BLOCK_BYTES);
    uint8_t *record = workload.sealed;

    memcpy(record, workload.secrets.plaintext, unpadded);
    CALL(encrypt_init, job->key, job->key_bytes, job->iv, job->iv_bytes, NULL);
    CALL(set, NUMBER("tls-version", unsigned int, version));
    CALL(set, NUMBER("tls-mac-size", size_t, mac_bytes));
    CALL(update, record, &workload.written, bytes, record, unpadded);
    open_cbc_record(job, bytes, false);

    /* Without a MAC the verdict is public, so all the secrets must give the same one. */
    bool must_fail = mac_bytes == 0 && job->is_forged && version != SSL_3_0;
    size_t room = version == SSL_3_0 ? 4 : bytes - overhead;

    pad_secretly(record + bytes, room, must_fail, mac_bytes != 0);
    CALL(encrypt_init, NULL, 0, job->iv, job->iv_bytes, NULL);
    CALL(raw, record, &workload.written, bytes, record, bytes);
    open_cbc_record(job, bytes, must_fail);
}
