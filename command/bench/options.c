#include "options.h"

#include "fatal.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SECONDS = 20, MAX_SECONDS = 86400, MAX_CONTEXTS = 1000000, MAX_OFFSET = 4095 };

static const char help[] =
    "usage: fastaes bench [OPTION...]\n"
    "\n"
    "Times fastaes and OpenSSL's default provider side by side through EVP, after checking\n"
    "that they agree. The lead is the default provider's time divided by that of fastaes.\n"
    "Lists are separated by commas.\n"
    "\n"
    "  --mode LIST       such as cbc, or `all`: each with its 128-bit and 256-bit keys\n"
    "  --cipher LIST     such as aes-192-gcm, or `all`; default: the modes that are on by\n"
    "                    default, and in a run with no other choice a sample of the rest\n"
    "  --kernel LIST     names, or `all`; default: the one that fastaes chooses\n"
    "  --ghash LIST      auto, masked or table, for the software kernels\n"
    "  --size LIST       bytes (such as 100, 16k or 1m), `imix` or `sweep`\n"
    "                    imix     the Internet mix\n"
    "                    sweep    from 1 byte to 1 MiB\n"
    "                    default: 40,576,1500,4096,imix,16k\n"
    "  --operation LIST  the calls that make up a message, or `all`\n"
    "                    encrypt  a new IV and one update; with a tag, 13 bytes of AAD too\n"
    "                    decrypt  the same, the other way\n"
    "                    fresh    encrypt, with a new context and key each time\n"
    "                    tls12    a GCM record, as libssl seals it for TLS 1.2\n"
    "                    ssh      a GCM or CTR packet, as OpenSSH sends it\n"
    "                    padded   encrypt, in ECB or CBC with padding on\n"
    "                    stream   one update of a message that never ends\n"
    "                    fresh-decrypt, tls12-decrypt, ssh-decrypt, padded-decrypt,\n"
    "                    stream-decrypt\n"
    "                    hash     AAD alone\n"
    "                    key      a new key\n"
    "                    iv       a new IV and an empty message\n"
    "                    default: encrypt,key, and except for CTR decrypt,fresh\n"
    "  --trial LIST      just these rows, each as CIPHER:OPERATION:SIZE\n"
    "  --papers          the papers' comparisons on this CPU, beside the published figures\n"
    "  --heap            in place of times, the heap bytes that a context then holds\n"
    "  --counters        what that setting costs: fastaes with it against fastaes without\n"
    "  --contexts N      use N contexts in turn, as a server does\n"
    "  --shuffle         take them in a shuffled order; with 64k, each comes from memory\n"
    "  --offset N        start the buffers N bytes past an aligned address\n"
    "  --in-place        write the output over the input\n"
    "  --seconds N       for the whole run, but each row runs at least once; default: 20\n"
    "  --json            print JSON\n"
    "  --module FILE     the fastaes.so to measure\n"
    "  --libcrypto FILE  the OpenSSL to use, in place of the system's\n";

static const struct option known[] = {
    {"cipher", required_argument, NULL, 'c'},
    {"mode", required_argument, NULL, 'd'},
    {"trial", required_argument, NULL, 'r'},
    {"kernel", required_argument, NULL, 'k'},
    {"ghash", required_argument, NULL, 'g'},
    {"size", required_argument, NULL, 's'},
    {"operation", required_argument, NULL, 'o'},
    {"papers", no_argument, NULL, 'p'},
    {"contexts", required_argument, NULL, 'n'},
    {"shuffle", no_argument, NULL, 'u'},
    {"heap", no_argument, NULL, 'e'},
    {"counters", no_argument, NULL, 'a'},
    {"offset", required_argument, NULL, 'f'},
    {"in-place", no_argument, NULL, 'i'},
    {"seconds", required_argument, NULL, 't'},
    {"json", no_argument, NULL, 'j'},
    {"module", required_argument, NULL, 'm'},
    {"libcrypto", required_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

size_t options_number(const char *what, const char *text, size_t least, size_t most)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    int suffix = tolower((uint8_t)*end);
    unsigned shift = suffix == 'k' ? 10 : suffix == 'm' ? 20 : 0;

    if (!isdigit((uint8_t)*text) || end[shift != 0] != '\0' || number > most >> shift ||
        number << shift < least)
        usage_error("%s must be a number from %zu to %zu, not \"%s\"", what, least, most, text);
    return (size_t)number << shift;
}

static double parse_seconds(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if (*end != '\0' || !(seconds > 0 && seconds <= MAX_SECONDS))
        usage_error("--seconds must be above 0 and at most %d, not \"%s\"", MAX_SECONDS, text);
    return seconds;
}

/* OpenSSL would look for a relative path in its module folder. */
static const char *module_path(const char *text)
{
    static char path[PATH_MAX];

    if (realpath(text, path) == NULL)
        fatal("there is no module %s", text);
    return path;
}

static void add_words(struct list *list)
{
    size_t before = list->count;

    list_extend(list, optarg);
    if (list->count == before)
        usage_error("a list must not be empty");
}

static void take(struct options *options, int letter, const char *word)
{
    switch (letter) {
    case 'c':
        add_words(&options->ciphers);
        break;
    case 'd':
        add_words(&options->modes);
        break;
    case 'r':
        add_words(&options->named_rows);
        break;
    case 'k':
        add_words(&options->kernels);
        break;
    case 'g':
        add_words(&options->ghashes);
        break;
    case 's':
        add_words(&options->sizes);
        break;
    case 'o':
        add_words(&options->operations);
        break;
    case 'p':
        options->papers = true;
        break;
    case 'n':
        options->conditions.contexts = options_number("--contexts", optarg, 1, MAX_CONTEXTS);
        break;
    case 'u':
        options->conditions.is_shuffled = true;
        break;
    case 'e':
        options->heap = true;
        break;
    case 'a':
        options->counters = true;
        break;
    case 'f':
        options->conditions.offset = options_number("--offset", optarg, 0, MAX_OFFSET);
        break;
    case 'i':
        options->conditions.in_place = true;
        break;
    case 't':
        options->seconds = parse_seconds(optarg);
        break;
    case 'j':
        options->json = true;
        break;
    case 'm':
        options->module = module_path(optarg);
        break;
    case 'l':
        options->libcrypto = optarg;
        break;
    case 'h':
        (void)fputs(help, stdout);
        exit(EXIT_SUCCESS);
    case ':':
        usage_error("%s needs a value", word);
    default:
        usage_error("no option %s", word);
    }
}

bool options_choose_rows(const struct options *options)
{
    return options->ciphers.count + options->modes.count + options->operations.count +
               options->sizes.count !=
           0;
}

void options_parse(struct options *options, int argc, char **argv)
{
    *options =
        (struct options){.module = "fastaes", .conditions.contexts = 1, .seconds = DEFAULT_SECONDS};
    while (optind < argc) {
        /* Taken first, because getopt_long may or may not step past a word that it refuses. */
        const char *word = argv[optind];
        int letter = getopt_long(argc, argv, "+:h", known, NULL);

        if (letter == -1)
            break;
        take(options, letter, word);
    }
    if (optind < argc)
        usage_error("unexpected \"%s\"", argv[optind]);
    if (options->papers &&
        (options_choose_rows(options) || options->ghashes.count + options->named_rows.count != 0))
        usage_error("--papers chooses its own ciphers, GHASH methods, operations and sizes");
    if (options->papers && (options->heap || options->counters))
        usage_error("--papers goes with neither --heap nor --counters");
    if (options->conditions.is_shuffled && options->conditions.contexts == 1)
        usage_error("--shuffle needs --contexts");
    if (options->named_rows.count != 0 && options_choose_rows(options))
        usage_error("--trial names its own ciphers, operations and sizes");
}
