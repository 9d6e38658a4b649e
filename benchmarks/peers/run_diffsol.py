"""Times diffsol on a ladder of tolerances. Reads a request from the JSON file named, and prints JSON."""

import json
import math
import re
import sys
import time

import numpy as np
import pydiffsol

from equations import definitions


def source(request, scale):
    """DiffSL for the state y / scale, which makes diffsol's one atol serve every component."""
    named = definitions(request["problem"])
    indices = range(len(scale))

    def text(expression):
        return re.sub(r"\b([yd])(\d+)\b", lambda m: m[0] if scale[int(m[2])] == 1 else f"({scale[int(m[2])]:.1f}*{m[0]})",
                      expression)

    parts = [f"p{j} {{ {value!r} }}" for j, value in enumerate(request["p"])]
    parts.append("u_i { " + ", ".join(f"y{i} = {request['y0'][i] / scale[i]!r}" for i in indices) + " }")
    if "m0" in named:
        parts.append("dudt_i { " + ", ".join(f"d{i} = 0" for i in indices) + " }")
        parts.append("M_i { " + ", ".join(text(named[f"m{i}"]) for i in indices) + " }")
    parts += [f"{name} {{ {text(value)} }}" for name, value in named.items() if not name.startswith("m")]
    parts.append("F_i { " + ", ".join(f"f{i}" for i in indices) + " }")
    return "\n".join(parts)


def fastest(ode, times):
    """The least time of a few solves, and their answer."""
    no_inputs = np.array([])
    best, spent = math.inf, 0.0
    for _ in range(20):
        start = time.perf_counter()
        solution = ode.solve_dense(no_inputs, times)
        seconds = time.perf_counter() - start
        best, spent = min(best, seconds), spent + seconds
        if spent > 0.01:
            break
    return best, solution.ys


def main():
    with open(sys.argv[1]) as file:
        request = json.load(file)
    floors = np.broadcast_to(request["floors"], len(request["y0"]))
    scale = np.round(floors / floors.min())
    ode = pydiffsol.Ode(source(request, scale.tolist()), matrix_type=pydiffsol.nalgebra_dense)
    ode.options.max_error_test_failures = 100_000
    runs = []
    for method in ("bdf", "esdirk34", "tr_bdf2"):
        ode.ode_solver = getattr(pydiffsol, method)
        for ode.rtol, ode.atol in request["tolerances"]:
            try:
                seconds, states = fastest(ode, np.array(request["times"]))
            except RuntimeError:
                continue
            if np.isfinite(states).all():
                runs.append({"setup": method, "rtol": ode.rtol, "seconds": seconds,
                             "values": (states.T * scale).ravel().tolist()})
            if seconds > request["limit"]:
                break
    print(json.dumps(runs))


main()
