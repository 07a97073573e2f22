#ifndef NETLIST_HIERARCHY_H
#define NETLIST_HIERARCHY_H

#include "netlist/circuit.h"

// Refuses, before anything is built, a hierarchy that contains itself or is past the limits.
void lf_check_hierarchy(lf_circuit *circuit, const lf_module *top);

#endif
