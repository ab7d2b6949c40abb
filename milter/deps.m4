# Libraries of milter/.
PKG_CHECK_MODULES([MILTER], [libseccomp])
AC_CHECK_LIB([milter], [smfi_main], [MILTER_LIBS="$MILTER_LIBS -lmilter"],
    [AC_MSG_ERROR([libmilter was not found: cannot link smfi_main with -lmilter])], [-pthread])
