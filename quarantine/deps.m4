# Libraries of quarantine/.
PKG_CHECK_MODULES([QUARANTINE], [sqlite3 >= 3.35])
PKG_CHECK_MODULES([LIBPQ], [libpq])
