// What every module needs: errors, memory, files, processes, numbers and readers of tables.
// Other modules include this header alone.
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include "base/clock.h"
#include "base/clones.h"
#include "base/dot.h"
#include "base/error.h"
#include "base/file.h"
#include "base/format.h"
#include "base/hash.h"
#include "base/io/csv.h"
#include "base/io/matrix_read.h"
#include "base/io/npy.h"
#include "base/io/number.h"
#include "base/io/text.h"
#include "base/leftovers.h"
#include "base/memory.h"
#include "base/option.h"
#include "base/process.h"
#include "base/random.h"

#endif
