import json
import re
import zipfile

import pytest

from agent.base.errors import BadUsage
from agent.features.devices.keys import Keys
from agent.features.extension import package


def key_in(folder):
    return json.loads((folder / package.PAIRING).read_text())["key"]


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_store_archive_has_every_shared_file_that_it_names_and_no_key(browser):
    files = package.contents(browser)
    named = re.findall(r"shared/[\w/.]+", b"".join(files.values()).decode(errors="ignore"))
    assert {*named, "icon.png"} <= files.keys()
    assert (
        files["shared/script/links.js"] == (package.PAGE_SCRIPTS / "script/links.js").read_bytes()
    )
    assert package.PAIRING not in files
    assert json.loads(files["manifest.json"])["incognito"] == "not_allowed"


def test_writing_a_folder_again_replaces_its_key_alone(home, tmp_path):
    first, second = tmp_path / "a" / "my extension", tmp_path / "b" / "my extension"
    for folder in (first, second):
        package.write_paired(home, folder, "firefox")
    old = key_in(first)
    package.write_paired(home, first, "firefox")
    assert [bool(Keys(home).holder(k)) for k in (old, key_in(first), key_in(second))] == [
        False,
        True,
        True,
    ]
    assert first.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(first / package.XPI) as archive:
        assert json.loads(archive.read(package.PAIRING))["key"] == key_in(first)


def test_a_folder_with_other_files_is_left_alone(home, tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "manifest.json").write_text("theirs")
    with pytest.raises(BadUsage, match="holds other files"):
        package.write_paired(home, folder, "chromium")
    assert ((folder / "manifest.json").read_text(), Keys(home).all()) == ("theirs", [])
