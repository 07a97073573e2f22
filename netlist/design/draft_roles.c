#include "netlist/design/draft_roles.h"

#include "base/base.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORD = 64 };

static bool word_matches(const char *word, const char *words) {
    while (*words) {
        char pattern[MAX_WORD];
        size_t length = strcspn(words, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, words);
        if (fnmatch(pattern, word, FNM_CASEFOLD) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool lf_name_has(const char *name, const char *words) {
    const char *dot = strrchr(name, '.');
    const unsigned char *next = (const unsigned char *)(dot ? dot + 1 : name);
    while (*next) {
        int length = 0;
        while (isalpha(next[length]) &&
               !(length > 0 && isupper(next[length]) && islower(next[length - 1])))
            length++;
        char word[MAX_WORD];
        snprintf(word, sizeof word, "%.*s", length, (const char *)next);
        if (length > 0 && word_matches(word, words))
            return true;
        next += LF_MAX(length, 1);
    }
    return false;
}

// The first port that fits a rule gets its role; a later rule for that role is a fallback.
static const struct {
    lf_role role;
    bool is_output, repeats;
    uint32_t least_width, most_width; // 0 for the width of the numbers
    const char *words;
} rules[] = {
    {LF_ROLE_CLOCK, false, false, 1, 1, "*clk *clock ck"},
    {LF_ROLE_RESET, false, true, 1, 1, "rst* ?rst* *reset*"},
    {LF_ROLE_A, false, false, 0, 0, "a opa"},
    {LF_ROLE_B, false, false, 0, 0, "b opb"},
    {LF_ROLE_C, false, false, 0, 0, "c opc"},
    {LF_ROLE_A, false, false, 0, 0, "*"},
    {LF_ROLE_B, false, false, 0, 0, "*"},
    {LF_ROLE_C, false, false, 0, 0, "*"},
    {LF_ROLE_RESULT, true, false, 0, 0, "res* out* z y"},
    {LF_ROLE_RESULT, true, false, 0, 0, "*"},
    {LF_ROLE_ROUNDING, false, false, 2, 3, "rm frm rmode rnd* round*"},
    {LF_ROLE_OPCODE, false, false, 2, 8, "op opcode operat* cmd command fn func* sel*"},
    {LF_ROLE_ACCEPT, false, true, 1, 1, "ack ready rdy"},
    {LF_ROLE_START, false, true, 1, 1, "start go en enable valid vld stb strobe req* load run"},
    {LF_ROLE_DONE, true, false, 1, 1, "done finish* complete*"},
    {LF_ROLE_DONE, true, false, 1, 1, "valid vld stb strobe"},
    {LF_ROLE_DONE, true, false, 1, 1, "ready rdy"},
    {LF_ROLE_FIRST_FLAG + LF_FLAG_INEXACT, true, false, 1, 1, "inexact ine inx nx"},
    {LF_ROLE_FIRST_FLAG + LF_FLAG_UNDERFLOW, true, false, 1, 1, "underflow unf udf uf"},
    {LF_ROLE_FIRST_FLAG + LF_FLAG_OVERFLOW, true, false, 1, 1, "overflow ovf of"},
    {LF_ROLE_FIRST_FLAG + LF_FLAG_DIVBYZERO, true, false, 1, 1, "div*zero by dbz dz"},
    {LF_ROLE_FIRST_FLAG + LF_FLAG_INVALID, true, false, 1, 1, "invalid inv nv"},
    {LF_ROLE_FLAGS, true, false, LF_FLAG_COUNT, LF_FLAG_COUNT, "*flag* exc* status"},
};

// The widest input that has a float's width and an output to match; else just the widest input.
static uint32_t number_width(const lf_netlist *netlist) {
    uint32_t float_widths[2] = {0, 0}, widest = 0;
    for (uint32_t i = 0; i < netlist->port_count; i++) {
        const lf_port *port = &netlist->ports[i];
        if (port->width == 16 || port->width == 32 || port->width == 64)
            float_widths[port->is_output] |= port->width;
        if (!port->is_output)
            widest = LF_MAX(widest, port->width);
    }
    uint32_t both = float_widths[0] & float_widths[1];
    return both & 64 ? 64 : both & 32 ? 32 : both ? 16 : widest;
}

static uint32_t count_ports(const lf_netlist *netlist, bool is_output, uint32_t least,
                            uint32_t most) {
    uint32_t count = 0;
    for (const lf_port *port = netlist->ports; port < netlist->ports + netlist->port_count; port++)
        count += port->is_output == is_output && port->width >= least && port->width <= most;
    return count;
}

uint32_t lf_dot_operand_width(const lf_netlist *netlist) {
    uint32_t sum = number_width(netlist);
    if ((sum != 16 && sum != 32) || count_ports(netlist, false, sum, sum) != 1 ||
        count_ports(netlist, false, sum + 1, UINT32_MAX) != 2 ||
        count_ports(netlist, true, sum + 1, UINT32_MAX) != 0)
        return 0;
    for (uint32_t width = 2 * sum; width <= 16 * LF_MOST_TERMS;
         width += width < 8 * LF_MOST_TERMS ? 8 : 16)
        if (count_ports(netlist, false, width, width) == 2)
            return width;
    return 0;
}

static bool is_taken(const lf_netlist *netlist, const lf_role *roles, lf_role role) {
    for (uint32_t i = 0; i < netlist->port_count; i++)
        if (roles[i] == role)
            return true;
    return false;
}

// The circuit knows better than any name: a flip-flop's clock pin is often wired to the port.
static void find_wired_clock(const lf_netlist *netlist, lf_role *roles) {
    for (uint32_t i = 0; i < netlist->port_count; i++) {
        const lf_port *port = &netlist->ports[i];
        for (uint32_t k = 0; !port->is_output && port->width == 1 && k < netlist->storage_count;
             k++) {
            const lf_storage *bit = &netlist->storage[k];
            if (!bit->is_latch && bit->clock == netlist->port_bits[port->first_bit]) {
                roles[i] = LF_ROLE_CLOCK;
                return;
            }
        }
    }
}

static void take_widest_output(const lf_netlist *netlist, lf_role *roles) {
    uint32_t best = LF_NONE;
    for (uint32_t i = 0; i < netlist->port_count; i++)
        if (netlist->ports[i].is_output &&
            (best == LF_NONE || netlist->ports[i].width > netlist->ports[best].width))
            best = i;
    if (best != LF_NONE)
        roles[best] = LF_ROLE_RESULT;
}

lf_role *lf_guess_roles(const lf_netlist *netlist, lf_error *err) {
    lf_role *roles = NULL;
    if (!LF_NEW(roles, netlist->port_count, err))
        return NULL;
    find_wired_clock(netlist, roles);
    uint32_t number = number_width(netlist), vector = lf_dot_operand_width(netlist);
    for (size_t r = 0; r < LF_COUNT_OF(rules); r++) {
        uint32_t width =
            vector && (rules[r].role == LF_ROLE_A || rules[r].role == LF_ROLE_B) ? vector : number;
        uint32_t least = rules[r].least_width ? rules[r].least_width : width;
        uint32_t most = rules[r].most_width ? rules[r].most_width : width;
        bool wanted = !is_taken(netlist, roles, rules[r].role);
        for (uint32_t i = 0; wanted && i < netlist->port_count; i++) {
            const lf_port *port = &netlist->ports[i];
            if (roles[i] == LF_ROLE_UNKNOWN && port->is_output == rules[r].is_output &&
                port->width >= least && port->width <= most &&
                lf_name_has(lf_netlist_text(netlist, port->name), rules[r].words)) {
                roles[i] = rules[r].role;
                wanted = rules[r].repeats;
            }
        }
    }
    if (!is_taken(netlist, roles, LF_ROLE_RESULT))
        take_widest_output(netlist, roles);
    return roles;
}
