// Text files as people save them, turned into UTF-8 with "\n" line ends and no byte-order mark.
// UTF-16 and UTF-32 are converted. Bytes of other encodings, such as Latin-1, pass unchanged.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#include <stddef.h>

// Decodes what lf_read_file gave; `*text` may move, and is the caller's to free in any case.
// Binary data is refused, so the text holds no NUL. `path` is only for messages.
bool lf_text_decode(const char *path, char **text, size_t *size, lf_error *err);

// lf_read_file, then lf_text_decode.
char *lf_read_text(const char *path, size_t limit, size_t *size, lf_error *err);

#endif
