/* Matches with PCRE2's compiler, whose code backtracks by indirect jumps and has subroutines. */
#include <assert.h>
#include <stddef.h>
#include <string.h>

enum { CASELESS = 8, UTF = 0x80000, UNICODE_PROPERTIES = 0x20000, PATTERNS = 3 };

void *pcre2_compile_8(const char *, size_t, unsigned, int *, size_t *, void *);
int pcre2_jit_compile_8(void *, unsigned);
void *pcre2_match_data_create_8(unsigned, void *);
int pcre2_jit_match_8(void *, const char *, size_t, size_t, unsigned, void *, void *);

static void *patterns[PATTERNS], *match;

int plugin_run(int (*callback)(int), int times)
{
    static const char text[] = "Die Straße (führt (über) den) Fluß, und und endet: ab12 cd34 abab!";
    volatile int found[times];

    for (int i = 0; i < PATTERNS; i++)
        found[i] = pcre2_jit_match_8(patterns[i], text, strlen(text), 0, 0, match, NULL);
    return callback(found[0]);
}

__attribute__((constructor)) static void prepare(void)
{
    static const char *const sources[PATTERNS] = {"\\b(\\w+)\\s+\\1\\b", "(?:a|b|\\p{L}\\d?)+?!",
                                                  "(\\((?:[^()]|(?1))*\\))\\s*x"};
    size_t offset;
    int error;

    for (int i = 0; i < PATTERNS; i++) {
        patterns[i] = pcre2_compile_8(sources[i], strlen(sources[i]),
                                      CASELESS | UTF | UNICODE_PROPERTIES, &error, &offset, NULL);
        error = pcre2_jit_compile_8(patterns[i], 1);
        assert(error == 0);
    }
    match = pcre2_match_data_create_8(8, NULL);
}
