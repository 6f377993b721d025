/* Gathers the code of libsampler.a, so that the linker gives it a start and an end. */
SECTIONS
{
    sampler_text 0 : {
        HIDDEN(__start_sampler_sample_path = .);
        *(sampler_sample_path)
        HIDDEN(__stop_sampler_sample_path = .);
        HIDDEN(__start_sampler_miss_path = .);
        *(sampler_miss_path)
        HIDDEN(__stop_sampler_miss_path = .);
        *(.text .text.*)
    }
}
