#include "input/heap_dump.h"

#include <stdlib.h>

#include "input/gunzip.h"
#include "input/heap_text.h"
#include "input/pprof.h"
#include "util/text.h"

typedef ARRAY(uint8_t) byte_array;

/* Other characters are skipped, since gzip's checksum finds any damage. */
static byte_array decode_embedded_lines(struct bytes input)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    byte_array decoded = {0};
    unsigned pending = 0, bits = 0;

    while (input.size) {
        struct bytes line = take_line(&input);

        if (!begins_with(line, HEAP_EMBEDDED_PREFIX))
            continue;
        for (size_t i = strlen(HEAP_EMBEDDED_PREFIX); i < line.size; i++) {
            const char *digit = memchr(digits, line.data[i], sizeof(digits) - 1);

            if (!digit)
                continue;
            pending = (pending & 0xff) << 6 | (unsigned)(digit - digits);
            bits += 6;
            if (bits >= 8) {
                bits -= 8;
                ARRAY_PUSH(decoded, (uint8_t)(pending >> bits));
            }
        }
    }
    return decoded;
}

static bool read_compressed(struct profile *profile, struct bytes input, struct error *error)
{
    if (!gunzip(&input, error))
        return false;

    bool ok = read_pprof(profile, input, error);
    free((void *)input.data);
    return ok;
}

bool read_heap_dump(struct profile *profile, struct bytes input, struct error *error)
{
    byte_array embedded = decode_embedded_lines(input);

    if (!embedded.count)
        return read_heap_text(profile, input, error);

    bool ok = read_compressed(profile, (struct bytes){embedded.items, embedded.count}, error);
    free(embedded.items);
    if (ok)
        return true;
    profile_release(profile);
    profile_add_comment(profile,
                        intern_format("Only the dump's text was read, which lacks the peak "
                                      "and the labels. In the profile at its end, %s.",
                                      error->text));
    return read_heap_text(profile, input, error);
}
