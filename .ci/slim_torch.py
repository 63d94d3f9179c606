"""Make PyPI's torch installable without NVIDIA's 4 GB of libraries: python .ci/slim_torch.py FOLDER.

This stands in for PyTorch's own CPU build, whose index CI cannot reach. Torch's files stay as they are. Each NVIDIA
library that they load is replaced by one that answers every call as a machine with no driver does.
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

NVIDIA_LIBRARY = re.compile(r"\[(lib(?:cu|nccl|nv)[^]]*)\]")
NVIDIA_SYMBOL = re.compile(r" U (_*(?:cu|nccl|nv)\w+)(?:@(\S+))?")
NVIDIA_REQUIREMENT = re.compile(r"^Requires-Dist: (nvidia|cuda|triton).*\n", re.MULTILINE)
NO_DRIVER_STATUS = 35


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def add_empty_libraries(folder: Path, scratch: Path) -> None:
    libraries = list(folder.glob("*.so"))
    versions = dict(NVIDIA_SYMBOL.findall(output_of("nm", "--dynamic", "--undefined-only", *libraries)))
    source, script = scratch / "empty.c", scratch / "versions"
    source.write_text("".join(f"int {symbol}() {{ return {NO_DRIVER_STATUS}; }}\n" for symbol in versions))
    script.write_text(
        "".join(
            f"{version} {{ {' '.join(f'{symbol};' for symbol in versions if versions[symbol] == version)} }};\n"
            for version in set(versions.values()) - {""}
        )
    )
    # The driver's own library must stay missing.
    for name in set(NVIDIA_LIBRARY.findall(output_of("readelf", "--dynamic", *libraries))) - {"libcuda.so.1"}:
        output_of(
            "gcc", "-shared", "-fPIC", f"-Wl,-soname={name},--version-script={script}", "-o", folder / name, source
        )


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, files = Path(name), Path(name, "files")
        pinned = ("--constraint", Path(__file__).parents[1] / "constraints.txt")
        output_of(
            sys.executable, "-m", "pip", "download", "--no-cache-dir", "--no-deps", *pinned, "-d", scratch, "torch"
        )
        (wheel,) = scratch.glob("*.whl")
        output_of("unzip", "-q", wheel, "-x", "torch/include/*", "-d", files)
        add_empty_libraries(files / "torch/lib", scratch)
        (metadata,) = files.glob("*.dist-info/METADATA")
        metadata.write_text(NVIDIA_REQUIREMENT.sub("", metadata.read_text()))
        out.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(out / wheel.name, "w") as packed:
            for file in filter(Path.is_file, files.rglob("*")):
                packed.write(file, file.relative_to(files))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
