/*
 * A plugin for qemu-user, for one thread. For each stretch between the markers of marker.h, it
 * prints "trace INSTRUCTIONS DIGEST" on standard error. The digest covers the address of every
 * instruction, load and store, in order. With the argument list=on, that line is preceded by the
 * bytes of each instruction executed, as "code HEX".
 */
#include "marker.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Version 1 of QEMU's plugin interface, as far as it is used here. Debian ships no header. */
struct qemu_block;
struct qemu_instruction;
typedef void on_translation_fn(uint64_t plugin, struct qemu_block *block);
typedef void on_execution_fn(unsigned cpu, void *data);
typedef void on_access_fn(unsigned cpu, uint32_t kind, uint64_t address, void *data);
typedef void on_syscall_fn(uint64_t plugin, unsigned cpu, int64_t number, uint64_t, uint64_t,
                           uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
enum { READS_NO_REGISTERS = 0, LOADS_AND_STORES = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, on_translation_fn *callback);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, on_syscall_fn *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, on_execution_fn *callback,
                                          int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction, on_access_fn *callback,
                                      int flags, int accesses, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);

int qemu_plugin_version = 1;

/* A run of instructions with no branch before its last. Kept until the process ends. */
struct run {
    uint64_t address;
    size_t instructions;
    char *listing;
};

static bool lists, is_tracing;
static uint64_t instructions, digest;

/* Each step is a bijection, so two traces that differ in one address differ in their digests. */
static void add_to_digest(uint64_t address)
{
    digest = (digest ^ address) * UINT64_C(0x9e3779b97f4a7c15);
    digest ^= digest >> 29;
}

static void on_execution(unsigned cpu, void *data)
{
    const struct run *run = data;

    (void)cpu;
    instructions += run->instructions;
    add_to_digest(run->address);
    if (lists && is_tracing)
        (void)fputs(run->listing, stderr);
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    (void)cpu, (void)kind, (void)data;
    add_to_digest(address);
}

static char *listing_of(const struct qemu_block *block)
{
    char *text = NULL;
    size_t length = 0;
    FILE *listing = open_memstream(&text, &length);

    if (listing == NULL)
        abort();
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        const struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
        const uint8_t *bytes = qemu_plugin_insn_data(instruction);

        (void)fputs("code ", listing);
        for (size_t j = 0; j < qemu_plugin_insn_size(instruction); j++)
            (void)fprintf(listing, "%02x", bytes[j]);
        (void)fputc('\n', listing);
    }
    (void)fclose(listing);
    return text;
}

static void on_translation(uint64_t plugin, struct qemu_block *block)
{
    struct run *run = malloc(sizeof *run);

    (void)plugin;
    if (run == NULL)
        abort();
    *run = (struct run){qemu_plugin_tb_vaddr(block), qemu_plugin_tb_n_insns(block),
                        lists ? listing_of(block) : NULL};
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, READS_NO_REGISTERS, run);
    for (size_t i = 0; i < run->instructions; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), on_access,
                                         READS_NO_REGISTERS, LOADS_AND_STORES, NULL);
}

static void on_syscall(uint64_t plugin, unsigned cpu, int64_t number, uint64_t a, uint64_t b,
                       uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h)
{
    (void)plugin, (void)cpu, (void)a, (void)b, (void)c, (void)d, (void)e, (void)f, (void)g, (void)h;
    if (number == MARKER_START) {
        is_tracing = true;
        instructions = digest = 0;
    } else if (number == MARKER_STOP) {
        is_tracing = false;
        (void)fprintf(stderr, "trace %" PRIu64 " %016" PRIx64 "\n", instructions, digest);
    }
}

int qemu_plugin_install(uint64_t plugin, const void *information, int argc, char **argv)
{
    (void)information;
    lists = argc == 1 && strcmp(argv[0], "list=on") == 0;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_syscall);
    return 0;
}
