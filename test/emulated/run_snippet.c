/*
 * Runs one of translator.t's snippets on 192 bytes from standard input, and prints what it made of
 * them. They end at a page that cannot be touched.
 * usage: run_snippet NUMBER
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, DATA_BYTES = 192 };

extern void (*const snippets[])(uint8_t *data);

int main(int argc, char **argv)
{
    uint8_t *pages =
        mmap(NULL, (size_t)2 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (argc != 2 || pages == MAP_FAILED ||
        mprotect(pages, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return EXIT_FAILURE;

    uint8_t *data = pages + PAGE_BYTES - DATA_BYTES;

    if (fread(data, DATA_BYTES, 1, stdin) != 1)
        return EXIT_FAILURE;
    snippets[strtol(argv[1], NULL, 10)](data);
    return fwrite(data, DATA_BYTES, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
