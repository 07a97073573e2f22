#include "characterize/campaign/selection.h"

#include "base/base.h"

#include <fnmatch.h>
#include <string.h>

const char *const lf_grouping_names[] = {"module", "source", "type", "site"};

// A name such as q[3] also stands for itself.
static bool fits(const char *pattern, const char *name) {
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_NOESCAPE) == 0;
}

// Tries every run of the path's components, and leaves the path cut up.
static bool fits_part(const char *pattern, char *path) {
    for (;;) {
        for (const char *start = path; start; start = strchr(start, '.'), start += start != NULL)
            if (fits(pattern, start))
                return true;
        char *last_dot = strrchr(path, '.');
        if (!last_dot)
            return false;
        *last_dot = '\0';
    }
}

static bool mark_sites(const lf_netlist *netlist, const char *pattern, bool *taken, lf_error *err) {
    bool any = false;
    for (uint32_t i = 0; i < netlist->site_count; i++)
        if (fits(pattern, lf_netlist_text(netlist, netlist->sites[i].name)))
            any = taken[i] = true;
    return any || LF_FAIL_USAGE(err, "no site is named '%s'; --by site lists some", pattern);
}

static bool mark_module(const lf_netlist *netlist, const char *pattern, bool *taken,
                        lf_error *err) {
    bool any = false, inside = false;
    for (uint32_t i = 0; i < netlist->site_count; i++) {
        if (i == 0 || netlist->sites[i].module != netlist->sites[i - 1].module) {
            char *path = lf_strdup(lf_netlist_text(netlist, netlist->sites[i].module), err);
            if (!path)
                return false;
            inside = fits_part(pattern, path);
            free(path);
        }
        if (inside)
            any = taken[i] = true;
    }
    return any || LF_FAIL_USAGE(err, "no module is named '%s'; --top all lists them", pattern);
}

bool lf_select_sites(const lf_netlist *netlist, const lf_site_filter *filter, bool storage_only,
                     lf_site_list *sites, lf_error *err) {
    bool *taken = NULL, all = filter->sites.count + filter->modules.count == 0;
    *sites = (lf_site_list){0};
    bool ok =
        LF_NEW(taken, netlist->site_count, err) && LF_NEW(sites->items, netlist->site_count, err);
    for (size_t i = 0; ok && i < filter->sites.count; i++)
        ok = mark_sites(netlist, filter->sites.items[i], taken, err);
    for (size_t i = 0; ok && i < filter->modules.count; i++)
        ok = mark_module(netlist, filter->modules.items[i], taken, err);
    for (uint32_t i = 0; ok && i < netlist->site_count; i++)
        if ((all || taken[i]) && (!storage_only || netlist->sites[i].storage != LF_NONE))
            sites->items[sites->count++] = i;
    free(taken);
    if (ok && sites->count == 0)
        return LF_FAIL(err, "there is nothing to strike: the %s has no %s",
                       all ? "design" : "chosen part of the design",
                       storage_only ? "flip-flops, which --fault seu needs" : "sites");
    return ok;
}

// Neighbouring sites that have one name.
typedef struct {
    const char *name;
    uint32_t first, end;
} stretch;

static int compare_stretches(const void *first, const void *second) {
    const stretch *a = first, *b = second;
    return a->name == b->name ? 0 : strcmp(a->name, b->name);
}

bool lf_group_sites(const lf_netlist *netlist, const lf_site_list *sites, lf_grouping by,
                    lf_site_groups *groups, lf_error *err) {
    stretch *stretches = NULL;
    size_t count = 0;
    if (!LF_NEW(groups->of_site, sites->count, err) || !LF_NEW(groups->names, sites->count, err) ||
        !LF_NEW(stretches, sites->count, err))
        return false;
    for (uint32_t i = 0; i < sites->count; i++) {
        const lf_site *site = &netlist->sites[sites->items[i]];
        const uint32_t keys[] = {site->module, site->source, site->type, site->name};
        const char *name = lf_netlist_text(netlist, keys[by]);
        if (count == 0 || name != stretches[count - 1].name)
            stretches[count++] = (stretch){name, .first = i};
        stretches[count - 1].end = i + 1;
    }
    qsort(stretches, count, sizeof *stretches, compare_stretches);
    for (const stretch *at = stretches; at < stretches + count; at++) {
        if (at == stretches || compare_stretches(at - 1, at) != 0)
            groups->names[groups->count++] = at->name;
        for (uint32_t i = at->first; i < at->end; i++)
            groups->of_site[i] = (uint32_t)groups->count - 1;
    }
    free(stretches);
    return true;
}

void lf_site_groups_free(lf_site_groups *groups) {
    free(groups->of_site);
    free(groups->names);
    *groups = (lf_site_groups){0};
}
