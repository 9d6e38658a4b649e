"""Times Diffrax on an ensemble. Reads a request from the JSON file named, and prints JSON."""

import json
import os
import sys
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # The benchmark itself holds the same GPU.

import diffrax
import jax
import jax.numpy as jnp
import numpy as np

from equations import definitions

jax.config.update("jax_enable_x64", True)


def coagulation(_t, c, p):
    n = c.size
    units = np.arange(1.0, n + 1)
    pairs = jnp.concatenate([jnp.zeros(1), jnp.convolve(c, c)[: n - 1]])
    merged = units[:, None] + units
    partners = np.where(merged <= n, merged, 0) @ c
    larger = np.triu(np.broadcast_to(units**2, (n, n)), 1) @ c
    return p[0] * (0.5 * units * pairs - c * partners) + p[1] / n**2 * (larger - 0.5 * (units - 1) * units**2 * c)


def from_text(problem):
    def rhs(_t, y, p):
        scope = {f"y{i}": y[i] for i in range(y.size)} | {f"p{j}": p[j] for j in range(p.size)}
        for name, expression in definitions(problem).items():
            scope[name] = eval(expression, {}, scope)
        return jnp.stack([scope[f"f{i}"] for i in range(y.size)])

    return rhs


def main():
    with open(sys.argv[1]) as file:
        request = json.load(file)
    term = diffrax.ODETerm(coagulation if request["problem"] == "coagulation" else from_text(request["problem"]))
    controller = diffrax.PIDController(rtol=request["rtol"], atol=request["atol"], pcoeff=0.4, icoeff=0.3)

    def member(p):
        return diffrax.diffeqsolve(term, diffrax.Kvaerno5(), 0.0, request["t1"], None, jnp.array(request["y0"]), p,
                                   stepsize_controller=controller, max_steps=100_000, throw=False).ys[0]

    p = np.fromfile(request["parameters"]).reshape(request["members"], -1)
    solve = jax.jit(jax.vmap(member)).lower(p).compile()
    best, spent = np.inf, 0.0
    for _ in range(3):
        start = time.perf_counter()
        states = np.asarray(solve(p))
        seconds = time.perf_counter() - start
        best, spent = min(best, seconds), spent + seconds
        if spent > 2:
            break
    print(json.dumps({"setup": f"Kvaerno5 on {jax.default_backend()}", "seconds": best,
                      "values": np.nan_to_num(states[request["sample"]], nan=1e300).ravel().tolist()}))


main()
