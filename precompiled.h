/* The headers that --enable-precompiled-header compiles once, and includes in every file. */
#include <glib.h>
