# Plugins (base/plugin.h). Automake links each as a program with -shared, so libtool is not needed.
# To add one, copy the six lines of plugins/qr.so in features/image/local.mk.
pluginexecdir = $(pkglibdir)
pluginexec_PROGRAMS =
PLUGIN_OBJECTS =
PLUGIN_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
PLUGIN_LINK_OPTIONS = -shared $(LINK_OPTIONS)
PLUGIN_LINK = plugins/build_id.c $(BASE_LIBS) -lm

# A change to a plugin's source, or to a struct that it shares with the program, changes the ID.
nodist_libbase_a_SOURCES = plugins/build_id.c
plugins/build_id.c: $(PLUGIN_OBJECTS)
	$(AM_V_GEN)$(MKDIR_P) plugins && hash=$$(cat $(PLUGIN_OBJECTS) | sha256sum) && \
		printf '[[gnu::visibility("default")]] const char plugin_build_id[] = "%.16s";\n' \
			"$$hash" >$@

# Programs export only the symbols that plugins import. With -rdynamic, any function of ours would
# override a library's function of the same name. Through libbase.a, building any program also
# builds the plugins.
EXTRA_libbase_a_DEPENDENCIES = plugins/imports.list
plugins/imports.list: $(pluginexec_PROGRAMS)
	$(AM_V_GEN)symbols=$$($(NM) --dynamic --undefined-only $(pluginexec_PROGRAMS)) && \
		echo "$$symbols" | sed -n -e '1i{' -e 's/^ *U \([^@]*\)$$/\1;/p' -e '$$a};' >$@

CLEANFILES += plugins/build_id.c plugins/imports.list
