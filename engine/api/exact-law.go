package api

// StationaryLaw is the stationary law of Y = u·(X − x*)/√α at the model's own step size, computed without sampling.
type StationaryLaw struct {
	LawGrade Grade    `json:"lawGrade"` // that of these keys; grade is that of the limit beside them
	W1       Estimate `json:"w1"`       // between the law and its Gaussian limit
	// Moments are E Y … E Y⁴ and Sine is E sin Y. One that could not be resolved is missing.
	Moments [4]Maybe   `json:"moments"`
	Sine    Maybe      `json:"sine"`
	Curves  *LawCurves `json:"curves,omitempty"`
	// Worst is set for a linear state of several coordinates.
	Worst *WorstDirection `json:"worst,omitempty"`
	// Lattice is set if Y keeps to one.
	Lattice *Lattice `json:"lattice,omitempty"`
}

// LawCurves sample a law and its Gaussian limit for drawing.
type LawCurves struct {
	// Y is evenly spaced. Density is the mean over the cell around each point, which exists even if the law is singular.
	Y       []float64 `json:"y"`
	Density []float64 `json:"density"`
	CDF     []float64 `json:"cdf"`
	// Gap is the law's distribution function less the Gaussian's. The area under its absolute value is W1.
	Gap []float64 `json:"gap"`
	// Quantiles and GaussianQuantiles are taken at the same probabilities.
	Quantiles         []float64 `json:"quantiles"`
	GaussianQuantiles []float64 `json:"gaussianQuantiles"`
}

// WorstDirection is the direction, of those tried, along which a law is farthest from its Gaussian limit.
// A projection is 1-Lipschitz, so its distance is a lower bound on W1 for the whole vector.
type WorstDirection struct {
	Direction []float64 `json:"direction"`
	W1        Estimate  `json:"w1"`
}

// Lattice describes a recursion whose every move is a multiple of Spacing. Its law is the invariant law on the lattice
// through its start. If Period exceeds 1, the law at any one step lies on a part of the lattice, Period times as coarse.
type Lattice struct {
	Spacing float64 `json:"spacing"`
	Period  int     `json:"period"`
}

// Gaussians are the densities to draw beside a stationary law. They are there even if the law is not.
type Gaussians struct {
	Gaussian *SampledDensity `json:"gaussian,omitempty"`
	// OneStepGaussian is what the noise's one-step variance would predict, where that differs by a fifth or more.
	OneStepGaussian *SampledDensity `json:"oneStepGaussian,omitempty"`
}

// SampledDensity is a density at evenly spaced points.
type SampledDensity struct {
	Y       []float64 `json:"y"`
	Density []float64 `json:"density"`
}
