"""The export script names what the reactor lacks."""

import unittest

import cantera

from export_mechanism import Unsupported, tables

RATE = "{A: 1.0e+10, b: 0, Ea: 0}"


class Refusals(unittest.TestCase):
    def refuses(self, gas, words):
        with self.assertRaisesRegex(Unsupported, words):
            tables(gas)

    def test_phases_and_species(self):
        self.refuses(cantera.Solution("nDodecane_Reitz.yaml", "nDodecane_RK"), "nDodecane_RK.*Redlich-Kwong")
        self.refuses(cantera.Solution("airNASA9.yaml"), "N2 has NASA9")

    def test_reactions(self):
        limits = f"low-P-rate-constant: {RATE}, high-P-rate-constant: {RATE}"
        for fields, words in [
            ("H + O2 <=> HO2, type: pressure-dependent-Arrhenius, rate-constants: [{P: 1 atm, A: 1, b: 0, Ea: 0}]",
             "pressure-dependent-Arrhenius"),
            (f"H + O2 (+M) <=> HO2 (+M), type: falloff, {limits}, SRI: {{A: 1, B: 1, C: 1}}", "SRI"),
            (f"H + O2 (+M) <=> OH + O (+M), type: chemically-activated, {limits}", "chemically-activated"),
            (f"H2 + 0.5 O2 => H2O, rate-constant: {RATE}", "fractional"),
            (f"H + O2 => HO2, rate-constant: {RATE}, orders: {{H: 1.5}}", "orders"),
            (f"2 H2 + 2 O2 => 4 OH, rate-constant: {RATE}", "order above 3"),
        ]:
            with self.subTest(words):
                gas = cantera.Solution("h2o2.yaml", transport_model=None)
                gas.add_reaction(cantera.Reaction.from_yaml(f"{{equation: {fields}}}", gas))
                self.refuses(gas, words)


unittest.main()
