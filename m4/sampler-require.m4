# SAMPLER_REQUIRE(HEADER, LIBRARY, FUNCTION, PACKAGE, [WHAT THE HEADER NEEDS FIRST])
# Notes PACKAGE as missing unless both the header and the library are there.
AC_DEFUN([SAMPLER_REQUIRE], [
  sampler_found=yes
  AC_CHECK_HEADER([$1], [], [sampler_found=no], [$5])
  AC_CHECK_LIB([$2], [$3], [:], [sampler_found=no])
  AS_IF([test $sampler_found = no], [sampler_missing="$sampler_missing $4"])
])

# Nearly every header includes these, so without them each library would seem to be missing.
AC_DEFUN([SAMPLER_REQUIRE_KERNEL_HEADERS], [
  AC_CACHE_CHECK([for the kernel's headers], [sampler_cv_kernel_headers],
    [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <errno.h>
#include <sys/syscall.h>]])], [sampler_cv_kernel_headers=yes], [sampler_cv_kernel_headers=no])])
  AS_IF([test $sampler_cv_kernel_headers = no],
    [AC_MSG_ERROR([$CC cannot find the kernel's headers for its target, such as asm/errno.h.
On Debian or Ubuntu: sudo apt-get install linux-libc-dev, or for -m32 either gcc-multilib or
linux-libc-dev:i386])])
])

# Stops with every missing package in one message, so that one installation is enough.
AC_DEFUN([SAMPLER_REPORT_MISSING], [
  AS_IF([test -n "$sampler_missing"],
    [AC_MSG_ERROR([libraries are missing. On Debian or Ubuntu: sudo apt-get install$sampler_missing])])
])
