package tolerance

// The tolerances of the exact moments.
const (
	// Cancelled is the share of its terms' size under which a sum is taken to be exactly 0. At k = 1e30 a root that is
	// off by one rounding error would outweigh the mean square error itself.
	Cancelled = 1e-12
	// Panel is the error of an output on one panel of a recurrence, against its size there.
	Panel = 1e-8
	// Rough is the error above which a value is computed again in other variables, and Given that above which it is withheld.
	Rough = 1e-6
	Given = 1e-4
	// DiedOut is the share of its peak under which an auxiliary output of a recurrence is no longer followed.
	DiedOut = 1e-30
	// Underflow is the absolute size under which a value is given as 0.
	Underflow = 1e-280
)

// The tolerances of the exact law.
const (
	// LawWanted is the error of W1 at which refinement stops, and LawAccepted that at which it stops once it grows costly.
	LawWanted   = 1e-6
	LawAccepted = 1e-4
	// LawGiven is the error of W1 above which there is no result, unless it is under LawNegligible of the law's scale.
	LawGiven      = 0.05
	LawNegligible = 1e-7
	// LawMoment is the error above which a moment of the law is withheld.
	LawMoment = 1e-5
	// LawMomentChange is the relative change between two grids above which it is withheld too.
	LawMomentChange = 1e-2
	// Leak is the most mass that a grid may lose on one side in a relaxation time, and Edge that at a window's ends.
	Leak = 1e-6
	Edge = 1e-9
	// Spectrum is the size of a characteristic function under which its further values are left out.
	Spectrum = 1e-7
	// OnLattice is how far a move may be from a multiple of a lattice's spacing, against the largest move.
	OnLattice = 1e-9
	// FinestLattice is the least spacing, against the law's scale, at which a lattice is kept and not replaced by a grid.
	FinestLattice = 1e-4
	// LawSine is the absolute change between two resolutions above which E sin Y is withheld.
	LawSine = 1e-5
	// DistantPast is the share of a law's scale that may come from before the oldest step that is summed.
	DistantPast = 1e-8
	// SlowWeights and SmoothWeights bound the third and the twelfth difference of the weights across a panel.
	SlowWeights   = 1e-4
	SmoothWeights = 1e-11
	// Mixed is the distance from its stationary law at which a chain has forgotten its start.
	Mixed = 1e-12
)
