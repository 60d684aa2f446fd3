"""Copies of the sources outside the checkout, as users get them."""

from harness import make, output_of


def tarball(folder):
    assert make("dist", f"DIST={folder}").returncode == 0
    [path] = folder.glob("kprof-*.tar.gz")
    return path


def unpack(folder):
    path = tarball(folder)
    output_of("tar", "-xf", path, "-C", folder)
    return folder / path.name.removesuffix(".tar.gz")


def repository(folder):
    """The URL of a new one, because this tree may itself be an unpacked tarball."""
    source = unpack(folder)
    for generated in ("kprof.h", "kprof.c", "kprof_freertos.h", "CMakeLists.txt"):
        (source / generated).unlink()
    for command in (["init", "-q", "-b", "main"], ["add", "."],
                    ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm",
                     "All"]):
        output_of("git", *command, cwd=source)
    return f"file://{source}"


def clone(folder):
    output_of("git", "clone", "-q", repository(folder), folder / "clone")
    return folder / "clone"
