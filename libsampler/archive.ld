/* Gathers the code of libsampler.a, so that the linker gives it a start and an end. */
SECTIONS
{
    sampler_text 0 : { *(.text .text.*) }
}
