/* The examples of FIPS 197, SP 800-38A, the GCM specification (McGrew and Viega) and RFC 8452. */
#include "vector.h"

#define ZEROS_8 "0000000000000000"
#define ZEROS_12 ZEROS_8 "00000000"
#define ZEROS_16 ZEROS_8 ZEROS_8

/* Appendix C. With the example's input as the counter, CTR turns zeros into its output. */
#define FIPS_KEY "000102030405060708090a0b0c0d0e0f"
#define FIPS_INPUT "00112233445566778899aabbccddeeff"

const struct hex_vector fips_197[] = {
    {FIPS_KEY, FIPS_INPUT, ZEROS_16, "69c4e0d86a7b0430d8cdb78070b4c55a", "", ""},
    {FIPS_KEY "1011121314151617", FIPS_INPUT, ZEROS_16, "dda97ca4864cdfe06eaf70a0ec0d7191", "", ""},
    {FIPS_KEY "101112131415161718191a1b1c1d1e1f", FIPS_INPUT, ZEROS_16,
     "8ea2b7ca516745bfeafc49904b496089", "", ""},
    {.key = NULL},
};

/* Appendix F.5. */
#define CTR_COUNTER "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"
#define CTR_TEXT                                                                                   \
    "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"                             \
    "30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710"

const struct hex_vector sp_800_38a[] = {
    {"2b7e151628aed2a6abf7158809cf4f3c", CTR_COUNTER, CTR_TEXT,
     "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"
     "5ae4df3edbd5d35e5b4f09020db03eab1e031dda2fbe03d1792170a0f3009cee",
     "", ""},
    {"8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b", CTR_COUNTER, CTR_TEXT,
     "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94"
     "1e36b26bd1ebc670d1bd1d665620abf74f78a7f6d29809585a97daec58c6b050",
     "", ""},
    {"603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4", CTR_COUNTER, CTR_TEXT,
     "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5"
     "2b0930daa23de94ce87017ba2d84988ddfc9c58db67aada613c2dd08457941a6",
     "", ""},
    {.key = NULL},
};

/* Appendix B, test cases 1 to 18. */
#define KEY_128 "feffe9928665731c6d6a8f9467308308"
#define KEY_192 KEY_128 "feffe9928665731c"
#define KEY_256 KEY_128 KEY_128
#define IV_8 "cafebabefacedbad"
#define IV_12 IV_8 "decaf888"
#define IV_60                                                                                      \
    "9313225df88406e555909c5aff5269aa6a7a9538534f7da1e4c303d2a318a728"                             \
    "c3c0c95156809539fcf0e2429a6b525416aedbf5a0de6a57a637b39b"
#define TEXT_60                                                                                    \
    "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"                             \
    "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"
#define TEXT_64 TEXT_60 "1aafd255"
#define AAD "feedfacedeadbeeffeedfacedeadbeefabaddad2"
#define SEALED_128                                                                                 \
    "42831ec2217774244b7221b784d0d49ce3aa212f2c02a4e035c17e2329aca12e"                             \
    "21d514b25466931c7d8f6a5aac84aa051ba30b396a0aac973d58e091"
#define SEALED_192                                                                                 \
    "3980ca0b3c00e841eb06fac4872a2757859e1ceaa6efd984628593b40ca1e19c"                             \
    "7d773d00c144c525ac619d18c84a3f4718e2448b2fe324d9ccda2710"
#define SEALED_256                                                                                 \
    "522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa"                             \
    "8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f662"

const struct hex_vector gcm_specification[] = {
    {ZEROS_16, ZEROS_12, "", "", "", "58e2fccefa7e3061367f1d57a4e7455a"},
    {ZEROS_16, ZEROS_12, ZEROS_16, "0388dace60b6a392f328c2b971b2fe78", "",
     "ab6e47d42cec13bdf53a67b21257bddf"},
    {KEY_128, IV_12, TEXT_64, SEALED_128 "473f5985", "", "4d5c2af327cd64a62cf35abd2ba6fab4"},
    {KEY_128, IV_12, TEXT_60, SEALED_128, AAD, "5bc94fbc3221a5db94fae95ae7121a47"},
    {KEY_128, IV_8, TEXT_60,
     "61353b4c2806934a777ff51fa22a4755699b2a714fcdc6f83766e5f97b6c7423"
     "73806900e49f24b22b097544d4896b424989b5e1ebac0f07c23f4598",
     AAD, "3612d2e79e3b0785561be14aaca2fccb"},
    {KEY_128, IV_60, TEXT_60,
     "8ce24998625615b603a033aca13fb894be9112a5c3a211a8ba262a3cca7e2ca7"
     "01e4a9a4fba43c90ccdcb281d48c7c6fd62875d2aca417034c34aee5",
     AAD, "619cc5aefffe0bfa462af43c1699d050"},

    {ZEROS_16 ZEROS_8, ZEROS_12, "", "", "", "cd33b28ac773f74ba00ed1f312572435"},
    {ZEROS_16 ZEROS_8, ZEROS_12, ZEROS_16, "98e7247c07f0fe411c267e4384b0f600", "",
     "2ff58d80033927ab8ef4d4587514f0fb"},
    {KEY_192, IV_12, TEXT_64, SEALED_192 "acade256", "", "9924a7c8587336bfb118024db8674a14"},
    {KEY_192, IV_12, TEXT_60, SEALED_192, AAD, "2519498e80f1478f37ba55bd6d27618c"},
    {KEY_192, IV_8, TEXT_60,
     "0f10f599ae14a154ed24b36e25324db8c566632ef2bbb34f8347280fc4507057"
     "fddc29df9a471f75c66541d4d4dad1c9e93a19a58e8b473fa0f062f7",
     AAD, "65dcc57fcf623a24094fcca40d3533f8"},
    {KEY_192, IV_60, TEXT_60,
     "d27e88681ce3243c4830165a8fdcf9ff1de9a1d8e6b447ef6ef7b79828666e45"
     "81e79012af34ddd9e2f037589b292db3e67c036745fa22e7e9b7373b",
     AAD, "dcf566ff291c25bbb8568fc3d376a6d9"},

    {ZEROS_16 ZEROS_16, ZEROS_12, "", "", "", "530f8afbc74536b9a963b4f1c4cb738b"},
    {ZEROS_16 ZEROS_16, ZEROS_12, ZEROS_16, "cea7403d4d606b6e074ec5d3baf39d18", "",
     "d0d1c8a799996bf0265b98b5d48ab919"},
    {KEY_256, IV_12, TEXT_64, SEALED_256 "898015ad", "", "b094dac5d93471bdec1a502270e3cc6c"},
    {KEY_256, IV_12, TEXT_60, SEALED_256, AAD, "76fc6ece0f4e1768cddf8853bb2d551b"},
    {KEY_256, IV_8, TEXT_60,
     "c3762df1ca787d32ae47c13bf19844cbaf1ae14d0b976afac52ff7d79bba9de0"
     "feb582d33934a4f0954cc2363bc73f7862ac430e64abe499f47c9b1f",
     AAD, "3a337dbf46a792c45e454913fe2ea8f2"},
    {KEY_256, IV_60, TEXT_60,
     "5a8def2f0c9e53f1f75d7853659e2a20eeb2b22aafde6419a058ab4f6f746bf4"
     "0fc0c3b780f244452da3ebf1c5d82cdea2418997200ef82e44ae7e3f",
     AAD, "a44a8266ee1c8eb0c8b5d4cf5ae9f19a"},
    {.key = NULL},
};

/* From appendix C, of which gcm_siv_vectors.t runs many more. The last one wraps the counter. */
#define SIV_KEY "0100000000000000" ZEROS_8
#define SIV_NONCE "03000000" ZEROS_8

const struct hex_vector rfc_8452[] = {
    {SIV_KEY, SIV_NONCE, "", "", "", "dc20e2d83f25705bb49e439eca56de25"},
    {SIV_KEY, SIV_NONCE, "0100000000000000", "b5d839330ac7b786", "",
     "578782fff6013b815b287c22493a364c"},
    {SIV_KEY ZEROS_16, SIV_NONCE, "", "", "", "07f5f4169bbf55a8400cd47ea6fd400f"},
    {ZEROS_16 ZEROS_16, ZEROS_12, ZEROS_16 "4db923dc793ee6497c76dcc03a98e108",
     "f3f80f2cf0cb2dd9c5984fcda908456cc537703b5ba70324a6793a7bf218d3ea", "", "ffffffff" ZEROS_12},
    {.key = NULL},
};
