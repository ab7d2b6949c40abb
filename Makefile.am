# The build is non-recursive. Each directory lists its own files in its local.mk.

AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE $(FORTIFY_CPPFLAGS) $(PRECOMPILED_CPPFLAGS) \
	-DSYSCONFDIR='"$(sysconfdir)"' -DLOCALSTATEDIR='"$(localstatedir)"' \
	-DBINDIR='"$(bindir)"' -DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBDIR='"$(pkglibdir)"' \
	$(BASE_CFLAGS) $(FEATURES_CFLAGS) $(CLASSIFIER_CFLAGS) $(QUARANTINE_CFLAGS) \
	$(MILTER_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c23 -pthread -fPIE -fno-plt -fstack-protector-strong -fstack-clash-protection \
	-fno-math-errno -fno-trapping-math -fopenmp-simd \
	-Wall -Wextra -Wformat=2 -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(WERROR_CFLAGS)
LINK_OPTIONS = -Wl,-z,relro,-z,now -Wl,--as-needed
AM_LDFLAGS = -pie $(LINK_OPTIONS) -Wl,--dynamic-list=plugins/imports.list
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
EXTRA_PROGRAMS =
check_PROGRAMS =
check_LIBRARIES =
TESTS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE docs quickstart samples .clang-format .clang-tidy

# Parsing glib.h takes about a fifth of a file's compilation. GCC reads the header itself wherever the
# precompiled one is missing or has other options, as for the plugins.
if PRECOMPILED_HEADER
PRECOMPILED_CPPFLAGS = -include precompiled.h
BUILT_SOURCES = precompiled.h.gch
CLEANFILES += precompiled.h.gch
endif
precompiled.h.gch: precompiled.h Makefile
	$(AM_V_GEN)rm -f $@ && $(COMPILE) -x c-header -o $@ $(srcdir)/precompiled.h
EXTRA_DIST += precompiled.h

# Link inputs for each directory: its own library and those of its dependencies.
BASE_LINK = libbase.a $(BASE_LIBS) -lm
FEATURES_LINK = libfeatures.a $(BASE_LINK) $(FEATURES_LIBS)
# OpenBLAS comes first, because the dynamic linker searches every earlier library for each of its
# 12,000 symbols.
CLASSIFIER_LINK = libclassifier.a $(CLASSIFIER_LIBS) $(FEATURES_LINK)
TRAINER_LINK = libtrainer.a $(CLASSIFIER_LINK)

# Tests find the programs in BUILD_DIR and their own files under SOURCE_DIR.
AM_TESTS_ENVIRONMENT = BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)'; \
	export BUILD_DIR SOURCE_DIR;

include base/local.mk
include features/local.mk
include classifier/local.mk
include trainer/local.mk
include quarantine/local.mk
include settings/local.mk
include history/local.mk
include policy/local.mk
include milter/local.mk
include cli/local.mk
include bench/local.mk
include conf/local.mk
include man/local.mk
include models/local.mk
include po/local.mk
include tests/local.mk
