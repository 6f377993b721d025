import shutil

import pytest

from harness import BUILD, run
from harness.installation import Installation


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The content of the release tarball."""
    folder = tmp_path_factory.mktemp("release") / "libsampler"
    run("make", "-s", "distdir", f"distdir={folder}", cwd=BUILD)
    return folder


@pytest.fixture(scope="session")
def installed(release, tmp_path_factory):
    """The release, installed under a prefix, with its sources and build gone."""
    folder = tmp_path_factory.mktemp("installed")
    sources = shutil.copytree(release, folder / "sources")
    installation = Installation.from_sources(sources, folder / "prefix")
    shutil.rmtree(sources)
    return installation
