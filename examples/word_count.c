/* An ordinary program that knows nothing of the profiler: it ranks the words of a made-up text.
 *
 *     cc -O2 -g -o word_count word_count.c
 *     env CPUPROFILE=out.prof LD_PRELOAD=libsampler.so ./word_count
 *     symprof word_count out.prof
 *
 * The profile shows that the table has too few buckets: find_word and strcmp walk long chains. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHAPTERS = 60, WORDS_PER_CHAPTER = 100000, VOCABULARY = 40000, BUCKETS = 2048 };

struct word {
    struct word *next;
    int count;
    char text[];
};

struct table {
    struct word *buckets[BUCKETS];
    size_t size;
};

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        err(1, "calloc");
    return memory;
}

static char *write_chapter(unsigned seed)
{
    char *text = allocate(WORDS_PER_CHAPTER * sizeof "word12345");
    char *end = text;
    for (int i = 0; i < WORDS_PER_CHAPTER; i++)
        end += sprintf(end, "word%d ", rand_r(&seed) % VOCABULARY);
    return text;
}

static unsigned hash_text(const char *text)
{
    unsigned hash = 0;
    while (*text)
        hash = hash * 31 + (unsigned char)*text++;
    return hash;
}

static struct word *find_word(struct word *chain, const char *text)
{
    while (chain && strcmp(chain->text, text) != 0)
        chain = chain->next;
    return chain;
}

static struct word *add_word(struct word **bucket, const char *text)
{
    size_t size = strlen(text) + 1;
    struct word *word = allocate(sizeof *word + size);
    memcpy(word->text, text, size);
    word->next = *bucket;
    return *bucket = word;
}

static void count_words(struct table *table, char *chapter)
{
    for (char *text = strtok(chapter, " "); text; text = strtok(NULL, " ")) {
        struct word **bucket = &table->buckets[hash_text(text) % BUCKETS];
        struct word *word = find_word(*bucket, text);
        if (!word) {
            word = add_word(bucket, text);
            table->size++;
        }
        word->count++;
    }
}

static int compare_words(const void *left, const void *right)
{
    const struct word *a = *(struct word *const *)left, *b = *(struct word *const *)right;
    return a->count != b->count ? b->count - a->count : strcmp(a->text, b->text);
}

static const struct word *rank_words(const struct table *table)
{
    struct word **ranking = allocate((table->size + 1) * sizeof(struct word *));
    size_t size = 0;
    for (int i = 0; i < BUCKETS; i++)
        for (struct word *word = table->buckets[i]; word; word = word->next)
            ranking[size++] = word;
    qsort(ranking, size, sizeof(struct word *), compare_words);
    const struct word *leader = ranking[0];
    free(ranking);
    return leader;
}

int main(void)
{
    static struct table table;
    const struct word *leader = NULL;
    for (unsigned number = 1; number <= CHAPTERS; number++) {
        char *chapter = write_chapter(number);
        count_words(&table, chapter);
        free(chapter);
        leader = rank_words(&table);
    }
    printf("%zu words; the commonest is %s, %d times\n", table.size, leader->text, leader->count);
    return 0;
}
