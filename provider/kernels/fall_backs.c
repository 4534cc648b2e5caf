/*
 * Each fall-back gathers a batch of blocks on the stack, has the part encrypt or decrypt them in
 * one call, and makes the output from the result. Every loop goes forwards and reads a block of
 * input before it writes that block's output, so the output may start before the input.
 */
#include "fall_backs.h"

#include "piece.h"
#include "scrub.h"
#include "secret.h"
#include "tweak.h"

/* Several of the widest batches that a part takes, so that the calls cost little. More would not
 * fit in 6 KiB of stack. */
enum { BATCH_BLOCKS = 64, BATCH_BYTES = BATCH_BLOCKS * BLOCK_BYTES };

/* The functions' own frames, and those in which a part's routine saves their registers. */
enum { STACK_BYTES = 512 };

/* It has no padding, since a copy of that would carry old secrets to where nothing wipes them. */
struct batch {
    const struct aes_part *part;
    struct aes_key *key;
    size_t direction; /* an enum direction, in a whole word */
    const uint8_t *in;
    uint8_t *out;
    size_t bytes, blocks; /* in CTR, the last block may be partial */
    size_t blocks_before; /* in the earlier batches of this call */
    block *work;          /* what goes through the part */
    block *carried;       /* to the next batch, by XTS, whose state is only read */
};

typedef void batch_fn(struct batch batch, void *state);

static block_vector input(const struct batch *batch, size_t i)
{
    return load_block(batch->in + i * BLOCK_BYTES);
}

static void output(const struct batch *batch, size_t i, block_vector value)
{
    store_block(batch->out + i * BLOCK_BYTES, value);
}

static void run_on_work(const struct batch *batch, enum aes_operation operation, void *state)
{
    uint8_t *work = (uint8_t *)batch->work;

    batch->part->operations[operation](batch->key, state, work, work, batch->blocks * BLOCK_BYTES);
}

/* The output is the input XOR the work. */
static void apply_keystream(const struct batch *batch)
{
    const volatile uint8_t *keystream = (const uint8_t *)batch->work;
    size_t whole_blocks = batch->bytes / BLOCK_BYTES;

    for (size_t i = 0; i < whole_blocks; i++)
        output(batch, i, input(batch, i) ^ batch->work[i].whole);
    for (size_t i = whole_blocks * BLOCK_BYTES; i < batch->bytes; i++)
        batch->out[i] = batch->in[i] ^ keystream[i];
}

SCRUBBED static void ctr_little_endian(struct batch batch, void *state)
{
    block *counter = &((struct chain_state *)state)->chain;
    block_vector nonce = counter->whole & ~block_from_le(UINT32_MAX, 0);
    uint32_t count = load_le32(counter->bytes);

    for (size_t i = 0; i < batch.blocks; i++) {
        batch.work[i].whole = nonce | block_from_le(count, 0);
        /* Otherwise a compiler may end the loop by comparing the secret count. */
        count = (uint32_t)secret_barrier(count + 1);
    }
    store_le32(counter->bytes, count);
    run_on_work(&batch, AES_ECB_ENCRYPT, NULL);
    apply_keystream(&batch);
}

SCRUBBED static void cbc_decrypt(struct batch batch, void *state)
{
    block *chain = &((struct chain_state *)state)->chain;

    batch.part->operations[AES_ECB_DECRYPT](batch.key, NULL, batch.in, (uint8_t *)batch.work,
                                            batch.bytes);

    block_vector previous = chain->whole;

    for (size_t i = 0; i < batch.blocks; i++) {
        block_vector ciphertext = input(&batch, i);

        output(&batch, i, batch.work[i].whole ^ previous);
        previous = ciphertext;
    }
    chain->whole = previous;
}

/* The work becomes `first`, and then all of the input but its last block, which is returned. */
static block_vector delay_input(const struct batch *batch, block_vector first)
{
    block_vector previous = first;

    for (size_t i = 0; i < batch->blocks; i++) {
        /* Volatile, or a compiler may call memcpy, which leaves secrets in other registers. */
        *(volatile block_vector *)&batch->work[i].whole = previous;
        previous = input(batch, i);
    }
    return previous;
}

/*
 * CFB's keystream obeys K[i + 1] = AES(K[i] ^ P[i]), with K[0] = AES(chain). That is the CBC
 * encryption of a block of zeros and then the plaintext, so the serial loop stays in the part.
 */
SCRUBBED static void cfb_encrypt(struct batch batch, void *state)
{
    (void)delay_input(&batch, (block_vector){0, 0});
    run_on_work(&batch, AES_CBC_ENCRYPT, state);
    ((struct chain_state *)state)->chain.whole ^= input(&batch, batch.blocks - 1);
    apply_keystream(&batch);
}

SCRUBBED static void cfb_decrypt(struct batch batch, void *state)
{
    block *chain = &((struct chain_state *)state)->chain;

    chain->whole = delay_input(&batch, chain->whole);
    run_on_work(&batch, AES_ECB_ENCRYPT, NULL);
    apply_keystream(&batch);
}

static void run_ecb_on_work(const struct batch *batch)
{
    run_on_work(batch, batch->direction == ENCRYPT ? AES_ECB_ENCRYPT : AES_ECB_DECRYPT, NULL);
}

/* Gives the tweak, and moves it on. */
ALWAYS_INLINE block_vector take_tweak(struct piece *tweak)
{
    block_vector taken = block_of(*tweak);

    *tweak = tweak_step(*tweak, 1);
    return taken;
}

/* This and OCB work out each mask twice, since a small stack has no room to keep them. */
SCRUBBED static void xts(struct batch batch, void *state)
{
    const block *first = batch.blocks_before == 0 ? state : batch.carried;
    struct piece tweak = piece_of(first->whole);

    for (size_t i = 0; i < batch.blocks; i++)
        batch.work[i].whole = input(&batch, i) ^ take_tweak(&tweak);
    run_ecb_on_work(&batch);
    tweak = piece_of(first->whole);
    for (size_t i = 0; i < batch.blocks; i++)
        output(&batch, i, batch.work[i].whole ^ take_tweak(&tweak));
    batch.carried->whole = block_of(tweak);
}

/* What moves OCB's offset on to block `number` of its run, counting from 1. */
static block_vector ocb_step(const struct ocb_state *ocb, size_t number)
{
    return ocb->doublings[(unsigned int)__builtin_ctzl(number)].whole;
}

SCRUBBED static void ocb(struct batch batch, void *state)
{
    struct ocb_state *ocb = state;
    size_t first_number = ocb->blocks_done + batch.blocks_before + 1;
    block_vector offset = ocb->offset.whole;
    block_vector sum = {0, 0};

    for (size_t i = 0; i < batch.blocks; i++) {
        offset ^= ocb_step(ocb, first_number + i);
        sum ^= input(&batch, i);
        batch.work[i].whole = input(&batch, i) ^ offset;
    }
    if (batch.direction == ENCRYPT)
        ocb->checksum.whole ^= sum;

    run_ecb_on_work(&batch);

    offset = ocb->offset.whole;
    sum = (block_vector){0, 0};
    for (size_t i = 0; i < batch.blocks; i++) {
        offset ^= ocb_step(ocb, first_number + i);
        sum ^= batch.work[i].whole ^ offset;
        output(&batch, i, batch.work[i].whole ^ offset);
    }
    ocb->offset.whole = offset;
    if (batch.direction == DECRYPT)
        ocb->checksum.whole ^= sum;
}

/* Each block waits for the one before, so they go through the part singly. */
SCRUBBED static void wrap(struct batch batch, void *state)
{
    block *chain = &((struct chain_state *)state)->chain;
    aes_operation_fn *ecb =
        batch.part->operations[batch.direction == ENCRYPT ? AES_ECB_ENCRYPT : AES_ECB_DECRYPT];

    for (size_t i = 0; i < batch.blocks; i++) {
        chain->whole = input(&batch, i) ^ (chain->whole & block_from_le(UINT64_MAX, 0));
        ecb(batch.key, NULL, chain->bytes, chain->bytes, BLOCK_BYTES);
        output(&batch, i, chain->whole);
    }
}

static const struct fall_back {
    batch_fn *run;
    enum direction direction;
} fall_backs[AES_OPERATIONS] = {
    [AES_CTR32_LITTLE_ENDIAN] = {ctr_little_endian, ENCRYPT},
    [AES_CBC_DECRYPT] = {cbc_decrypt, DECRYPT},
    [AES_CFB_ENCRYPT] = {cfb_encrypt, ENCRYPT},
    [AES_CFB_DECRYPT] = {cfb_decrypt, DECRYPT},
    [AES_XTS_ENCRYPT] = {xts, ENCRYPT},
    [AES_XTS_DECRYPT] = {xts, DECRYPT},
    [AES_OCB_ENCRYPT] = {ocb, ENCRYPT},
    [AES_OCB_DECRYPT] = {ocb, DECRYPT},
    [AES_WRAP_ENCRYPT] = {wrap, ENCRYPT},
    [AES_WRAP_DECRYPT] = {wrap, DECRYPT},
};

/* Not inlined, so that plain CTR does not pay for this frame. */
__attribute__((noinline)) static void run_in_batches(const struct fall_back *fall_back,
                                                     struct batch batch, void *state)
{
    block work[BATCH_BLOCKS], carried;
    size_t left = batch.bytes;
    size_t bytes_to_wipe = round_up(smaller(left, BATCH_BYTES), BLOCK_BYTES);

    batch.work = work;
    batch.carried = &carried;
    batch.direction = fall_back->direction;
    for (; left != 0; left -= batch.bytes) {
        batch.bytes = smaller(left, BATCH_BYTES);
        batch.blocks = (batch.bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
        fall_back->run(batch, state);
        batch.in += batch.bytes;
        batch.out += batch.bytes;
        batch.blocks_before += batch.blocks;
    }
    scrub(STACK_BYTES);
    secret_wipe(work, bytes_to_wipe);
    secret_wipe(&carried, sizeof carried);
}

void aes_fall_back(const struct aes_part *part, enum aes_operation operation, struct aes_key *key,
                   void *state, const uint8_t *in, uint8_t *out, size_t bytes)
{
    if (operation == AES_CTR32_PUBLIC)
        part->operations[AES_CTR32](key, state, in, out, bytes);
    else
        run_in_batches(&fall_backs[operation],
                       (struct batch){part, key, .in = in, .out = out, .bytes = bytes}, state);
}

SCRUBBED static void reverse_blocks(block *reversed, const uint8_t *data, size_t bytes)
{
    for (; bytes != 0; bytes -= BLOCK_BYTES, data += BLOCK_BYTES)
        reversed++->whole = block_from_le(load_be64(data + 8), load_be64(data));
}

void ghash_fall_back_reversed(const struct ghash_part *part, const struct hash_key *key,
                              block *hash, const uint8_t *data, size_t bytes)
{
    block reversed[BATCH_BLOCKS];

    for (size_t done = 0; done < bytes; done += sizeof reversed) {
        size_t count = smaller(bytes - done, sizeof reversed);

        reverse_blocks(reversed, data + done, count);
        part->absorb(key, hash, (const uint8_t *)reversed, count);
    }
    scrub(STACK_BYTES);
    secret_wipe(reversed, smaller(bytes, sizeof reversed));
}
