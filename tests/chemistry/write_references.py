"""Writes into the current folder each mechanism's tables, and Cantera's rates and ignition delays for it."""

import pathlib

import cantera
import numpy as np

from export_mechanism import tables

ATM = cantera.one_atm
CORNERS = [(900, 1), (900, 50), (1400, 10), (2000, 1), (2000, 50)]
MECHANISMS = [("h2o2", "h2o2.yaml", "", "H2", CORNERS),
              ("gri30", "gri30.yaml", "", "CH4", CORNERS),
              ("dodecane", "nDodecane_Reitz.yaml", "nDodecane_IG", "c12h26", [(900, 50), (2000, 1)])]


def write(path, rows):
    pathlib.Path(path).write_text("".join(" ".join(repr(float(x)) for x in row) + "\n" for row in rows))


def state_and_constant(gas, isobaric):
    return [isobaric, gas.P if isobaric else gas.density, *gas.Y, gas.T]


def rates(gas, random):
    """A random state, its y', and the gross rates that y' is the balance of."""
    for isobaric in [True, False] * 20:
        fractions = 10 ** random.uniform(-8, 0, gas.n_species) * (random.random(gas.n_species) < 0.9)
        gas.TPY = random.uniform(300, 3000), 10 ** random.uniform(-1, 2) * ATM, fractions
        energy = gas.partial_molar_enthalpies if isobaric else gas.partial_molar_int_energies
        heating = -energy / (gas.density * (gas.cp_mass if isobaric else gas.cv_mass))
        mass = gas.molecular_weights / gas.density
        net, gross = gas.net_production_rates, gas.creation_rates + gas.destruction_rates
        yield [*state_and_constant(gas, isobaric), *(mass * net), heating @ net, *(mass * gross), abs(heating) @ gross]


def ignitions(gas, fuel, conditions):
    """A state, and the time that it takes to warm by 400 K."""
    air = "o2:1, n2:3.76" if fuel.islower() else "O2:1, N2:3.76"
    for kelvin, atm in conditions:
        for isobaric in (True, False):
            gas.TP = kelvin, atm * ATM
            gas.set_equivalence_ratio(1, fuel, air)
            start = state_and_constant(gas, isobaric)
            kind = cantera.IdealGasConstPressureReactor if isobaric else cantera.IdealGasReactor
            reactor = kind(gas, clone=False)
            network = cantera.ReactorNet([reactor])
            network.rtol, network.atol = 1e-9, 1e-18
            before = after = (kelvin, 0)
            while after[0] < kelvin + 400:
                time = network.step()
                before, after = after, (reactor.T, time)
            yield [*start, np.interp(kelvin + 400, *zip(before, after))]


def main():
    random = np.random.default_rng(1)
    for name, file, phase, fuel, conditions in MECHANISMS:
        gas = cantera.Solution(file, phase, transport_model=None)
        pathlib.Path(f"{name}.tables").write_text(tables(gas))
        write(f"{name}.rates", rates(gas, random))
        write(f"{name}.ignitions", ignitions(gas, fuel, conditions))
        write(f"{name}.elements", ([gas.n_atoms(k, e) * gas.atomic_weight(e) / gas.molecular_weights[k]
                                    for k in range(gas.n_species)] for e in range(gas.n_elements)))


main()
