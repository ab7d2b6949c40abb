/* Opens an OLE compound file (MS-CFB) with libgsf, within a work budget. */
#pragma once

#include "features/util/work.h"

#include <gsf/gsf-infile.h>
#include <gsf/gsf-input.h>

/*
 * Returns the root storage of `file`, or nullptr if it is unreadable. The directory entries that
 * `work` does not cover are missing from it. `file` must outlive the result.
 */
GsfInfile *ole_file_open(Bytes file, WorkBudget *work);

/* Returns the child `index` of `storage`, or nullptr if it is damaged or `work` is exhausted. */
GsfInput *ole_file_open_child(GsfInfile *storage, int index, WorkBudget *work);
