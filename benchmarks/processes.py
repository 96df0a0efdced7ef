"""What a running process has cost so far, from Linux's /proc."""

import os
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory(pid: int) -> str:
    """The system may drop pages of libraries, which would hide a leak in the resident size."""
    pages = Path(f"/proc/{pid}/statm").read_text().split()[1:3]
    resident, shared = (int(count) * os.sysconf("SC_PAGE_SIZE") / 1e6 for count in pages)
    return f"{resident:.0f} MB ({resident - shared:.1f} private)"
