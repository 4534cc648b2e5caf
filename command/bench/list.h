/* Comma-separated words. */
#ifndef FASTAES_BENCH_LIST_H
#define FASTAES_BENCH_LIST_H

#include <stdbool.h>
#include <stddef.h>

enum { LIST_CAPACITY = 256 };

struct list {
    size_t count;
    const char *items[LIST_CAPACITY];
};

/* Cuts `text` up, and adds its words to the list. */
void list_extend(struct list *list, char *text);

/* In either case. */
bool list_has(const struct list *list, const char *word);

static inline struct list list_split(char *text)
{
    struct list list = {0};

    list_extend(&list, text);
    return list;
}

#endif
