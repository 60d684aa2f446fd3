"""The last link of a run: the kernel, its modules and the user's programs."""

import shutil
import subprocess
from pathlib import Path

from .settings import RunError, Settings, words

# gprof drops local symbols with such names, and bills the function before them. It keeps globals.
CLONE_PATTERNS = ["*.part.*", "*.isra.*", "*.constprop.*", "*.cold", "*.cold.*", "*.lto_priv.*"]


def build(settings: Settings, output: Path, arguments: list[str], subject: object) -> None:
    if subprocess.run([f"{settings.cross}gcc", "-o", output, *arguments]).returncode != 0:
        raise RunError(f"cannot build {subject}; the compiler's messages are above")


def reveal_clones(settings: Settings, elf: Path) -> None:
    patterns = [f"--globalize-symbol={pattern}" for pattern in CLONE_PATTERNS]
    subprocess.run([f"{settings.cross}objcopy", "--wildcard", *patterns, elf], check=True)


def compile_sources(settings: Settings, sources: list[Path], flags: list[str],
                    scratch: Path) -> list[str]:
    objects = []
    for index, source in enumerate(sources):
        output = scratch / f"{index}.o"
        build(settings, output, [*flags, "-Wall", "-c", str(source.absolute())], source)
        objects.append(str(output))
    return objects


def link_all(settings: Settings, scratch: Path, stage: Path) -> None:
    """Leaves kernel.elf and bin/ in the stage."""
    programs = stage / "bin"
    programs.mkdir(parents=True)
    kernel = stage / "kernel.elf"
    flags = [*words("KERNEL_FLAGS"), *words("KERNEL_CFLAGS")]
    extra = compile_sources(settings, settings.kernel_sources, flags, scratch)
    build(settings, kernel, [*words("KERNEL_LDFLAGS"), *words("KERNEL_OBJECTS"), *extra, "-lgcc"],
          "the kernel")

    for module in words("MODULE_OBJECTS"):
        output = programs / Path(module).name.replace(".c.o", ".ko")
        symbols = ["-Xlinker", f"--just-symbols={kernel}"]
        build(settings, output, [*words("MODULE_LDFLAGS"), *symbols, module], output.name)
        reveal_clones(settings, output)
    reveal_clones(settings, kernel)

    for program in words("PROGRAMS"):
        shutil.copy(program, programs)
    for source in settings.user_sources:
        own_flags = words("USER_CFLAGS")
        objects = compile_sources(settings, [source], [*words("USER_FLAGS"), *own_flags], scratch)
        output = programs / source.stem
        arguments = [*words("GUEST_LDFLAGS"), *objects, *own_flags, *words("USER_LIBS")]
        if "-pg" in own_flags:
            arguments.append("-Wl,--undefined=kprof_gmon_start")
        build(settings, output, arguments, source)
        reveal_clones(settings, output)
