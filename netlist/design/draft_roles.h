// Guesses what each port of a floating-point unit is for.
#ifndef NETLIST_DESIGN_DRAFT_ROLES_H
#define NETLIST_DESIGN_DRAFT_ROLES_H

#include "base/base.h"
#include "netlist/netlist.h"

// In the order in which they are looked for. The flags are in the order of lf_flag.
typedef enum {
    LF_ROLE_UNKNOWN,
    LF_ROLE_CLOCK,
    LF_ROLE_RESET,
    LF_ROLE_A,
    LF_ROLE_B,
    LF_ROLE_C,
    LF_ROLE_RESULT,
    LF_ROLE_ROUNDING,
    LF_ROLE_OPCODE,
    LF_ROLE_ACCEPT, // the consumer's side of a handshake
    LF_ROLE_START,
    LF_ROLE_DONE,
    LF_ROLE_FIRST_FLAG,
    LF_ROLE_FLAGS = LF_ROLE_FIRST_FLAG + LF_FLAG_COUNT, // all five in one port
} lf_role;

// Makes `view` the netlist with other ports: the members of structs, and packed operands one by
// one. The caller frees its `ports` and `strings` in any case.
bool lf_draft_signals(const lf_netlist *netlist, lf_netlist *view, lf_error *err);

// The width of a and b if the ports look like a dot unit's, else 0: two equally wide vectors, and
// one narrower addend that is as wide as a result.
uint32_t lf_dot_operand_width(const lf_netlist *netlist);

// One role for each port; the caller frees the array.
lf_role *lf_guess_roles(const lf_netlist *netlist, lf_error *err);

// Whether the name, after its last dot, has one of the space-separated `words`, in any letter case.
// A name's words are split at punctuation, digits and capitals; "rst*" also matches a longer word,
// "*rst*" anywhere.
bool lf_name_has(const char *name, const char *words);

#endif
