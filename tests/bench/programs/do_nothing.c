/* Exits at once. -DFUNCTIONS=N pads it with N functions, each with a symbol and unwind data. */
#ifndef FUNCTIONS
#define FUNCTIONS 1
#endif
#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(macro) QUOTE(macro)

/* clang-format off */
__asm__(".pushsection .text\n"
        ".macro padding\n"
        "padding\\@: .cfi_startproc; .skip 128; .cfi_endproc\n"
        ".endm\n"
        ".rept " EXPAND_AND_QUOTE(FUNCTIONS) "\n"
        "padding\n"
        ".endr\n"
        ".popsection\n");
/* clang-format on */

int main(void)
{
    return 0;
}
