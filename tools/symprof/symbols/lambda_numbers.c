#include "symbols/lambda_numbers.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/name_syntax.h"
#include "util/alloc.h"
#include "util/text.h"

#define LAMBDA "{lambda"
#define RUST_CLOSURE "{closure"
#define CLANG_LAMBDA "$_"

/* Template arguments and parameters are passed over. */
static bool find_lambda(const char *name, const char *at, struct lambda *lambda)
{
    while (at && *at) {
        for (const char *end = at + plain_length(name, at); at < end; at++) {
            if (at > name && at[-1] != ':')
                continue;
            if (starts_with(at, CLANG_LAMBDA)) {
                *lambda = (struct lambda){at, at + strspn(at, CLANG_LAMBDA "0123456789"), -1};
                return true;
            }
            if (starts_with(at, LAMBDA) || starts_with(at, RUST_CLOSURE)) {
                const char *tail = at + strcspn(at, "(#}");
                tail = *tail == '(' ? skip_list(name, tail) : tail;
                if (!tail || !strchr(tail, '}'))
                    return false;
                *lambda = (struct lambda){at, strchr(tail, '}') + 1,
                                          *tail == '#' ? strtol(tail + 1, NULL, 10) : -1};
                return true;
            }
        }
        if (*at == '<' || *at == '(')
            at = skip_list(name, at);
        else if (*at && plain_length(name, at) == 0)
            at++;
    }
    return false;
}

size_t find_innermost_lambda(const char *name, struct lambda *lambda)
{
    size_t count = 0;
    for (struct lambda next = {.end = name}; find_lambda(name, next.end, &next); count++)
        *lambda = next;
    return count;
}

bool find_nth_lambda(const char *name, size_t count, struct lambda *lambda)
{
    lambda->end = name;
    while (count > 0 && find_lambda(name, lambda->end, lambda))
        count--;
    return count == 0;
}

bool has_clang_lambda(const char *name)
{
    for (struct lambda lambda = {.end = name};
         strchr(lambda.end, '$') && find_lambda(name, lambda.end, &lambda);)
        if (*lambda.start == '$')
            return true;
    return false;
}

const char *with_lambda_numbers(const char *name, const char *model)
{
    enum { MAX_NESTING = 16 };
    if (!strstr(model, LAMBDA))
        return name;
    const char *result = "", *rest = name;
    struct lambda own = {.end = name}, wanted = {.end = model};
    for (int i = 0; i < MAX_NESTING; i++) {
        bool has_own = find_lambda(name, own.end, &own);
        if (has_own != find_lambda(model, wanted.end, &wanted))
            break;
        if (!has_own)
            return intern_format("%s%s", result, rest);
        if (*own.start == '{' && (wanted.number < 0 || own.number == wanted.number))
            continue;
        result = intern_format("%s%.*s%.*s", result, (int)(own.start - rest), rest,
                               (int)(wanted.end - wanted.start), wanted.start);
        rest = own.end;
    }
    return name;
}
