"""configure, the tarball, a clone and the Debian packages."""

import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, require_program, run
from harness.installation import JOBS, Installation

PROGRAMS = Path(__file__).parent / "programs"
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")


def configure_without(release, folder, headers, *options):
    for header in headers:
        (folder / "hidden" / header).parent.mkdir(parents=True, exist_ok=True)
        (folder / "hidden" / header).write_text("#error not installed\n")
    return run(
        release / "configure", f"CPPFLAGS=-I{folder}/hidden", *options, cwd=folder, check=False
    )


def test_configure_names_every_missing_package_at_once(release, tmp_path):
    packages = {
        "zlib.h": "zlib1g-dev",
        "elfutils/libdw.h": "libdw-dev",
        "gelf.h": "libelf-dev",
        "libdeflate.h": "libdeflate-dev",
        "libunwind.h": "libunwind-dev",
        "pcre2.h": "libpcre2-dev",
        "curl/curl.h": "libcurl4-openssl-dev",
        "microhttpd.h": "libmicrohttpd-dev",
        "zstd.h": "libzstd-dev",
        "libiberty/demangle.h": "libiberty-dev",
        "capstone/capstone.h": "libcapstone-dev",
    }
    result = configure_without(release, tmp_path, packages)
    assert result.returncode != 0
    assert set(result.stderr.split("apt-get install")[-1].split()) == set(packages.values())


def test_library_alone_needs_only_zlib(release, tmp_path):
    headers = ["elfutils/libdw.h", "gelf.h", "capstone/capstone.h", "libunwind.h"]
    result = configure_without(release, tmp_path, headers, "--disable-tools", "CFLAGS=-O0")
    assert result.returncode == 0, result.stderr
    run("make", JOBS, "install", f"DESTDIR={tmp_path}/stage", cwd=tmp_path, timeout=600)
    assert (tmp_path / "stage/usr/local/lib/libsampler.so").is_file()
    assert not list((tmp_path / "stage").rglob("symprof"))


@needs_git
def test_tarball_holds_every_tracked_file(release):
    tracked = run("git", "ls-files", cwd=ROOT).stdout.splitlines()
    assert [name for name in tracked if not (release / name).exists()] == []


@pytest.mark.slow
def test_distcheck():
    # Its `make check` runs a sample: the rest of the suite runs once, around this test.
    settings = {"PYTEST_FLAGS": "-q -k '.c or test_manual'"}
    result = run("make", JOBS, "distcheck", cwd=BUILD, env=settings, timeout=3600)
    assert " passed, 0 failed" in result.stdout
    assert "ready for distribution" in result.stdout


@pytest.mark.slow
@needs_git
def test_main_job_from_a_clone(tmp_path):
    run("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    run("autoreconf", "-fi", cwd=tmp_path / "clone", timeout=600)
    installation = Installation.from_sources(tmp_path / "clone", tmp_path / "prefix")
    assert run("git", "status", "--short", cwd=tmp_path / "clone").stdout == ""
    shutil.rmtree(tmp_path / "clone")
    installation.check_main_job(tmp_path, PROGRAMS / "plain.c")


@pytest.mark.slow
def test_main_job_from_the_debian_packages(tmp_path):
    require_program("dpkg-buildpackage")
    script = ROOT / "tools/packaging/build-debs.sh"
    run(script, tmp_path, env={"SAMPLER_BUILD": BUILD}, timeout=1800)
    debs = {path.name.split("_")[0]: path for path in tmp_path.glob("*.deb")}
    assert "graphviz" in run("dpkg-deb", "--field", debs["symprof"], "Recommends").stdout
    root = tmp_path / "root"
    for name in ("libsampler1", "libsampler-dev", "symprof"):
        run("dpkg-deb", "--extract", debs[name], root)

    files = {f"/{path.relative_to(root)}" for path in root.rglob("*") if not path.is_dir()}
    theirs = run("dpkg-query", "--listfiles", "libgoogle-perftools-dev", "google-perftools")
    assert not files & set(theirs.stdout.splitlines())
    (library,) = root.glob("usr/lib/*/libsampler.so")
    assert "-rpath" not in (library.parent / "pkgconfig/libsampler.pc").read_text()
    installation = Installation(root / "usr", library.parent)
    installation.check_main_job(tmp_path, PROGRAMS / "plain.c")
    installation.check_heap_job(tmp_path, PROGRAMS / "allocating.c")
    (tmp_path / "served").mkdir()
    installation.check_agent(tmp_path / "served", PROGRAMS / "plain.c")
    assert "libmicrohttpd" in run("dpkg-deb", "--field", debs["symprof"], "Depends").stdout
    for name in "libsampler_heap", "libsampler_heap_fully_static":
        assert (library.parent / f"{name}.a").is_file()
        assert (library.parent / f"pkgconfig/{name}.pc").is_file()


@pytest.mark.slow
def test_configure_says_when_32_bit_kernel_headers_are_missing(release, tmp_path):
    options = ["CC=gcc -m32", "--disable-tools"]
    result = configure_without(release, tmp_path, ["asm/errno.h", "asm/unistd.h"], *options)
    assert result.returncode != 0
    assert "kernel's headers" in result.stderr and "linux-libc-dev:i386" in result.stderr
    assert "zlib" not in result.stderr
