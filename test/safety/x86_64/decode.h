/* Decodes the process's own instructions. */
#ifndef FASTAES_TEST_DECODE_H
#define FASTAES_TEST_DECODE_H

#include "tap.h"

#include <Zydis/Zydis.h>

struct instruction {
    const uint8_t *code;
    ZydisDecodedInstruction facts;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* the implicit ones too */
};

static inline void decode(struct instruction *instruction, const uint8_t *code)
{
    ZydisDecoder decoder;

    instruction->code = code;
    if (ZYAN_FAILED(ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)) ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                           &instruction->facts, instruction->operands)))
        tap_bail_out("cannot decode the instruction at %p", (const void *)code);
}

#endif
