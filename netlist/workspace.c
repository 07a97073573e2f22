#include "netlist/workspace.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define STAGED_PREFIX "lf_"

static char *inside(const lf_workspace *w, const char *name) {
    return lf_sprintf(w->err, "%s/%s", w->path, name);
}

bool lf_workspace_write(const lf_workspace *workspace, const char *name, const char *text,
                        size_t size) {
    char *path = inside(workspace, name);
    bool ok = path && lf_write_file(path, text, size, workspace->err);
    free(path);
    return ok;
}

char *lf_workspace_read(const lf_workspace *workspace, const char *name) {
    size_t size = 0;
    char *path = inside(workspace, name);
    char *text = path ? lf_read_file(path, LF_MAX_NETLIST_BYTES, &size, workspace->err) : NULL;
    free(path);
    return text;
}

static bool link_folder(const lf_workspace *w, const char *folder, size_t index) {
    char *path = lf_source_path(w->sources, folder, w->err);
    char *target = path ? realpath(path, NULL) : NULL;
    char *link = target ? lf_sprintf(w->err, "%s/" STAGED_PREFIX "dir%zu", w->path, index) : NULL;
    bool ok = link && symlink(target, link) == 0;
    if (!ok)
        lf_error_set(w->err, LF_ERROR_FAILED, "%s: cannot open: %s", folder, strerror(errno));
    free(path);
    free(target);
    free(link);
    return ok;
}

static bool add_folder(lf_workspace *w, const char *folder, uint32_t *index) {
    bool has_slash = folder[0] && folder[strlen(folder) - 1] == '/';
    lf_alias alias = {.shown = strcmp(folder, ".") == 0
                                   ? lf_strdup("", w->err)
                                   : lf_sprintf(w->err, "%s%s", folder, has_slash ? "" : "/")};
    if (!alias.shown)
        return false;
    for (*index = 0; *index < w->folders.count; ++*index) {
        if (strcmp(w->folders.items[*index].shown, alias.shown) == 0) {
            free(alias.shown);
            return true;
        }
    }
    alias.staged = lf_sprintf(w->err, STAGED_PREFIX "dir%u/", *index);
    if (alias.staged && link_folder(w, folder, *index) && LF_APPEND(w->folders, w->err, alias))
        return true;
    free(alias.staged);
    free(alias.shown);
    return false;
}

static bool is_plain(const char *name) {
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")];
}

// A file is read where it lies if it can be, so that its $readmemh files are found. One with an odd
// name, a byte-order mark or UTF-16 is copied.
static char *stage_file(const lf_workspace *w, const char *file, uint32_t folder) {
    size_t size = 0;
    char *path = lf_source_path(w->sources, file, w->err), *staged = NULL;
    char *text = path ? lf_read_file(path, LF_MAX_NETLIST_BYTES, &size, w->err) : NULL;
    bool is_ordinary = text && (unsigned char)text[0] < 0x80 && strlen(text) == size &&
                       (strchr(text, '\n') || !strchr(text, '\r'));
    if (is_ordinary && is_plain(basename(file))) {
        staged = lf_sprintf(w->err, "%s%s", w->folders.items[folder].staged, basename(file));
    } else if (text && lf_text_decode(path, &text, &size, w->err)) {
        staged = lf_sprintf(w->err, STAGED_PREFIX "file%zu.v", w->files.count);
        if (staged && !lf_workspace_write(w, staged, text, size)) {
            free(staged);
            staged = NULL;
        }
    }
    free(path);
    free(text);
    return staged;
}

static bool add_file(lf_workspace *w, const char *file) {
    uint32_t index = 0;
    char *folder = lf_directory_of(file, w->err);
    bool ok =
        folder && add_folder(w, folder, &index) && LF_APPEND(w->folder_of_file, w->err, index);
    free(folder);
    if (!ok)
        return false;
    lf_alias alias = {stage_file(w, file, index), lf_strdup(file, w->err)};
    if (alias.staged && alias.shown && LF_APPEND(w->files, w->err, alias))
        return true;
    free(alias.staged);
    free(alias.shown);
    return false;
}

bool lf_workspace_open(lf_workspace *workspace, const lf_sources *sources,
                       const lf_circuit *circuit) {
    *workspace =
        (lf_workspace){sources, lf_make_temporary_directory(circuit->err), .err = circuit->err};
    uint32_t index = 0;
    bool ok = workspace->path != NULL;
    for (size_t i = 0; ok && i < sources->include_dirs.count; i++)
        ok = add_folder(workspace, sources->include_dirs.items[i], &index);
    for (size_t i = 0; ok && i < sources->files.count; i++)
        ok = add_file(workspace, sources->files.items[i]);
    return ok && add_folder(workspace, ".", &index) && lf_write_glue(workspace, circuit);
}

static void free_aliases(lf_alias *aliases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(aliases[i].staged);
        free(aliases[i].shown);
    }
    free(aliases);
}

void lf_workspace_close(lf_workspace *workspace) {
    lf_error ignored;
    if (workspace->path)
        lf_remove_tree(workspace->path, &ignored);
    free(workspace->path);
    free_aliases(workspace->folders.items, workspace->folders.count);
    free_aliases(workspace->files.items, workspace->files.count);
    free(workspace->folder_of_file.items);
    *workspace = (lf_workspace){0};
}

static const lf_alias *alias_at(const lf_alias *aliases, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, aliases[i].staged, strlen(aliases[i].staged)) == 0)
            return &aliases[i];
    return NULL;
}

char *lf_workspace_restore(const lf_workspace *workspace, const char *text) {
    lf_text restored = {0};
    bool ok = true;
    for (const char *at; ok && (at = strstr(text, STAGED_PREFIX)) != NULL;) {
        const lf_alias *alias = alias_at(workspace->folders.items, workspace->folders.count, at);
        if (!alias)
            alias = alias_at(workspace->files.items, workspace->files.count, at);
        const char *shown = alias ? alias->shown : STAGED_PREFIX;
        ok = lf_text_append(&restored, text, (size_t)(at - text), workspace->err) &&
             lf_text_append(&restored, shown, strlen(shown), workspace->err);
        text = at + strlen(alias ? alias->staged : STAGED_PREFIX);
    }
    if (ok && lf_text_append(&restored, text, strlen(text), workspace->err))
        return restored.items;
    free(restored.items);
    return NULL;
}
