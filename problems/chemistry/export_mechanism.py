#!/usr/bin/env python3
"""Writes a Cantera mechanism as the tables that taut::chemistry::read_gas reads."""

import argparse
import pathlib
import sys

import cantera

KINDS = {"Arrhenius": "elementary", "three-body-Arrhenius": "three-body",
         "falloff-Lindemann": "Lindemann", "falloff-Troe": "Troe"}
MAX_ORDER = 3


class Unsupported(Exception):
    """Something in the mechanism that the reactor lacks."""


def species_fields(species, weight):
    thermo = species.thermo
    if not isinstance(thermo, cantera.NasaPoly2):
        raise Unsupported(f"species {species.name} has {species.input_data['thermo']['model']} thermodynamics; "
                          "the reactor takes NASA7")
    if len(species.name.split()) != 1:
        raise Unsupported(f"species '{species.name}' has a space in its name")
    middle, *coefficients = thermo.coeffs.tolist()
    return [species.name, weight, thermo.reference_pressure, middle, *coefficients[7:], *coefficients[:7]]


def arrhenius(rate):
    return [rate.pre_exponential_factor, rate.temperature_exponent, rate.activation_energy / cantera.gas_constant]


def reaction_fields(gas, reaction):
    def refuse(what):
        raise Unsupported(f"reaction '{reaction.equation}' {what}, which the reactor lacks")

    def molecules(side, sets_rate):
        if any(count != int(count) for count in side.values()):
            refuse("has a fractional stoichiometric coefficient")
        listed = [gas.species_index(name) for name, count in side.items() for _ in range(int(count))]
        if sets_rate and len(listed) > MAX_ORDER:
            refuse(f"has an order above {MAX_ORDER}")
        return [len(listed), *listed]

    kind = KINDS.get(reaction.reaction_type) or refuse(f"is of type {reaction.reaction_type}")
    if reaction.orders:
        refuse("has reaction orders of its own")
    falloff = kind in ("Lindemann", "Troe")
    rate = reaction.rate
    if falloff and rate.chemically_activated:
        refuse("is of type chemically-activated")
    fields = [kind, int(reaction.reversible), *molecules(reaction.reactants, True),
              *molecules(reaction.products, reaction.reversible), *arrhenius(rate.high_rate if falloff else rate)]
    if kind != "elementary":
        own = {name: value for name, value in reaction.third_body.efficiencies.items() if name in gas.species_names}
        fields += [reaction.third_body.default_efficiency, len(own)]
        for name, value in own.items():
            fields += [gas.species_index(name), value]
    if falloff:
        fields += arrhenius(rate.low_rate)
    if kind == "Troe":
        fields += (rate.falloff_coeffs.tolist() + [0])[:4]
    return fields


def tables(gas):
    """The text of the tables of a cantera.Solution."""
    if gas.thermo_model != "ideal-gas":
        raise Unsupported(f"phase '{gas.name}' is of type {gas.thermo_model}; the reactor takes ideal-gas")
    lines = [["taut-mechanism-1", gas.n_species, gas.n_reactions]]
    lines += map(species_fields, gas.species(), gas.molecular_weights.tolist())
    lines += [reaction_fields(gas, reaction) for reaction in gas.reactions()]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines) + "end\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mechanism", help="a YAML file, or the name of one that Cantera ships, such as gri30.yaml")
    parser.add_argument("output", type=pathlib.Path)
    parser.add_argument("--phase", default="", help="the phase to take, if not the file's first")
    arguments = parser.parse_args()
    try:
        arguments.output.write_text(tables(cantera.Solution(arguments.mechanism, arguments.phase, transport_model=None)))
    except (Unsupported, cantera.CanteraError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
