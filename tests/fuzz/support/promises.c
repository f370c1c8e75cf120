#include "fuzz/support/promises.h"

#include "base/file.h"
#include "export/format.h"
#include "recording/codec.h"
#include "source/file/file_source.h"
#include "support/equality.h"
#include "ui/canvas/canvas_output.h"
#include "ui/screen/screen.h"

#include <fcntl.h>
#include <zlib.h>

extern const struct embedded_file built_in_views[];

enum { ACTIONS_TRIED = 3 };

void check_text(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character = 0;
        const size_t taken = utf8_decode(text, left, &character);
        const bool is_control = character < ' ' || (character >= 0x7F && character < 0xA0);
        if ((is_control && character != '\n' && character != '\t') ||
            (character == UTF8_INVALID && taken == 1)) {
            fail_with("a text holds the byte 0x%02X", (uint8_t)*text);
        }
        text += taken;
        left -= taken;
    }
}

void check_error(const struct error *err)
{
    const struct error_line line = error_line(err);
    check_text(line.text);
    require(err->cause[0] != '\0' && strchr(line.text, '\n') == NULL);
}

static void check_round_trip(const struct frame *frame)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct buffer chunk = {0};
    codec_encoder_reset(encoder);
    codec_encode(encoder, frame, &chunk);
    struct cursor coded = cursor_over(chunk.bytes, chunk.length);
    codec_decoder_reset(decoder);
    const struct frame *decoded = codec_decode(decoder, &coded);
    require(decoded != NULL && frame_equal(decoded, frame));
    buffer_free(&chunk);
    codec_decoder_free(decoder);
    codec_encoder_free(encoder);
}

static void check_export(const struct export_format *format, const struct frame *frame)
{
    struct buffer out = {0};
    struct error err;
    void *state = format->open != NULL ? format->open(NULL) : NULL;
    if (!format->add(state, frame, &out, &err)) {
        check_error(&err);
    }
    if (format->finish != NULL) {
        format->finish(state, &out);
    }
    check_text(buffer_text(&out));
    buffer_free(&out);
}

void check_frame(const struct frame *frame)
{
    static const struct export_format *const formats[] = {&jsonl_format, &csv_format,
                                                          &openmetrics_format, &trace_format};
    check_round_trip(frame);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        check_export(formats[i], frame);
    }
}

void check_file(const uint8_t *bytes, size_t length)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct error err;
    struct file_source *source =
        file_source_open(file_set_of_fd(nothing, "input", bytes, length, &err), &err);
    enum file_step step = source != NULL ? FILE_FRAME : FILE_FAILED;
    for (size_t count = 1; step == FILE_FRAME; count++) {
        struct frame *frame = NULL;
        step = file_source_next(source, &frame, &err);
        /* Checking costs far more than parsing, so it thins out: frames 1, 2, 4, 8 and so on. */
        if (step == FILE_FRAME && (count & (count - 1)) == 0) {
            check_frame(frame);
        }
    }
    if (step == FILE_FAILED) {
        check_error(&err);
    }
    file_source_close(source);
    file_close(&nothing);
}

void check_drawing(struct session *session, const struct view *view, uint64_t choice)
{
    const struct scene scene = {.session = session, .views = &view, .view_count = 1};
    struct screen *screen = screen_new();
    struct canvas canvas = {0};
    const int width = 20 + (int)random_below(&choice, 120);
    const int height = 5 + (int)random_below(&choice, 40);
    for (int draw = 0; draw < 2; draw++) {
        for (int i = 0; i < draw * ACTIONS_TRIED; i++) {
            screen_act(screen, session, (enum action)random_below(&choice, ACTION_PAUSE));
        }
        canvas_reset(&canvas, width, height);
        screen_draw(screen, &scene, &canvas);
    }
    struct buffer out = {0};
    canvas_output_text(&canvas, &out);
    check_text(buffer_text(&out));
    buffer_free(&out);
    canvas_free(&canvas);
    screen_free(screen);
}

void check_built_in_view(struct session *session, uint64_t choice)
{
    static struct library *library;
    if (library == NULL) {
        library = library_open(built_in_views, (const char *const[]){"/nonexistent", NULL});
    }
    const size_t index = random_below(&choice, library_count(library));
    check_drawing(session, library_at(library, index)->view, choice);
}

uint64_t fuzz_choice(const uint8_t *bytes, size_t length)
{
    return crc32_z(0, bytes, length);
}

char *fuzz_text(const uint8_t *bytes, size_t length)
{
    return memcpy(memory_alloc(length + 1, 1), bytes, length);
}

void fuzz_patch(struct cursor *patches, uint8_t *memory, size_t size)
{
    const size_t width = (size_t)1 << cursor_u8(patches) % 4;
    const size_t place = cursor_u16(patches) % size / width * width;
    const uint8_t *value = cursor_take(patches, sizeof(uint64_t));
    if (value != NULL && place + width <= size) {
        memcpy(memory + place, value, width);
    }
}
