AC_PREREQ([2.69])
AC_INIT([libsampler], [1.0.0])
AC_CONFIG_SRCDIR([libsampler/format/metadata.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
SAMPLER_REQUIRE_KERNEL_HEADERS
AC_SYS_LARGEFILE
AM_PROG_AS
AM_PROG_AR
LT_INIT

AC_ARG_ENABLE([tools],
  [AS_HELP_STRING([--disable-tools], [build the library alone, without symprof])],
  [], [enable_tools=yes])
AM_CONDITIONAL([BUILD_TOOLS], [test "$enable_tools" = yes])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

SAMPLER_REQUIRE([zlib.h], [z], [deflate], [zlib1g-dev])
SAMPLER_LIBRARY_CHECKS
AS_IF([test "$enable_tools" = yes], [SAMPLER_TOOL_CHECKS])
SAMPLER_REPORT_MISSING

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
