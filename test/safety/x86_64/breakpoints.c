#include "breakpoints.h"

#include "decode.h"
#include "host.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INT3 = 0xcc, MAX_ROUTINES = 512, PAGE_BYTES = 4096 };

struct routine {
    const char *name;
    uint8_t *code, *original;
    size_t bytes;
    struct coverage coverage;
};

static struct routine routines[MAX_ROUTINES];
static size_t routine_count;
static visit_fn *visitor;

static void handle_breakpoint(mcontext_t *stopped)
{
    stopped->gregs[REG_RIP]--;
    for (size_t i = 0; i < routine_count; i++) {
        size_t offset = (uintptr_t)next_instruction(stopped) - (uintptr_t)routines[i].code;

        if (offset >= routines[i].bytes)
            continue;
        routines[i].code[offset] = routines[i].original[offset];
        routines[i].coverage.visited++;
        if (visitor != NULL)
            visitor(routines[i].name, offset);
        return;
    }
    tap_bail_out("a trap outside the routines");
}

void breakpoints_set_in(const char *name, uint8_t *start, const uint8_t *end)
{
    size_t bytes = (size_t)(end - start), into_page = (uintptr_t)start % PAGE_BYTES;
    uint8_t *original = malloc(bytes);
    struct instruction instruction;

    if (original == NULL || routine_count == MAX_ROUTINES ||
        mprotect(start - into_page, into_page + bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        tap_bail_out("cannot set breakpoints in %s", name);

    struct routine *routine = &routines[routine_count++];

    *routine = (struct routine){name, start, memcpy(original, start, bytes), bytes, {0, 0}};
    for (uint8_t *code = start; code < end; code += instruction.facts.length) {
        decode(&instruction, code);
        if (instruction.facts.mnemonic != ZYDIS_MNEMONIC_NOP) {
            *code = INT3;
            routine->coverage.total++;
        }
    }
}

static const uint8_t *module_file(void)
{
    static const uint8_t *contents;

    if (contents == NULL) {
        int file = open(module_path(), O_RDONLY);

        contents = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
        if (contents == MAP_FAILED)
            tap_bail_out("cannot read %s", module_path());
        close(file);
    }
    return contents;
}

/* The generators give their symbols this prefix, and the C code does not. */
static void set_in_generated(const Elf64_Shdr *table, const char *names)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)(module_file() + table->sh_offset);

    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = names + symbols[i].st_name;
        uint8_t *start = module_start() + symbols[i].st_value;

        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && strncmp(name, "fastaes_", 8) == 0)
            breakpoints_set_in(name, start, start + symbols[i].st_size);
    }
}

void breakpoints_set_in_module(visit_fn *visit)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module_file();
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(module_file() + header->e_shoff);

    visitor = visit;
    on_trap(handle_breakpoint);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB)
            set_in_generated(&sections[i],
                             (const char *)module_file() + sections[sections[i].sh_link].sh_offset);
    if (routine_count == 0)
        tap_bail_out("%s has been stripped of its symbols", module_path());
}

struct coverage breakpoints_coverage(void)
{
    struct coverage sum = {0, 0};

    for (size_t i = 0; i < routine_count; i++) {
        sum.visited += routines[i].coverage.visited;
        sum.total += routines[i].coverage.visited != 0 ? routines[i].coverage.total : 0;
    }
    return sum;
}

void breakpoints_note_gaps(void)
{
    for (const struct routine *routine = routines; routine < routines + routine_count; routine++) {
        size_t missed = routine->coverage.total - routine->coverage.visited, offset = 0;

        if (missed == 0 || routine->coverage.visited == 0)
            continue;
        while (routine->code[offset] == routine->original[offset])
            offset++;
        tap_note("%zu instructions never ran, from %s+%#zx on", missed, routine->name, offset);
    }
}

void breakpoints_remove(void)
{
    for (size_t i = 0; i < routine_count; i++) {
        memcpy(routines[i].code, routines[i].original, routines[i].bytes);
        free(routines[i].original);
    }
    routine_count = 0;
}
