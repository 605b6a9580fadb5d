"""How full the slides of the whole course are, from the PDF: `python benchmarks/slides.py [OPTIONS OF betahat notes]`.

A frame's fullness is the share of the room between its title and its footer that lies above its last word.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

TOP, BOTTOM = 27, 242  # In points from the top of the page.

with tempfile.TemporaryDirectory() as folder:
    tex = Path(folder, "slides.tex")
    subprocess.run([sys.executable, "-m", "betahat", "notes", "--slides", "-o", tex, *sys.argv[1:]], check=True)
    command = rf"\PassOptionsToClass{{handout}}{{beamer}}\input{{{tex.name}}}"
    subprocess.run(["pdflatex", "-interaction=batchmode", command], cwd=folder, capture_output=True, check=True)
    boxes = subprocess.check_output(["pdftotext", "-bbox", tex.with_suffix(".pdf"), "-"], text=True)
    overfull = re.findall(r"^Overfull.*", tex.with_suffix(".log").read_text("latin-1"), re.MULTILINE)

words = (re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)"', page) for page in boxes.split("<page ")[2:])
full = [(max(float(low) for high, low in page if float(high) < BOTTOM) - TOP) / (BOTTOM - TOP) for page in words]
print(f"{len(full)} frames, {mean(full):.0%} full on average; {sum(share < 0.5 for share in full)} under half")
print(f"{len(overfull)} overfull", *overfull, sep="\n")
