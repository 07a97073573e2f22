# Writes OUTPUT, a C file that defines SYMBOL as the bytes of INPUTS and a closing NUL.
set(bytes "")
foreach(input ${INPUTS})
  file(READ ${input} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" hex "${hex}")
  string(APPEND bytes "\"${hex}\"\n")
endforeach()
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] =\n${bytes};\n")
