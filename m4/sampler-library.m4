# What the library needs from the target system.
AC_DEFUN([SAMPLER_LIBRARY_CHECKS], [
  AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])

  sampler_saved_libs=$LIBS
  AC_SEARCH_LIBS([dlsym], [dl])
  AC_SEARCH_LIBS([pthread_key_create], [pthread])
  AC_SUBST([LIBRARY_LIBS], [$LIBS])
  LIBS=$sampler_saved_libs

  AC_CHECK_FUNCS([epoll_pwait2 execveat makecontext strerrordesc_np])

  AC_ARG_ENABLE([dl-find-object],
    [AS_HELP_STRING([--disable-dl-find-object],
      [find modules as on glibc before 2.35 and on musl])])
  AS_IF([test "$enable_dl_find_object" != no], [AC_CHECK_FUNCS([_dl_find_object])])

  # Only its header is needed: the library is loaded when CPUPROFILE_UNWINDER asks for it.
  AC_ARG_WITH([libunwind],
    [AS_HELP_STRING([--without-libunwind], [leave out the libunwind walker])])
  AS_IF([test "$with_libunwind" != no], [
    AC_CHECK_DECL([unw_init_local2],
      [AC_DEFINE([HAVE_LIBUNWIND_H], [1], [Whether the libunwind walker is built.])],
      [AS_IF([test "$enable_tools" = yes || test "$with_libunwind" = yes],
        [sampler_missing="$sampler_missing libunwind-dev"])],
      [#include <libunwind.h>])
  ])

  # These keep the compiler from adding calls to the handler, of memcpy and of its own helpers,
  # and from spreading it over more cache lines and pages than it needs.
  # The last quiets a note about old i386 compilers.
  LIBRARY_TUNING=
  sampler_saved_cflags=$CFLAGS
  for sampler_flag in -fno-tree-loop-distribute-patterns -mno-outline-atomics -fno-jump-tables \
      -fno-tree-vectorize -falign-functions=1 -falign-jumps=1 -falign-loops=1 -Wno-psabi; do
    CFLAGS="$sampler_saved_cflags -Werror $sampler_flag"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [LIBRARY_TUNING="$LIBRARY_TUNING $sampler_flag"])
  done
  CFLAGS=$sampler_saved_cflags
  AC_SUBST([LIBRARY_TUNING])
])
