lineflip_library(lf_netlist lf_base PkgConfig::JANSSON PkgConfig::YAML)
lineflip_embed(lf_netlist lf_synthesis_script synthesis.ys)

set(LINEFLIP_DESIGNS fpu64 fpu32 fpu16 fpubf16)
set(LINEFLIP_DESIGNS ${LINEFLIP_DESIGNS} PARENT_SCOPE)
list(JOIN LINEFLIP_DESIGNS ", " names)
set_source_files_properties(design.c PROPERTIES COMPILE_DEFINITIONS "LINEFLIP_DESIGNS=\"${names}\"")
