#include "ocb.h"

#include "scrub.h"

enum { AAD_BATCH_BLOCKS = 16, BOTTOM_MASK = 63, STACK_BYTES = 256 };

/* The last of the doublings is the kernel's, for the block that ends each run. */
enum { RUN_END = OCB_DOUBLINGS - 1 };

/* An element of OCB's field, as a big-endian number. */
struct element {
    uint64_t high, low;
};

static struct element element_of(const block *value)
{
    return (struct element){load_be64(value->bytes), load_be64(value->bytes + 8)};
}

static block_vector vector_of(struct element value)
{
    return (block_vector){BIG_ENDIAN_64(value.high), BIG_ENDIAN_64(value.low)};
}

static struct element doubled(struct element value)
{
    uint64_t reduction = secret_barrier(0 - (value.high >> 63)) & 0x87;

    return (struct element){value.high << 1 | value.low >> 63, value.low << 1 ^ reduction};
}

/* What moves the offset on to block `number`, counting from 1: L for its trailing zeros. */
ALWAYS_INLINE block_vector step_to(const struct ocb *ocb, uint64_t number)
{
    size_t zeros = (size_t)__builtin_ctzll(number);

    if (zeros < RUN_END)
        return ocb->state.doublings[zeros].whole;

    struct element l = element_of(&ocb->state.doublings[RUN_END - 1]);

    for (size_t i = RUN_END; i <= zeros; i++)
        l = doubled(l);
    return vector_of(l);
}

SCRUBBED static void fill_tables(struct ocb *ocb)
{
    struct element l = doubled(element_of(&ocb->l_star));
    block_vector offset = {0, 0};

    ocb->l_dollar.whole = vector_of(l);
    for (size_t i = 0; i < RUN_END; i++) {
        l = doubled(l);
        ocb->state.doublings[i].whole = vector_of(l);
    }
#pragma GCC unroll 32
    for (size_t i = 0; i < OCB_STEPS; i++) {
        offset ^= step_to(ocb, i + 1);
        ocb->state.steps[i].whole = offset;
    }
}

static void forget_input(struct ocb *ocb)
{
    ocb->aad = ocb->text = (struct ocb_input){0};
    ocb->aad_offset.whole = ocb->aad_sum.whole = ocb->state.checksum.whole = (block_vector){0, 0};
}

void ocb_take_key(struct ocb *ocb, struct keys *keys)
{
    ocb->top_high = ocb->top_low = 0;
    forget_input(ocb);
    ocb->state.offset.whole = ocb->l_star.whole = (block_vector){0, 0};
    aes_encrypt_block(keys->kernel->aes, aes_key(keys), &ocb->l_star, &ocb->l_star);
    fill_tables(ocb);
    scrub(STACK_BYTES);
}

/* The tag's length in 7 bits, then zeros, a one, and the nonce. */
static struct element format_nonce(const uint8_t *nonce, size_t bytes, size_t tag_bytes)
{
    uint64_t tag_length = (uint64_t)(8 * tag_bytes % 128) << 57;
    size_t head_bytes = bytes % 8;
    uint64_t head = 1;

    /* Wider loads would span the stores that have just written it, and wait for them. */
    if (bytes == OCB_STANDARD_NONCE_BYTES)
        return (struct element){tag_length | head << 32 | load_be32(nonce),
                                secret_barrier(load_be32(nonce + 4)) << 32 | load_be32(nonce + 8)};
    for (size_t i = 0; i < head_bytes; i++)
        head = head << 8 | nonce[i];
    return bytes < 8 ? (struct element){tag_length, head}
                     : (struct element){tag_length | head, load_be64(nonce + head_bytes)};
}

/* The first offset is 128 bits of Ktop, stretched to 192, from bit `bottom` on. */
SCRUBBED_LEAF static void set_first_offset(struct ocb *ocb, unsigned int bottom)
{
    struct element top = element_of(&ocb->k_top);
    uint64_t stretch = top.high ^ (top.high << 8 | top.low >> 56);

    ocb->state.offset.whole =
        vector_of((struct element){top.high << bottom | top.low >> 1 >> (63 - bottom),
                                   top.low << bottom | stretch >> 1 >> (63 - bottom)});
}

void ocb_start(struct ocb *ocb, struct keys *keys, const uint8_t *nonce, size_t nonce_bytes,
               size_t tag_bytes)
{
    struct element top = format_nonce(nonce, nonce_bytes, tag_bytes);
    unsigned int bottom = top.low & BOTTOM_MASK;

    top.low -= bottom;
    if (top.high != ocb->top_high || top.low != ocb->top_low) {
        ocb->top_high = top.high;
        ocb->top_low = top.low;
        ocb->k_top.whole = vector_of(top);
        aes_encrypt_block(keys->kernel->aes, aes_key(keys), &ocb->k_top, &ocb->k_top);
    }
    forget_input(ocb);
    set_first_offset(ocb, bottom);
    scrub_after_leaf();
}

SCRUBBED static void hash_batch(struct ocb *ocb, struct keys *keys, block *work, const uint8_t *aad,
                                size_t bytes)
{
    for (size_t i = 0; i < bytes / BLOCK_BYTES; i++) {
        ocb->aad_offset.whole ^= step_to(ocb, ++ocb->aad.blocks);
        work[i].whole = load_block(aad + i * BLOCK_BYTES) ^ ocb->aad_offset.whole;
    }
    aes_run(keys->kernel->aes, AES_ECB_ENCRYPT, aes_key(keys), NULL, (uint8_t *)work,
            (uint8_t *)work, bytes);
    for (size_t i = 0; i < bytes / BLOCK_BYTES; i++)
        ocb->aad_sum.whole ^= work[i].whole;
}

OUT_OF_LINE void hash_blocks(struct ocb *ocb, struct keys *keys, const uint8_t *aad, size_t bytes)
{
    block work[AAD_BATCH_BLOCKS];

    for (size_t done = 0; done < bytes; done += sizeof work)
        hash_batch(ocb, keys, work, aad + done, smaller(bytes - done, sizeof work));
    scrub(STACK_BYTES);
    secret_wipe(work, smaller(bytes, sizeof work));
}

/* OCB encrypts some blocks even when it decrypts, so it needs the key both ways at once. */
static struct aes_key *inverse_key(struct keys *keys)
{
    if (second_key(keys)->bytes_used == 0) {
        secret_copy(second_key(keys), aes_key(keys), aes_key(keys)->bytes_used);
        scrub(0);
        keys->kernel->aes->invert_key(second_key(keys));
    }
    return second_key(keys);
}

/* The last block that a call has room for takes a step that changes from call to call. */
SCRUBBED static void prepare_last_step(struct ocb *ocb)
{
    struct ocb_state *state = &ocb->state;
    block_vector step = step_to(ocb, ocb->text.blocks);

    state->doublings[RUN_END].whole = step;
    state->steps[OCB_STEPS - 1].whole = state->steps[OCB_STEPS - 2].whole ^ step;
}

OUT_OF_LINE void crypt_blocks(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                              size_t bytes, enum direction direction)
{
    enum aes_operation operation = direction == ENCRYPT ? AES_OCB_ENCRYPT : AES_OCB_DECRYPT;
    struct aes_key *key = direction == ENCRYPT ? aes_key(keys) : inverse_key(keys);

    for (size_t done = 0, run; done < bytes; done += run) {
        size_t room = ocb_room_in_call(ocb);

        run = smaller(bytes - done, room);
        ocb_count_blocks(ocb, run);
        if (run == room) {
            prepare_last_step(ocb);
            scrub(STACK_BYTES);
        }
        aes_run(keys->kernel->aes, operation, key, &ocb->state, in + done, out + done, run);
    }
}

void ocb_update_any(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                    size_t bytes, enum direction direction)
{
    struct ocb_input *input = out == NULL ? &ocb->aad : &ocb->text;
    size_t done = 0;

    while (input->kept_bytes + bytes >= BLOCK_BYTES) {
        const uint8_t *blocks = in;
        size_t taken = bytes - bytes % BLOCK_BYTES, run = taken;

        if (input->kept_bytes != 0) {
            taken = BLOCK_BYTES - (size_t)input->kept_bytes;
            keep_bytes(&input->kept, &input->kept_bytes, in, taken);
            input->kept_bytes = 0;
            blocks = input->kept.bytes;
            run = BLOCK_BYTES;
        }
        if (out == NULL)
            hash_blocks(ocb, keys, blocks, run);
        else
            crypt_blocks(ocb, keys, blocks, out + done, run, direction);
        in += taken;
        bytes -= taken;
        done += run;
    }
    keep_bytes(&input->kept, &input->kept_bytes, in, bytes);
}

/* The first `bytes` of the block, less than 16, then a one bit and zeros. */
static block_vector padded(block_vector value, size_t bytes)
{
    static const uint8_t marker[2 * BLOCK_BYTES] = {[BLOCK_BYTES] = 0x80};

    return (value & start_mask(bytes)) | load_block(marker + BLOCK_BYTES - bytes);
}

static block_vector tag_input(const struct ocb *ocb)
{
    return ocb->state.checksum.whole ^ ocb->state.offset.whole ^ ocb->l_dollar.whole;
}

/* Three blocks go through AES together. Only a decrypted partial block must precede the tag. */
SCRUBBED static void finish(struct ocb *ocb, struct keys *keys, uint8_t *out,
                            enum direction direction, block *tag, size_t tag_bytes)
{
    size_t aad_bytes = ocb->aad.kept_bytes, text_bytes = ocb->text.kept_bytes;
    struct {
        block tag, pad, aad;
    } work;

    if (text_bytes != 0) {
        ocb->text.kept_bytes = 0;
        ocb->state.offset.whole ^= ocb->l_star.whole;
        if (direction == ENCRYPT)
            ocb->state.checksum.whole ^= padded(ocb->text.kept.whole, text_bytes);
    }
    work.tag.whole = tag_input(ocb);
    work.pad.whole = ocb->state.offset.whole;
    work.aad.whole =
        padded(ocb->aad.kept.whole, aad_bytes) ^ ocb->aad_offset.whole ^ ocb->l_star.whole;
    aes_run(keys->kernel->aes, AES_ECB_ENCRYPT, aes_key(keys), NULL, (uint8_t *)&work,
            (uint8_t *)&work, sizeof work);
    if (aad_bytes != 0) {
        ocb->aad_offset.whole ^= ocb->l_star.whole;
        ocb->aad_sum.whole ^= work.aad.whole;
        ocb->aad.kept_bytes = 0;
    }

    work.pad.whole ^= ocb->text.kept.whole;
    if (text_bytes != 0)
        piece_store(out, text_bytes, piece_of(work.pad.whole));
    if (text_bytes != 0 && direction == DECRYPT) {
        ocb->state.checksum.whole ^= padded(work.pad.whole, text_bytes);
        work.tag.whole = tag_input(ocb);
        aes_encrypt_block(keys->kernel->aes, aes_key(keys), &work.tag, &work.tag);
    }
    tag->whole ^= (tag->whole ^ work.tag.whole ^ ocb->aad_sum.whole) & start_mask(tag_bytes);
}

void ocb_finish(struct ocb *ocb, struct keys *keys, uint8_t *out, enum direction direction,
                block *tag, size_t tag_bytes)
{
    finish(ocb, keys, out, direction, tag, tag_bytes);
    scrub(STACK_BYTES);
}

void ocb_crypt_at_once(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                       size_t bytes, enum direction direction)
{
    uint8_t kept_aad_bytes = ocb->aad.kept_bytes, kept_text_bytes = ocb->text.kept_bytes;
    block kept_text, no_tag = {0};

    scrubbed_copy(&kept_text, &ocb->text.kept, kept_text_bytes);
    ocb->aad.kept_bytes = ocb->text.kept_bytes = 0;
    ocb_update_any(ocb, keys, in, out, bytes, direction);
    if (bytes % BLOCK_BYTES != 0)
        ocb_finish(ocb, keys, out + bytes - bytes % BLOCK_BYTES, direction, &no_tag, 0);
    ocb->aad.kept_bytes = kept_aad_bytes;
    keep_bytes(&ocb->text.kept, &ocb->text.kept_bytes, kept_text.bytes, kept_text_bytes);
    secret_wipe(&kept_text, sizeof kept_text);
}
