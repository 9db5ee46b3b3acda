package exactlaw

import "monro/engine/law"

// legendre returns the Gauss rule for the uniform law on (0, 1).
func legendre(n int) (atoms []law.Atom) {
	for _, a := range law.Legendre(n) {
		atoms = append(atoms, law.Atom{Value: (a.Value + 1) / 2, Weight: a.Weight})
	}
	return atoms
}
