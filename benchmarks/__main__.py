"""Run every case, or those whose name or module is given. Exits with 1 if any answers differ."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from .harness import CASES


def main() -> int:
    for file in sorted(Path(__file__).parent.glob("*.py")):
        if "\n@case\n" in file.read_text("utf-8"):  # importing a Streamlit script would run it
            importlib.import_module(f"{__package__}.{file.stem}")
    labels = {name: {name, case.__module__.rpartition(".")[2]} for name, case in CASES.items()}
    known = sorted(set().union(*labels.values()))
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=", ".join(known))
    wanted = set(parser.parse_args().names)
    if unknown := wanted.difference(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("OPENBLAS_")]
    print(f"{os.cpu_count()} cores", *settings)
    lines = []
    for name, case in CASES.items():
        if not wanted or wanted & labels[name]:
            print(f"\n{name}")
            for line in case():
                verdict = {True: "ok", False: "MISS", None: ""}[line.met] if line.agree else "DIFFER"
                print(f"  {verdict:6} {line.text}", flush=True)
                lines.append(line)
    targets = [line.met for line in lines if line.met is not None]
    differing = sum(not line.agree for line in lines)
    print(f"\n{sum(targets)} of {len(targets)} targets met; {differing} answers differ")
    return int(differing > 0)


sys.exit(main())
