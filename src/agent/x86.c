#include "agent/x86.h"

#include <string.h>

enum { CALL = 0xE8, JUMP = 0xE9, JUMP_SIZE = 5, DISPLACEMENT_SIZE = 4, FAR_JUMP_SIZE = 14 };
enum { NEAR_BEFORE_CALL = 16, LONGEST_INSTRUCTION = 6 };

/* One that does the same wherever it stands, once a displacement at its end is adjusted. */
struct instruction {
    uint8_t bytes[4];
    uint8_t mask[4];
    uint8_t size;
    uint8_t displacement; /* its size; 0 for none */
};

/* Compilers put these in a function's first bytes, to which nothing inside it jumps back. */
static const struct instruction movable[] = {
    {{0xF3, 0x0F, 0x1E, 0xFA}, {0xFF, 0xFF, 0xFF, 0xFF}, 4, 0}, /* endbr64 */
    {{0x50}, {0xF8}, 1, 0},                                     /* push */
    {{0x41, 0x50}, {0xFF, 0xF8}, 2, 0},                         /* push r8 to r15 */
    {{0x48, 0x89, 0xC0}, {0xFA, 0xFF, 0xC0}, 3, 0},             /* mov between registers */
    {{0x48, 0x85, 0xC0}, {0xFA, 0xFF, 0xC0}, 3, 0},             /* test of registers */
    {{0x48, 0x8B, 0x47}, {0xFB, 0xFF, 0xC7}, 4, 0},             /* load a field of rdi */
    {{0x48, 0x39, 0x47}, {0xFB, 0xFD, 0xC7}, 4, 0},             /* compare with one */
    {{0x0F, 0x80}, {0xFF, 0xF0}, 6, 4},                         /* conditional jump */
    {{0x70}, {0xF0}, 2, 1},                                     /* short conditional jump */
};

static const struct instruction *recognise(const uint8_t *code)
{
    for (size_t i = 0; i < sizeof movable / sizeof *movable; i++) {
        size_t same = 0;
        while (same < sizeof movable[i].bytes &&
               (code[same] & movable[i].mask[same]) == movable[i].bytes[same]) {
            same++;
        }
        if (same == sizeof movable[i].bytes) {
            return &movable[i];
        }
    }
    return NULL;
}

size_t x86_movable_start(const uint8_t *code, size_t size)
{
    size_t length = 0;
    while (length < JUMP_SIZE) {
        const struct instruction *next =
            length + LONGEST_INSTRUCTION <= size ? recognise(code + length) : NULL;
        if (next == NULL) {
            return 0;
        }
        length += next->size;
        /* A short jump must leave the bytes that move. */
        if (next->displacement == 1 && (length < JUMP_SIZE || (int8_t)code[length - 1] < 0)) {
            return 0;
        }
    }
    return length;
}

/* Of the branch or call that ends at `end`. */
static uintptr_t target_of(const uint8_t *end)
{
    int32_t displacement = 0;
    memcpy(&displacement, end - DISPLACEMENT_SIZE, DISPLACEMENT_SIZE);
    return (uintptr_t)end + (uintptr_t)displacement;
}

static void aim(uint8_t *end, uintptr_t target)
{
    const uint32_t displacement = (uint32_t)(target - (uintptr_t)end);
    memcpy(end - DISPLACEMENT_SIZE, &displacement, DISPLACEMENT_SIZE);
}

static void write_jump(uint8_t *at, const uint8_t *target)
{
    at[0] = JUMP;
    aim(at + JUMP_SIZE, (uintptr_t)target);
}

uint8_t *x86_divert(uint8_t *code, size_t size, uint8_t *detour, uintptr_t wrapper)
{
    static const uint8_t jump_to_next_word[] = {0xFF, 0x25, 0, 0, 0, 0};
    memcpy(detour, jump_to_next_word, sizeof jump_to_next_word);
    memcpy(detour + sizeof jump_to_next_word, &wrapper, sizeof wrapper);

    uint8_t *moved = detour + FAR_JUMP_SIZE;
    const size_t length = x86_movable_start(code, size);
    memcpy(moved, code, length);
    for (size_t end = 0; end < length;) {
        const struct instruction *instruction = recognise(code + end);
        end += instruction->size;
        if (instruction->displacement == DISPLACEMENT_SIZE) {
            aim(moved + end, target_of(code + end));
        } else if (instruction->displacement == 1) {
            moved[end - 1] = JUMP_SIZE; /* it is the last, and lands on a long jump */
            write_jump(moved + length + JUMP_SIZE, code + end + code[end - 1]);
        }
    }
    write_jump(moved + length, code + length);
    write_jump(code, detour);
    return moved;
}

const uint8_t *x86_find_call(const struct libjvm_symbol *caller, const uint8_t *callee)
{
    for (size_t at = 0; at + JUMP_SIZE <= caller->size; at++) {
        const uint8_t *call = caller->address + at;
        if (call[0] == CALL && target_of(call + JUMP_SIZE) == (uintptr_t)callee) {
            return call;
        }
    }
    return NULL;
}

/* A ModRM byte for a register plus one byte; `field` skips the SIB byte of rsp and r12. */
static bool near_field(const uint8_t *modrm, int *field)
{
    *field = modrm[(modrm[0] & 0x07) == 0x04 ? 2 : 1];
    return (modrm[0] & 0xC0) == 0x40 && *field <= INT8_MAX;
}

int x86_first_argument_field(const struct libjvm_symbol *caller, const uint8_t *call)
{
    for (ptrdiff_t back = 4; back <= NEAR_BEFORE_CALL && back <= call - caller->address; back++) {
        const uint8_t *load = call - back;
        int field = 0;
        if ((load[0] & 0xFE) == 0x48 && load[1] == 0x8B && (load[2] & 0x38) == 0x38 &&
            near_field(load + 2, &field)) {
            return field;
        }
    }
    return X86_NO_FIELD;
}

bool x86_uses_field(const struct libjvm_symbol *function, uint8_t field)
{
    for (size_t at = 0; at + JUMP_SIZE <= function->size; at++) {
        int found = 0;
        if ((function->address[at] & 0xF8) == 0x48 &&
            near_field(function->address + at + 2, &found) && found == field) {
            return true;
        }
    }
    return false;
}

int x86_summed_field(const struct libjvm_symbol *function)
{
    int summed = X86_NO_FIELD;
    for (size_t at = 0; at + 2 * (LONGEST_INSTRUCTION + 1) <= function->size; at++) {
        /* addsd field(register), xmm; then the same bytes but for the opcode: movsd back. */
        const uint8_t *add = function->address + at;
        const size_t opcode = add[1] == 0x41 ? 3 : 2;
        int field = 0;
        if (add[0] != 0xF2 || add[opcode - 1] != 0x0F || add[opcode] != 0x58 ||
            !near_field(add + opcode + 1, &field)) {
            continue;
        }
        const size_t size = opcode + ((add[opcode + 1] & 0x07) == 0x04 ? 4 : 3);
        const uint8_t *store = add + size;
        if (memcmp(add, store, opcode) == 0 && store[opcode] == 0x11 &&
            memcmp(add + opcode + 1, store + opcode + 1, size - opcode - 1) == 0) {
            if (summed != X86_NO_FIELD && summed != field) {
                return X86_NO_FIELD;
            }
            summed = field;
        }
    }
    return summed;
}
