package api

// LawRequest asks for samples of a state with a constant step, projected on a direction.
type LawRequest struct {
	Sampling
	At        *float64  `json:"at,omitempty"`        // the law at this step, in place of the stationary law
	State     string    `json:"state,omitempty"`     // by default the first with a constant step
	Direction []float64 `json:"direction,omitempty"` // by default the state's first coordinate
}

// LawResult is the sampled law of Y = u·(X − x*)/√α, beside its Gaussian limit N(0, sigma²).
type LawResult struct {
	State        string    `json:"state"`
	Direction    []float64 `json:"direction"` // the unit vector u
	Alpha        float64   `json:"alpha"`
	Sigma        float64   `json:"sigma"`
	Paths        int64     `json:"paths"`
	Seed         string    `json:"seed"`
	Samples      int64     `json:"samples"` // so far: one a path
	BurnIn       int64     `json:"burnIn"`  // the steps before the first sample
	Spread       int64     `json:"spread"`  // the consecutive steps that share the samples
	Stationary   bool      `json:"stationary"`
	Partial      bool      `json:"partial"`
	Diverged     int64     `json:"diverged"`
	PathSteps    float64   `json:"pathSteps"`
	Seconds      float64   `json:"seconds"`
	W1           SampledW1 `json:"w1"`
	Moments      []Maybe   `json:"moments"`      // E Y … E Y⁴
	MomentErrors []Maybe   `json:"momentErrors"` // their standard errors
	Sine         Mean      `json:"sine"`         // E sin Y
	Notes        []string  `json:"notes"`        // on the distance
	// Why intervals, standard errors or moments are withheld, if any are.
	Withheld []string `json:"withheld,omitempty"`

	Histogram     *Histogram     `json:"histogram,omitempty"`     // with detail
	CDFDifference *CDFDifference `json:"cdfDifference,omitempty"` // with detail
	QQ            *QuantilePairs `json:"qq,omitempty"`            // with detail
	// With detail, for a state of two or more coordinates: the first two of (X − x*)/√α for the first paths.
	Cloud [][]Maybe `json:"cloud,omitempty" ts:"[Maybe, Maybe][]"`
	Origin
}

// SampledW1 is the distance from the samples to the Gaussian.
type SampledW1 struct {
	Value    Maybe `json:"value"`
	Low      Maybe `json:"low"` // of a 95% interval for the true distance
	High     Maybe `json:"high"`
	Floor    Maybe `json:"floor"`    // what perfect samples of the Gaussian would give on average
	Resolved bool  `json:"resolved"` // whether the interval lies above 0
	// About how many samples would show the distance, where the floor hides it.
	SamplesNeeded float64 `json:"samplesNeeded,omitempty"`
}

// Mean is an estimate with its standard error.
type Mean struct {
	Value  Maybe `json:"value"`
	Stderr Maybe `json:"stderr"`
}

// Histogram has one density between each two edges.
type Histogram struct {
	Edges   []float64 `json:"edges"`
	Density []float64 `json:"density"`
}

// CDFDifference is the sample's distribution function less the Gaussian's.
type CDFDifference struct {
	Y     []float64 `json:"y"`
	Value []float64 `json:"value"`
}

// QuantilePairs holds quantiles at the same probabilities.
type QuantilePairs struct {
	Gaussian []float64 `json:"gaussian"`
	Sample   []Maybe   `json:"sample"`
}
