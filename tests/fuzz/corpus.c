/* Fuzzes the trainer's mbox and CSV readers. */
#include "trainer/corpus/corpus.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write_file(data, size);
    g_autoptr(GArray) mail = corpus_new_mail_array();
    g_autoptr(GArray) urls = corpus_new_url_array();
    (void)corpus_read_mail(mail, path, true, nullptr);
    (void)corpus_read_labelled_mail(mail, path, nullptr);
    (void)corpus_read_urls(urls, path, nullptr);
    return 0;
}
