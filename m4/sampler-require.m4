# SAMPLER_REQUIRE(HEADER, LIBRARY, FUNCTION, PACKAGE)
# Notes PACKAGE as missing unless both the header and the library are there.
AC_DEFUN([SAMPLER_REQUIRE], [
  sampler_found=yes
  AC_CHECK_HEADER([$1], [], [sampler_found=no])
  AC_CHECK_LIB([$2], [$3], [:], [sampler_found=no])
  AS_IF([test $sampler_found = no], [sampler_missing="$sampler_missing $4"])
])

# Stops with every missing package in one message, so that one installation is enough.
AC_DEFUN([SAMPLER_REPORT_MISSING], [
  AS_IF([test -n "$sampler_missing"],
    [AC_MSG_ERROR([libraries are missing. On Debian or Ubuntu: sudo apt-get install$sampler_missing])])
])
