"""Times Cantera's reactors on a ladder of tolerances. Reads a request from the JSON file named, and prints JSON."""

import json
import sys
import time

import cantera


def ignite(gas, request, preconditioned, rtol, atol):
    """The processor time of one ignition, and its rows."""
    gas.TPY = request["y0"][-1], request["pressure"], request["y0"][:-1]
    gas.derivative_settings = {"skip-third-bodies": True, "skip-falloff": True}
    start = time.process_time()
    kind = cantera.IdealGasConstPressureMoleReactor if preconditioned else cantera.IdealGasConstPressureReactor
    reactor = kind(gas, clone=False)
    network = cantera.ReactorNet([reactor])
    if preconditioned:
        network.preconditioner = cantera.AdaptivePreconditioner()
        atol *= gas.density_mole * reactor.volume
    network.rtol, network.atol = rtol, atol
    values = []
    for t in request["times"]:
        network.advance(t)
        values += [*reactor.phase.Y.tolist(), reactor.T]
    return time.process_time() - start, values


def main():
    with open(sys.argv[1]) as file:
        request = json.load(file)
    gas = cantera.Solution("gri30.yaml", transport_model=None)
    runs = []
    for preconditioned in (False, True):
        for rtol, atol in request["tolerances"]:
            try:
                seconds, values = min(ignite(gas, request, preconditioned, rtol, atol) for _ in range(3))
            except cantera.CanteraError:
                continue
            runs.append({"setup": "preconditioned" if preconditioned else "dense", "rtol": rtol,
                         "seconds": seconds, "values": values})
    print(json.dumps(runs))


main()
