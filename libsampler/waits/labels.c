#include "waits/labels.h"

#include "base/text.h"
#include "format/metadata.h"
#include "waits/futex.h"

/* Begins a label, and gives the text for its value. */
static struct text begin_label(struct wait_labels *labels, const char *key)
{
    struct text text =
        text_copy(labels->text + labels->length, sizeof labels->text - labels->length, key);

    text_add(&text, " ");
    return text;
}

static void end_label(struct wait_labels *labels, const char *key, const struct text *text)
{
    if (text->cut || labels->length + text->length + 1 == sizeof labels->text)
        return;
    text->data[text_length(key)] = '\0';
    labels->length += text->length + 1;
}

/* 0 is left out. */
static void add_number(struct wait_labels *labels, const char *key, int number)
{
    struct text text = begin_label(labels, key);

    text_add_number(&text, (unsigned)number, 10);
    if (number)
        end_label(labels, key, &text);
}

static void add_lock(struct wait_labels *labels, const char *key, struct futex futex,
                     const struct module_table *modules)
{
    struct text text = begin_label(labels, key);
    uintptr_t address = futex_object(futex);

    if (futex.module != LIVE_NO_MODULE) {
        const struct module *module = module_with_id(modules, futex.module);

        text_add(&text, text_file_name(module->path));
        text_add(&text, "+");
        address -= module->image.bias;
    }
    text_add(&text, "0x");
    text_add_number(&text, address, 16);
    end_label(labels, key, &text);
}

void labels_add_wait(struct wait_labels *labels, const struct wait *wait,
                     const struct module_table *modules)
{
    struct text text = begin_label(labels, LABEL_WAIT);

    text_add(&text, wait_kind_name(wait->kind));
    end_label(labels, LABEL_WAIT, &text);
    if (wait->futex.type != FUTEX_OF_NOTHING && wait->futex.type != FUTEX_OF_THREAD)
        add_lock(labels, LABEL_WAIT_ON, wait->futex, modules);
    add_number(labels, LABEL_WAIT_HOLDER, wait->holder);
    add_number(labels, LABEL_WAIT_HOLDER_GONE, wait->holder_is_gone);
    add_number(labels, LABEL_WAIT_CYCLE, wait->cycle);
}

void labels_add_held_lock(struct wait_labels *labels, struct futex futex,
                          const struct module_table *modules)
{
    add_lock(labels, LABEL_HELD_LOCK, futex, modules);
}
