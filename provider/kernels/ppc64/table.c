#include "kernels/table.h"

#include "kernels/portable/row.h"
#include "kernels/simd/aes.h"
#include "kernels/simd/ghash.h"

DECLARE_SOFTWARE_AES(altivec);
VPERM_AES_PART(altivec, CPU_ALTIVEC);

enum { BATCH_BYTES = 16 * BLOCK_BYTES };

/* Only whole batches are sliced. vperm takes the rest. */
#define BYTESLICED(name)                                                                           \
    aes_operation_fn AES_ROUTINE(altivec, bytesliced_##name);                                      \
    AES_OPERATION(bytesliced_altivec_##name)                                                       \
    {                                                                                              \
        aes_share_out(AES_ROUTINE(altivec, bytesliced_##name), AES_ROUTINE(altivec, vperm_##name), \
                      BATCH_BYTES, BATCH_BYTES, key, state, in, out, bytes);                       \
    }

BYTESLICED(ecb_encrypt)
BYTESLICED(cfb_decrypt)
BYTESLICED(xts_encrypt)
BYTESLICED(ctr)
BYTESLICED(ctr_little_endian)

aes_operation_fn AES_ROUTINE(altivec, bytesliced_ctr_cached);

AES_OPERATION(bytesliced_altivec_ctr_public)
{
    aes_share_out(bytes < AES_CACHING_BYTES ? AES_ROUTINE(altivec, bytesliced_ctr)
                                            : AES_ROUTINE(altivec, bytesliced_ctr_cached),
                  AES_ROUTINE(altivec, vperm_ctr), BATCH_BYTES, BATCH_BYTES, key, state, in, out,
                  bytes);
}

/* Double-triple mixing has no inverse as cheap, so vperm runs AES backwards. */
#define bytesliced_altivec_ecb_decrypt AES_ROUTINE(altivec, vperm_ecb_decrypt)
#define bytesliced_altivec_cbc_decrypt AES_ROUTINE(altivec, vperm_cbc_decrypt)
#define bytesliced_altivec_xts_decrypt AES_ROUTINE(altivec, vperm_xts_decrypt)
#define LIST_BYTESLICED(variant, operation, name, short_rest)                                      \
    [operation] = bytesliced_altivec_##name,

SOFTWARE_AES_PART(bytesliced, altivec, CPU_ALTIVEC, struct software_aes_key, LIST_BYTESLICED);

SHUFFLE_GHASH_PART(altivec, CPU_ALTIVEC, 16);
KASPER_SCHWABE_GHASH_PART(altivec, CPU_ALTIVEC, masked);
#ifdef FASTAES_LEAKY_GHASH_TABLE
KASPER_SCHWABE_GHASH_PART(altivec, CPU_ALTIVEC, table);
#endif

#define ALTIVEC_GHASH                                                                              \
    {                                                                                              \
        &ghash_altivec, &ghash_altivec_masked, IF_LEAKY_BUILD(&ghash_altivec_table)                \
    }

/* No row uses POWER8's AES instructions, so a CPU that has them is left to OpenSSL. */
const struct kernel_row kernel_table[] = {
    {"bytesliced-altivec", &aes_bytesliced_altivec, ALTIVEC_GHASH, NULL, ROW_ANY},
    {"vperm-altivec", &aes_vperm_altivec, ALTIVEC_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
