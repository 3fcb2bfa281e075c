import os
import subprocess
import sys
import tarfile
import zipfile

from tests.support.helix import PROJECT


def build(source, target, directory, **env):
    argv = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        target,
        "--directory",
        directory,
    ]
    return subprocess.run(argv, cwd=source, env=os.environ | env, capture_output=True, text=True)


def test_an_sdist_makes_a_wheel_with_the_page_and_the_migrations_without_npm(tmp_path):
    built = build(PROJECT, "sdist", tmp_path)
    assert built.returncode == 0, built.stderr
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "node_modules" in name or ".cache" in name]
        subprocess.run(["tar", "--extract", "--file", sdist.name], cwd=tmp_path, check=True)
    built = build(next(tmp_path.glob("*/")), "wheel", tmp_path, PATH="")
    assert built.returncode == 0, built.stderr

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        page = wheel.read("helix_actors/web/static/index.html").decode()
    scripts = [name.rpartition("/static/")[2] for name in names if name.endswith(".js")]
    assert any(script in page for script in scripts)
    assert "plugin/main.js" in scripts
    migrations = {str(path.relative_to(PROJECT)) for path in PROJECT.glob("helix_actors/**/*.sql")}
    assert migrations
    assert migrations <= set(names)


def test_building_the_checkout_without_npm_says_what_to_install(tmp_path):
    built = build(PROJECT, "wheel", tmp_path, PATH="")
    assert built.returncode == 1
    assert "needs npm: install Node" in built.stderr
