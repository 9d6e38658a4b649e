"""Puts the tables of a benchmark run between their markers in a page: record.py TABLES PAGE."""

import os
import re
import subprocess
import sys
from pathlib import Path


def hardware(workload: str) -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cpu = f"{len(os.sched_getaffinity(0))} cores" + (f" ({name[1]})" if name else "")
    if not workload.startswith(("G", "events", "kernels")):
        return cpu
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return f"{subprocess.check_output(query, text=True).splitlines()[0]} with {cpu}"


def main(tables: Path, page: Path) -> None:
    text = page.read_text()
    for section in tables.read_text().split("\n## ")[1:]:
        heading, _, body = section.partition("\n")
        workload = heading.partition(":")[0]
        before, start, rest = text.partition(f"<!-- {workload} -->\n")
        if not start or not body.strip():
            continue
        end = f"<!-- /{workload} -->"
        unpadded = re.sub(r"-{4,}", "---", re.sub(" +", " ", body.strip()))
        text = f"{before}{start}On {hardware(workload)}. {unpadded}\n\n{rest[rest.index(end):]}"
    page.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
