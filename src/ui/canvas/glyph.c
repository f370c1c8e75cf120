#include "ui/canvas/glyph.h"

#include "base/memory.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum { FIRST_COMBINING = 0x300, LAST_SHAPE = 0x25FC, BRAILLE_COUNT = 256 };

uint32_t glyph_lower_block(int eighths)
{
    return eighths <= 0 ? ' ' : eighths >= 8 ? GLYPH_FULL : GLYPH_UPPER_HALF + (uint32_t)eighths;
}

uint32_t glyph_left_block(int eighths)
{
    return eighths <= 0 ? ' ' : eighths >= 8 ? GLYPH_FULL : GLYPH_FULL + 8 - (uint32_t)eighths;
}

uint8_t glyph_braille_bit(int column, int row)
{
    static const uint8_t bits[2][4] = {{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}};
    return bits[column][row];
}

/* Made once and never changed: a snapshot must line up under LC_ALL=C too. */
static locale_t unicode_locale;

static void open_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static int width_by_locale(uint32_t character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unicode_locale);
    const locale_t before = uselocale(unicode_locale);
    const int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width;
}

int glyph_width(uint32_t character)
{
    if (character < FIRST_COMBINING) {
        return character < ' ' || (character >= 0x7F && character < 0xA0) ? -1 : 1;
    }
    if ((character >= GLYPH_HORIZONTAL && character <= LAST_SHAPE) ||
        character - GLYPH_BRAILLE < BRAILLE_COUNT) {
        return 1;
    }
    const bool reorders = (character >= 0x2028 && character <= 0x202E) ||
                          (character >= 0x2066 && character <= 0x2069);
    return reorders ? -1 : width_by_locale(character);
}

static char braille_ascii(uint32_t dots)
{
    const uint32_t upper = dots & 0x1BU;
    const uint32_t lower = dots & 0xE4U;
    return (char)(upper && lower ? ':' : upper ? '\'' : lower ? '.' : ' ');
}

char glyph_ascii(uint32_t character)
{
    /* Each run of characters from `first` on has its stand-ins in order. */
    static const struct {
        uint32_t first;
        const char *ascii;
    } runs[] = {
        {0x2500, "-=||--||--||++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++"},
        {0x254C, "--::=|+++++++++++++++++++++++++++++++/\\X-|-|=|=|-|-|"},
        {0x2580, "\"__.-==####||||||.:%\"|..'#%##'%#"},
        {0x25A0, "#o#o##%%%%#o=-#o##^^^^>>>>>>vvvv<<<<<<*o*ooooo@*"},
        {0x2190, "<^>v-|"},
        {0x00A0, " !cL*Y|S\"ca<--r-o+23'uP.,1o>"},
        {0x00C0, "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy"},
        {0x2010, "------|_''''\"\"\"\"++*>..~"},
        {0x2039, "<>"},
        {0x2248, "~"},
        {0x2264, "<>"},
        {0x2713, "++xxxx"},
    };
    if (character >= ' ' && character < 0x7F) {
        return (char)character;
    }
    if (character - GLYPH_BRAILLE < BRAILLE_COUNT) {
        return braille_ascii(character - GLYPH_BRAILLE);
    }
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const uint32_t offset = character - runs[i].first;
        if (offset < 0x80 && offset < strlen(runs[i].ascii)) {
            return runs[i].ascii[offset];
        }
    }
    return '?';
}
