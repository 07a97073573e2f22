#include "base/text.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
    const char *name;
} signature;

static const signature wide_marks[] = {{"\xff\xfe\0\0", 4, "UTF-32LE"},
                                       {"\0\0\xfe\xff", 4, "UTF-32BE"},
                                       {"\xff\xfe", 2, "UTF-16LE"},
                                       {"\xfe\xff", 2, "UTF-16BE"}};

static const signature containers[] = {
    {"PK\3\4", 4, "a ZIP archive (such as .xlsx or .npz); save it as text, or unpack it"},
    {"\xd0\xcf\x11\xe0", 4, "an Office document; save it as text"},
    {"\x1f\x8b", 2, "compressed with gzip; unpack it"}};

static const char *recognize(const signature *signatures, size_t count, const char *text,
                             size_t size) {
    for (const signature *one = signatures; one < signatures + count; one++)
        if (size >= one->length && memcmp(text, one->bytes, one->length) == 0)
            return one->name;
    return NULL;
}

// Without a mark, UTF-16 shows by the zero that goes with each ASCII character.
static const char *wide_encoding(const char *text, size_t size) {
    const char *marked = recognize(wide_marks, LF_COUNT_OF(wide_marks), text, size);
    if (marked || size < 4)
        return marked;
    size_t pairs = LF_MIN(size / 2, 256), little = 0, big = 0;
    for (size_t i = 0; i < pairs; i++) {
        little += text[2 * i] && !text[2 * i + 1];
        big += !text[2 * i] && text[2 * i + 1];
    }
    return 4 * little > 3 * pairs ? "UTF-16LE" : 4 * big > 3 * pairs ? "UTF-16BE" : NULL;
}

static size_t line_at(const char *text, const char *position) {
    size_t line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

static bool convert(const char *path, const char *encoding, char **text, size_t *size,
                    lf_error *err) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return LF_FAIL(err, "%s: cannot convert from %s: %s", path, encoding, strerror(errno));
    size_t unread = *size, room = *size / 2 * 3;
    char *converted = lf_calloc(room + 1, 1, err), *from = *text, *to = converted;
    bool ok = converted != NULL;
    if (ok && iconv(converter, &from, &unread, &to, &room) == SIZE_MAX)
        ok = LF_FAIL(err, "%s:%zu: the %s text is damaged or cut short", path,
                     line_at(converted, to), encoding);
    iconv_close(converter);
    if (converted) {
        free(*text);
        *text = converted;
        *size = (size_t)(to - converted);
    }
    return ok;
}

// Joined files have a byte-order mark at the start of any line. "\r\r\n" is what a CRLF writer
// leaves in Windows's text mode, and Ctrl-Z is how DOS ends a file.
static size_t normalize(char *text, size_t size) {
    size_t kept = 0;
    size -= size > 0 && text[size - 1] == '\x1a';
    for (size_t i = 0; i < size; i++) {
        bool line_start = kept == 0 || text[kept - 1] == '\n';
        if (line_start && strncmp(text + i, "\xef\xbb\xbf", 3) == 0)
            i += 2;
        else if (text[i] != '\r')
            text[kept++] = text[i];
        else if (text[i + 1] != '\n' && strncmp(text + i + 1, "\r\n", 2) != 0)
            text[kept++] = '\n';
    }
    text[kept] = '\0';
    return kept;
}

bool lf_text_decode(const char *path, char **text, size_t *size, lf_error *err) {
    const char *container = recognize(containers, LF_COUNT_OF(containers), *text, *size);
    if (container)
        return LF_FAIL(err, "%s: this is %s", path, container);
    const char *encoding = wide_encoding(*text, *size);
    if (encoding && !convert(path, encoding, text, size, err))
        return false;
    *size = normalize(*text, *size);
    const char *nul = memchr(*text, '\0', *size);
    return !nul ||
           LF_FAIL(err, "%s:%zu: a NUL byte; this is not a text file", path, line_at(*text, nul));
}

char *lf_read_text(const char *path, size_t limit, size_t *size, lf_error *err) {
    char *text = lf_read_file(path, limit, size, err);
    if (text && !lf_text_decode(path, &text, size, err)) {
        free(text);
        return NULL;
    }
    return text;
}
