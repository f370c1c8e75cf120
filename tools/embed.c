/* Build step: `embed OUT.c SYMBOL FILE...` defines SYMBOL as an array of struct embedded_file. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool write_contents(FILE *out, const char *path, int index)
{
    FILE *in = fopen(path, "rb");
    if (in == NULL) {
        perror(path);
        return false;
    }
    fprintf(out, "static const unsigned char file%d[] = {", index);
    for (int byte = 0, count = 0; (byte = fgetc(in)) != EOF; count++) {
        fprintf(out, "%s%d,", count % 24 == 0 ? "\n" : "", byte);
    }
    fputs("0};\n", out);
    const bool read = !ferror(in);
    fclose(in);
    return read;
}

int main(int argc, char **argv)
{
    FILE *out = argc > 2 ? fopen(argv[1], "w") : NULL;
    if (out == NULL) {
        fputs("usage: embed OUT.c SYMBOL FILE...\n", stderr);
        return 1;
    }
    fputs("#include \"base/embedded.h\"\n", out);
    bool written = true;
    for (int i = 3; i < argc && written; i++) {
        written = write_contents(out, argv[i], i);
    }
    fprintf(out, "const struct embedded_file %s[] = {\n", argv[2]);
    for (int i = 3; i < argc; i++) {
        const char *slash = strrchr(argv[i], '/');
        fprintf(out, "{\"%s\", (const char *)file%d, sizeof file%d - 1},\n",
                slash != NULL ? slash + 1 : argv[i], i, i);
    }
    fputs("{0}};\n", out);
    return fclose(out) == 0 && written ? 0 : 1;
}
