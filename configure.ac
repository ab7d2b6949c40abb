AC_PREREQ([2.69])
AC_INIT([Phishweir], [0.2.0], [], [phishweir])
AC_CONFIG_SRCDIR([classifier/scan.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_CACHE_CHECK([whether $CC is GCC 16 or later], [phishweir_cv_c23], [
    saved_cflags=$CFLAGS
    CFLAGS="$CFLAGS -std=c23"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
        /* Clang 22 is accepted because the fuzzers need it. */
        #if defined(__clang__) ? __clang_major__ < 22 : __GNUC__ < 16
        #error "the compiler is too old"
        #endif
        #include <stdckdint.h>
        constexpr bool is_c23 = __STDC_VERSION__ >= 202311L;
        static_assert(is_c23);
        ]])], [phishweir_cv_c23=yes], [phishweir_cv_c23=no])
    CFLAGS=$saved_cflags])
AS_IF([test "$phishweir_cv_c23" = no], [AC_MSG_ERROR([Phishweir is written in C23 and needs GCC 16 or later,
but CC=$CC is "$($CC --version | sed 1q)". Name another compiler, as in: ./configure CC=gcc-16])])
AM_PROG_AR
AC_PROG_RANLIB
AC_C_BIGENDIAN([AC_MSG_ERROR([model files are mapped as little-endian; this host is big-endian])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_ARG_ENABLE([precompiled-header], [AS_HELP_STRING([--enable-precompiled-header],
    [speed up a one-time build with GCC by precompiling glib.h])])
AM_CONDITIONAL([PRECOMPILED_HEADER], [test "$enable_precompiled_header" = yes])

# _FORTIFY_SOURCE requires optimisation, and its wrappers bypass the sanitizers' interceptors.
AS_CASE([" $CFLAGS $CPPFLAGS "],
    [*-fsanitize*|*_FORTIFY_SOURCE*], [],
    [*" -O"[[123s]]" "*], [FORTIFY_CPPFLAGS="-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"])
AC_SUBST([FORTIFY_CPPFLAGS])

m4_include([base/deps.m4])
m4_include([features/deps.m4])
m4_include([classifier/deps.m4])
m4_include([quarantine/deps.m4])
m4_include([milter/deps.m4])
m4_include([cli/deps.m4])
m4_include([po/deps.m4])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([cmocka is missing: make check needs it])])

# In the build tree, the programs load the default model relative to their own path.
AC_CONFIG_LINKS([models/default.model:models/default.model])
AC_CONFIG_LINKS([models/phrases/messages.txt:models/phrases/messages.txt])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
