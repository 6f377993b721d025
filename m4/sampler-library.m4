# What the library needs from the target system.
AC_DEFUN([SAMPLER_LIBRARY_CHECKS], [
])
