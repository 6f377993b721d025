# What symprof needs.
AC_DEFUN([SAMPLER_TOOL_CHECKS], [
  SAMPLER_REQUIRE([elfutils/libdw.h], [dw], [dwarf_begin], [libdw-dev])
  SAMPLER_REQUIRE([gelf.h], [elf], [elf_begin], [libelf-dev])
  SAMPLER_REQUIRE([libiberty/demangle.h], [iberty], [cplus_demangle], [libiberty-dev])
  SAMPLER_REQUIRE([capstone/capstone.h], [capstone], [cs_open], [libcapstone-dev])
  SAMPLER_REQUIRE([libdeflate.h], [deflate], [libdeflate_zlib_decompress], [libdeflate-dev])
  SAMPLER_REQUIRE([zstd.h], [zstd], [ZSTD_decompress], [libzstd-dev])
  SAMPLER_REQUIRE([pcre2.h], [pcre2-8], [pcre2_compile_8], [libpcre2-dev],
    [#define PCRE2_CODE_UNIT_WIDTH 8])
  SAMPLER_REQUIRE([curl/curl.h], [curl], [curl_url], [libcurl4-openssl-dev])
  SAMPLER_REQUIRE([microhttpd.h], [microhttpd], [MHD_start_daemon], [libmicrohttpd-dev])
])
