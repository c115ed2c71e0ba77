import re
import tomllib

import voteens
from support import ROOT
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.registry import Registry


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


FOLDERS = [ROOT / "core", ROOT / "testing", *sorted(ROOT.glob("plugins/*/*/"))]
WHOLE, PARTS = settings(ROOT), [settings(folder)["project"] for folder in FOLDERS]


def entry_points(group):
    return {name: value for part in PARTS for name, value in part.get("entry-points", {}).get(group, {}).items()}


def test_the_all_in_one_distribution_is_the_sum_of_the_parts():
    project, own_names = WHOLE["project"], {part["name"] for part in PARTS}
    assert project["entry-points"]["voteens"] == entry_points("voteens")
    own_names.add(f"voteens=={project['version']}")
    assert set(project["dependencies"]) == {each for part in PARTS for each in part["dependencies"]} - own_names
    extras = {name: each for part in PARTS for name, each in part.get("optional-dependencies", {}).items()}
    assert {name: each for name, each in project["optional-dependencies"].items() if name != "dev"} == extras
    assert {part["version"] for part in PARTS} == {project["version"]}


def test_the_all_in_one_distribution_offers_spacy_what_the_parts_do():
    assert WHOLE["project"]["entry-points"]["spacy_factories"] == entry_points("spacy_factories")


def test_every_package_is_built_typed_and_linted():
    packages = [package.parent for folder in FOLDERS for package in folder.glob("src/*/__init__.py")]
    tools = WHOLE["tool"]
    assert {ROOT / path for path in tools["hatch"]["build"]["targets"]["wheel"]["packages"]} == set(packages)
    names = {package.name for package in packages}
    assert set(tools["mypy"]["packages"]) == set(tools["importlinter"]["root_packages"]) == names


def test_a_plugin_imports_another_only_if_it_depends_on_it():
    for folder, part in zip(FOLDERS, PARTS, strict=True):
        source = "\n".join(path.read_text(encoding="utf-8") for path in folder.glob("src/**/*.py"))
        imported = set(re.findall(r"(?m)^\s*(?:from|import) (voteens_\w+)", source))
        # `voteens.testing` says what to install if the checks are missing.
        allowed = {name.replace("-", "_") for name in (part["name"], *part["dependencies"], "voteens-testing")}
        assert imported <= allowed | {package.name for package in folder.glob("src/*")}, part["name"]


def test_the_install_hint_for_each_bundled_name_points_at_its_folder():
    offered = {(p.kind, p.name): p.module for p in Registry.discover().plugins if p.module.startswith("voteens_")}
    hinted = {(kind, name): folders.split()[-1] for kind, names in BUNDLED.items() for name, folders in names.items()}
    assert hinted.keys() <= offered.keys()
    for key, module in offered.items():
        if list(ROOT.glob(f"plugins/*/*/src/{module}")):
            assert (ROOT / "plugins" / hinted[key] / "src" / module).is_dir()


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in voteens.__all__ if f"`{name}" not in manual and f"voteens.{name}" not in manual] == []
