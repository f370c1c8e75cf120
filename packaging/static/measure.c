/* Build step: prints the widths that the C library gives to Unicode, as struct width_run. */
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

enum { CHARACTER_LIMIT = 0x110000 };

int main(void)
{
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL) {
        fputs("measure: the locale C.UTF-8 is not installed\n", stderr);
        return 1;
    }
    puts("#include \"carried.h\"\nconst struct width_run width_runs[] = {");
    int count = 0;
    for (int character = 0; character <= CHARACTER_LIMIT; character++) {
        const int width = wcwidth((wchar_t)character);
        if (character == 0 || width != wcwidth((wchar_t)(character - 1))) {
            printf("{%d, %d},\n", character, width);
            count++;
        }
    }
    printf("};\nconst size_t width_run_count = %d;\n", count);
    return fflush(stdout) == 0 ? 0 : 1;
}
