"""Compiles the code blocks of Markdown pages as one file, with a namespace for each page.

usage: compile_pages.py FENCE SOURCE PAGE... -- COMPILER ARGUMENT...

CMakeLists.txt says what a page must do to pass.
"""

import pathlib
import re
import subprocess
import sys

DEFINITION = re.compile(r"(struct|class|template|TAUT_FN|__global__|void|int main)\b")
MEMBER = re.compile(r"[^(]*\(.*\) const( \{|;)")


def placed_lines(page, match):
    """Each line of a match, bare and with the place at which the compiler is to report it."""
    first = match.string.count("\n", 0, match.start(1)) + 1
    for number, line in enumerate(match[1].splitlines(), first):
        yield line, f'#line {number} "{page}"\n{line}'


def sort_block(lines, name, includes, code):
    """Puts includes and definitions where they must stand, and the statements into a function."""
    statements, depth, closing = [], 0, None
    for line, placed in lines:
        if closing is None and DEFINITION.match(line):
            closing = "};" if MEMBER.match(line) else ""
            code.append(f"struct Around{len(code)} {{ int size;" if closing else "")
        (includes if line.startswith("#include") else statements if closing is None else code).append(placed)
        bare = line.split("//")[0].rstrip()
        depth += bare.count("{") - bare.count("}")
        if closing is not None and depth == 0 and bare.endswith(("}", ";")):
            code.append(closing)
            closing = None
    code += [f"void {name}() {{", *statements, "}"]


def translate(page, fence, includes, code):
    text = page.read_text()
    blocks = list(re.finditer(rf"^```{fence}\n(.*?)^```", text, re.M | re.S))
    if not blocks:
        return
    code.append(f"namespace {page.stem.lower().replace('-', '_')}_page {{")
    for given in re.finditer(r"^<!-- given\n(.*?)^-->", text, re.M | re.S):
        for line, placed in placed_lines(page, given):
            (includes if line.startswith("#include") else code).append(placed)
    for block in blocks:
        sort_block(placed_lines(page, block), f"block_{block.start()}", includes, code)
    code.append("}")


def main():
    split = sys.argv.index("--")
    fence, source, *pages = sys.argv[1:split]
    includes, code = [f'#include "{pathlib.Path(__file__).resolve().with_name("given.hpp")}"'], []
    for page in pages:
        translate(pathlib.Path(page), fence, includes, code)
    pathlib.Path(source).write_text("\n".join([*includes, *code, ""]))
    sys.exit(subprocess.run([*sys.argv[split + 1:], source], check=False).returncode)


main()
