#include "tables.h"

/*
 * Tables 4 and 5 of "Faster and Timing-Attack Resistant AES-GCM". The GCM rows are the accumulated
 * ones, which count the IV and the tag, and CTR's key set-up is the constant-time one.
 */
static const struct published kasper_schwabe[] = {
    {"Core 2 Q6600", "CTR", "9.32 9.76 10.77 34.36 12.02 1411 -"},
    {"Core 2 Q6600", "GCM, table", "12.55 14.63 18.49 110.89 23.41 3083 1363"},
    {"Core 2 Q6600", "GCM, masked", "27.52 29.85 34.36 139.76 39.93 4331 1594"},
    {"Core 2 Q6600", "CTR, tables", "10.58 10.77 10.77 19.44 11.37 163 -"},
    {"Core 2 Q9550", "CTR", "7.59 7.98 8.86 28.71 9.89 1179 -"},
    {"Core 2 Q9550", "GCM, table", "10.68 12.39 15.67 94.24 19.85 2787 1132"},
    {"Core 2 Q9550", "GCM, masked", "21.99 23.92 27.62 115.57 32.30 3615 1311"},
    {"Core 2 Q9550", "CTR, tables", "10.60 10.77 10.75 19.34 11.35 163 -"},
    {"Core i7 920", "CTR", "6.92 7.27 8.08 26.32 9.03 1031 -"},
    {"Core i7 920", "GCM, table", "10.12 11.67 14.69 85.24 18.42 2425 1047"},
    {"Core i7 920", "GCM, masked", "20.29 22.04 25.10 103.56 29.36 3430 1184"},
    {"Core i7 920", "CTR, tables", "10.01 10.24 10.15 18.01 10.72 148 -"},
    {NULL, NULL, NULL},
};

/*
 * Tables 3 to 6 of "Accelerating AES with Vector Permute Instructions". On the G4e, "x2" and "x16"
 * are the blocks in flight. The rows with tables are the `openssl speed` of the time.
 */
static const struct published hamburg[] = {
    {"PowerPC G4e", "ECB", "11.3 10.6 10.7 14.1 12.7 12.8 17.0 14.8 14.9"},
    {"PowerPC G4e", "CBC", "11.3 10.8 10.8 14.1 12.9 12.9 17.0 15.0 15.1"},
    {"PowerPC G4e", "ECB x2", "8.5 7.9 7.8 11.3 9.4 9.3 11.3 10.8 10.8"},
    {"PowerPC G4e", "CTR x2", "9.4 7.9 7.9 11.3 9.4 9.3 11.3 10.8 10.8"},
    {"PowerPC G4e", "OCB x2", "19.5 8.6 7.8 25.4 10.2 9.3 25.4 12.0 10.8"},
    {"PowerPC G4e", "CTR x16", "- - 5.4 - - 6.7 - - 7.9"},
    {"PowerPC G4e", "OCB x16", "- - 6.6 - - 7.8 - - 9.0"},
    {"PowerPC G4e", "CBC, tables", "- - 32.6 - - 36.4 - - 40.5"},
    {"Core 2 L7500", "ECB", "22.0 21.6 21.5 26.3 25.3 25.5 30.6 29.9 30.1"},
    {"Core 2 L7500", "ECB decrypt", "27.0 26.5 26.3 32.3 31.7 31.4 37.8 37.1 37.0"},
    {"Core 2 L7500", "CBC", "22.3 21.6 21.4 26.5 25.8 25.6 31.0 30.0 30.0"},
    {"Core 2 L7500", "CBC decrypt", "27.4 26.3 25.9 32.4 31.7 31.4 37.8 37.3 36.9"},
    {"Core 2 L7500", "CTR", "22.2 21.5 21.8 26.5 25.8 25.8 30.7 30.1 29.9"},
    {"Core 2 L7500", "OCB", "44.2 23.6 22.3 52.8 28.2 26.5 61.4 32.5 30.8"},
    {"Core 2 L7500", "OCB decrypt", "54.7 28.7 27.4 64.5 34.4 32.8 75.4 40.0 37.8"},
    {"Core 2 L7500", "CBC, tables", "- - 18.8 - - 21.4 - - 24.1"},
    {"Xeon E5420", "ECB", "11.8 11.1 11.0 13.9 13.2 13.3 16.1 15.4 15.4"},
    {"Xeon E5420", "ECB decrypt", "14.7 14.3 14.4 17.7 17.0 17.1 20.4 19.9 19.9"},
    {"Xeon E5420", "CBC", "11.6 11.1 11.2 14.3 13.3 13.5 16.1 15.4 15.8"},
    {"Xeon E5420", "CBC decrypt", "14.8 14.2 14.2 17.6 17.0 17.0 20.4 20.2 20.2"},
    {"Xeon E5420", "CTR", "11.9 11.1 11.1 14.1 13.3 13.4 16.4 15.4 15.8"},
    {"Xeon E5420", "OCB", "23.3 12.3 11.7 27.6 14.5 13.7 31.8 17.0 16.1"},
    {"Xeon E5420", "OCB decrypt", "29.4 15.4 14.6 35.0 18.5 17.5 40.9 21.5 20.4"},
    {"Xeon E5420", "CBC, tables", "- - 18.7 - - 21.3 - - 23.9"},
    {"Core i7 920", "ECB", "10.3 10.0 9.9 12.4 11.9 11.9 14.8 13.9 13.9"},
    {"Core i7 920", "ECB decrypt", "12.9 12.4 12.4 15.3 15.0 15.0 18.0 17.6 17.6"},
    {"Core i7 920", "CBC", "10.8 10.3 10.3 12.9 12.4 12.3 14.6 14.4 14.2"},
    {"Core i7 920", "CBC decrypt", "13.0 12.6 12.5 16.1 15.1 15.2 18.2 17.8 17.8"},
    {"Core i7 920", "CTR", "10.4 10.0 10.0 12.4 12.0 11.9 14.2 13.9 13.9"},
    {"Core i7 920", "OCB", "21.4 11.1 10.5 25.5 13.2 12.5 29.5 15.3 14.5"},
    {"Core i7 920", "OCB decrypt", "26.4 13.8 13.1 31.4 16.5 15.6 36.6 19.2 18.2"},
    {"Core i7 920", "CBC, tables", "- - 17.6 - - 20.2 - - 22.6"},
    {NULL, NULL, NULL},
};

/* Gueron's slides of 2013. Their breakdown names no CPU, but follows the i7-2600K's chart. */
static const struct published gueron[] = {
    {"Core i7-2600K", "AES-128", "2.53 2.47 0.79 1.75 - -"},
    {NULL, NULL, NULL},
};

/* Schwabe's lecture of 2021, and for the Core 2's tables and the first AES-NI, Käsper's slides. */
static const struct published lecture[] = {
    {"UltraSPARC III", "tables", "12.06 -"},
    {"Core 2", "tables", "10.57 -"},
    {"Cortex-A8", "tables", "28.08 -"},
    {"Core 2", "bitsliced", "7.58 -"},
    {"Cortex-A8", "bitsliced", "18.94 -"},
    {"Core 2, Conroe", "vperm", "21.8 -"},
    {"Core 2, Penryn", "vperm", "11.1 -"},
    {"PowerPC G4", "byte-sliced", "5.4 -"},
    {"first AES-NI", "AES-NI", "1.35 4.4"},
    {"Ivy Bridge", "AES-NI", "0.625 -"},
    {"Cortex-A8, bound", "salsa20-x1", "11.25 -"},
    {"Cortex-A8, bound", "salsa20-x2", "6.875 -"},
    {"Cortex-A8, bound", "salsa20-x3", "6.25 -"},
    {"Cortex-A8, + scalar", "salsa20-x2", "5.47 -"},
    {NULL, NULL, NULL},
};

const struct table tables[TABLES] =
    {
        [KASPER_SCHWABE] =
            {
                .title = "Käsper and Schwabe: AES-128 by packet size, in cycles a byte; key and IV "
                         "in cycles",
                .methods = {"bitsliced"},
                .columns = {{"4096", 4096, ENCRYPT, 128, NULL},
                            {"1500", 1500, ENCRYPT, 128, NULL},
                            {"576", 576, ENCRYPT, 128, NULL},
                            {"40", 40, ENCRYPT, 128, NULL},
                            {"Imix", IMIX, ENCRYPT, 128, NULL},
                            {"key", 0, SET_KEY, 128, NULL},
                            {"IV", 0, SET_IV, 128, NULL}},
                .recipes = {{"CTR", "ctr", .ghash = NULL},
                            {"GCM, table", "gcm", .ghash = "table"},
                            {"GCM, masked", "gcm", .ghash = "masked"},
                            {"GCM, auto", "gcm", .ghash = NULL}},
                .baseline = {"CTR", "ctr", .decrypts = false},
                .published = kasper_schwabe,
            },
        [HAMBURG] =
            {
                .title = "Hamburg: by key bits and message bytes, in cycles a byte",
                .methods = {"vperm", "bytesliced"},
                .columns = {{"128:32", 32, ENCRYPT, 128, NULL},
                            {"512", 512, ENCRYPT, 128, NULL},
                            {"4096", 4096, ENCRYPT, 128, NULL},
                            {"192:32", 32, ENCRYPT, 192, NULL},
                            {"512", 512, ENCRYPT, 192, NULL},
                            {"4096", 4096, ENCRYPT, 192, NULL},
                            {"256:32", 32, ENCRYPT, 256, NULL},
                            {"512", 512, ENCRYPT, 256, NULL},
                            {"4096", 4096, ENCRYPT, 256, NULL}},
                .recipes = {{"ECB", "ecb", .decrypts = false},
                            {"ECB decrypt", "ecb", .decrypts = true},
                            {"CBC", "cbc", .decrypts = false},
                            {"CBC decrypt", "cbc", .decrypts = true},
                            {"CTR", "ctr", .decrypts = false},
                            {"OCB", "ocb", .decrypts = false},
                            {"OCB decrypt", "ocb", .decrypts = true}},
                .baseline = {"CBC", "cbc", .decrypts = false},
                .published = hamburg,
            },
        [GUERON] =
            {
                .title = "Gueron: GCM and its two halves, in cycles a byte",
                .methods = {"vaes", "aesni", "armv8"},
                .columns = {{"GCM 4k", 4096, ENCRYPT, 128, "gcm"},
                            {"16k", 16384, ENCRYPT, 128, "gcm"},
                            {"CTR 16k", 16384, ENCRYPT, 128, "ctr"},
                            {"GHASH", 16384, HASH, 128, "gcm"},
                            {"ECB 1k", 1024, ENCRYPT, 128, "ecb"},
                            {"CTR 1k", 1024, ENCRYPT, 128, "ctr"}},
                .recipes = {{.label = "AES-128"}},
                .published = gueron,
            },
        [LECTURE] =
            {
                .title = "Schwabe's lecture: every method on 16 KiB, in cycles a byte; xN is "
                         "Salsa20 on N "
                         "blocks",
                .methods = {""},
                .columns = {{"CTR", 16384, ENCRYPT, 128, "ctr"},
                            {"CBC", 16384, ENCRYPT, 128, "cbc"}},
                .recipes = {{.label = "AES-128"}},
                .baseline = {.label = "AES-128"},
                .published = lecture,
            },
};
