#include "source/jvm/vm/code.h"

#include <string.h>

#define LOAD "\x8B"
#define LOAD_BYTE "\x0F\xB6"

enum {
    PREFIX_WIDE = 0x48,
    PREFIX_WIDE_MASK = 0xF8,
    OPCODE_STORE = 0x89,
    PREFIX_DOUBLE = 0xF2,
    PREFIX_HIGH_BASE = 0x41,
    OPCODE_ESCAPE = 0x0F,
    OPCODE_ADD_DOUBLE = 0x58,
    OPCODE_STORE_DOUBLE = 0x11,
    MODE_OFFSET_8 = 1,
    MODE_OFFSET_32 = 2,
    BASE_IN_NEXT_BYTE = 4,
    REGISTER_THIS = 7,
};

static bool skip(struct cursor *code, const char *bytes)
{
    const size_t length = strlen(bytes);
    return code->left >= length && memcmp(code->next, bytes, length) == 0 &&
           cursor_take(code, length) != NULL;
}

/* Takes `[base + offset]` and returns the offset, or VM_NO_OFFSET for any other operand. */
static int64_t take_field(struct cursor *code, int *base)
{
    const uint8_t operand = cursor_u8(code);
    const int mode = operand >> 6;
    *base = operand & 7;
    const int64_t offset =
        mode == MODE_OFFSET_8 ? (int8_t)cursor_u8(code) : (int32_t)cursor_u32(code);
    const bool is_field =
        *base != BASE_IN_NEXT_BYTE && (mode == MODE_OFFSET_8 || mode == MODE_OFFSET_32);
    return is_field && !code->failed && offset >= 0 && offset < VM_MAX_OFFSET ? offset
                                                                              : VM_NO_OFFSET;
}

static int64_t first_field(const uint8_t *bytes, size_t length)
{
    struct cursor code = cursor_over(bytes, length);
    skip(&code, "\xF3\x0F\x1E\xFA"); /* endbr64 */
    skip(&code, "\x55");             /* push rbp */
    skip(&code, "\x48\x89\xE5");     /* mov rbp, rsp */
    if (!skip(&code, LOAD_BYTE) && !skip(&code, LOAD)) {
        return VM_NO_OFFSET;
    }
    int base = 0;
    const int64_t offset = take_field(&code, &base);
    return base == REGISTER_THIS ? offset : VM_NO_OFFSET;
}

static int64_t updated_field(const uint8_t *bytes, size_t length)
{
    for (size_t at = 1; at < length; at++) {
        struct cursor code = cursor_over(bytes + at, length - at);
        int base = 0;
        const bool wide = (bytes[at - 1] & PREFIX_WIDE_MASK) == PREFIX_WIDE;
        const int64_t offset = !wide && skip(&code, LOAD) ? take_field(&code, &base) : VM_NO_OFFSET;
        /* A far field's operand is five bytes, which will not come again by chance. */
        if (offset <= INT8_MAX) {
            continue;
        }
        uint8_t store[1 + 1 + sizeof(int32_t)] = {OPCODE_STORE};
        memcpy(store + 1, bytes + at + 1, sizeof store - 1);
        if (memmem(code.next, code.left < LONGEST_CODE_PATTERN ? code.left : LONGEST_CODE_PATTERN,
                   store, sizeof store) != NULL) {
            return offset;
        }
    }
    return VM_NO_OFFSET;
}

/* Takes `OPCODE xmm, [base + offset]`. Returns its operands, with the offset lowest; or 0. */
static uint32_t take_double_access(struct cursor *code, uint8_t opcode)
{
    if (cursor_u8(code) != PREFIX_DOUBLE) {
        return 0;
    }
    const uint8_t second = cursor_u8(code);
    const uint32_t high_base = second == PREFIX_HIGH_BASE;
    if ((high_base != 0 ? cursor_u8(code) : second) != OPCODE_ESCAPE || cursor_u8(code) != opcode) {
        return 0;
    }
    const uint32_t operand = cursor_u8(code);
    const uint32_t base = (operand & 7) == BASE_IN_NEXT_BYTE ? cursor_u8(code) : 0;
    const uint32_t offset = cursor_u8(code);
    const bool valid = operand >> 6 == MODE_OFFSET_8 && !code->failed;
    return valid ? high_base << 24 | base << 16 | operand << 8 | offset : 0;
}

static size_t paced_time_updates(const uint8_t *code, size_t length, size_t starts, int64_t *offset)
{
    const uint8_t *end = code + (starts < length ? starts : length);
    size_t found = 0;
    for (const uint8_t *at = memchr(code, PREFIX_DOUBLE, (size_t)(end - code)); at != NULL;
         at = memchr(at + 1, PREFIX_DOUBLE, (size_t)(end - at - 1))) {
        struct cursor pair = cursor_over(at, length - (size_t)(at - code));
        const uint32_t added = take_double_access(&pair, OPCODE_ADD_DOUBLE);
        const uint8_t field = (uint8_t)added;
        if (field >= PACED_TIME_LOWEST && field <= PACED_TIME_HIGHEST &&
            take_double_access(&pair, OPCODE_STORE_DOUBLE) == added) {
            *offset = field;
            found++;
        }
    }
    return found;
}

/* Takes a 32-bit distance from `base`. */
static uint64_t take_relative(struct cursor *code, uint64_t base)
{
    const int64_t distance = (int32_t)cursor_u32(code);
    return code->failed ? 0 : base + (uint64_t)distance;
}

static uint64_t switch_result(const struct reader *reader, uint64_t function, uint32_t value)
{
    uint8_t bytes[LONGEST_CODE_PATTERN] = {0};
    struct cursor code = cursor_over(bytes, sizeof bytes);
    if (!reader_read(reader, function, bytes, sizeof bytes)) {
        return 0;
    }
    skip(&code, "\xF3\x0F\x1E\xFA"); /* endbr64 */
    /* cmp edi, highest; ja default; lea rdx, table */
    if (!skip(&code, "\x83\xFF") || value > cursor_u8(&code) || !skip(&code, "\x0F\x87") ||
        cursor_take(&code, sizeof(int32_t)) == NULL || !skip(&code, "\x48\x8D\x15")) {
        return 0;
    }
    const uint64_t table =
        take_relative(&code, function + (uint64_t)(code.next - bytes) + sizeof(int32_t));
    code = cursor_over(bytes, sizeof bytes);
    if (!reader_read(reader, table + value * sizeof(int32_t), bytes, sizeof(int32_t))) {
        return 0;
    }
    const uint64_t branch = take_relative(&code, table);
    code = cursor_over(bytes, sizeof bytes);
    /* lea rax, result; ret */
    if (!reader_read(reader, branch, bytes, sizeof bytes) || !skip(&code, "\x48\x8D\x05")) {
        return 0;
    }
    const uint64_t result =
        take_relative(&code, branch + (uint64_t)(code.next - bytes) + sizeof(int32_t));
    return skip(&code, "\xC3") ? result : 0;
}

const struct code_patterns code_patterns_x86_64 = {
    .first_field = first_field,
    .updated_field = updated_field,
    .paced_time_updates = paced_time_updates,
    .switch_result = switch_result,
};
