"""The cases of reading.py for the text of attached documents."""
from reading import (MB, WORDS, fill_pattern, make_html_part, make_multipart, make_plain_part,
                     make_typed_part, make_words, repeat_block)


def make_text_files(texts, body=make_plain_part(b"")):
    return make_multipart(
        [make_typed_part(b"text/plain; name=a.txt", text) for text in texts] + [body])


SCALING_CASES = {
    "text-file": lambda size: make_text_files([fill_pattern(size, WORDS)]),
    "text-files": lambda size: make_text_files([fill_pattern(20000, WORDS)] * (size // 20000)),
}

ADVERSARIAL_CASES = {
    "document-words": lambda: make_text_files(make_words(10000) for _ in range(600)),
    "document-numbers": lambda: make_text_files(
        [repeat_block(MB // 30, b"call 8085550142 $ cancel ")] * 100),
    "document-symbols": lambda: make_text_files([repeat_block(2 * MB, b"@ - ")] * 40),
    "document-links": lambda: make_text_files(
        [make_words(10000)] * 100, make_html_part(b"".join(
            b'<a href="https://h%d.example/">x</a>' % i for i in range(9000)))),
}
