"""write_bytecode.py PREFIX: run by an install's own Python, compiles the modules that scripts usually load.

A read-only install can't cache bytecode later, and compiling every module would double the size of the library.
Each file is checked by its source's hash, since copying and unpacking change the times.
"""

import importlib
import py_compile
import sys
from pathlib import Path

USUAL_MODULES = """
    argparse asyncio concurrent.futures.process concurrent.futures.thread configparser csv ctypes dataclasses decimal
    difflib fractions glob gzip hashlib importlib.metadata json logging multiprocessing.pool random shlex shutil sqlite3
    statistics subprocess tarfile tempfile tomllib traceback urllib.request uuid wave xml.etree.ElementTree zipfile
    numpy numpy.fft numpy.ma numpy.random numpy.typing
    PIL.Image PIL.ImageChops PIL.ImageCms PIL.ImageDraw PIL.ImageEnhance PIL.ImageFilter PIL.ImageFont PIL.ImageOps
    PIL.ImageStat
"""


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    for name in USUAL_MODULES.split():
        importlib.import_module(name)
    sys.modules["PIL.Image"].init()
    package = prefix / "share/tickwork/python"
    sys.path.insert(0, str(package))
    importlib.import_module("tickwork._server")

    specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    sources = {Path(spec.origin).resolve() for spec in specs if spec and spec.cached}
    sources.update(package.rglob("*.py"))
    # Pillow tries every plugin, even those that fail to import for want of another package.
    sources.update(Path(sys.prefix).resolve().rglob("PIL/*ImagePlugin.py"))
    for source in sources:
        py_compile.compile(
            str(source),
            dfile=source.name,
            doraise=True,
            invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH,
        )


if __name__ == "__main__":
    main()
