package api

// ChainReport describes a chain with a constant matrix. States count from 1.
type ChainReport struct {
	// Stationary is absent if it is not unique.
	Stationary []float64 `json:"stationary,omitempty"`
	// Classes are the recurrent ones.
	Classes   [][]int `json:"classes"`
	Transient []int   `json:"transient"`
	Period    int     `json:"period"`
	// Ergodic means one recurrent class, and period 1.
	Ergodic bool `json:"ergodic"`
	*ChainDetail
}

// ChainDetail is the part of a report that takes the cube of the chain's size to compute.
type ChainDetail struct {
	// Gap is one less the second largest modulus of an eigenvalue, to the digits that are known.
	Gap Maybe `json:"gap"`
	// GapError is its error. If no digit is known, it is a bound on the gap from above.
	GapError Maybe  `json:"gapError"`
	Mixing   Mixing `json:"mixing"`
	// Transitions lists the likeliest moves out of each state: all of them, for up to 63 states.
	Transitions []Transition `json:"transitions"`
}

// Mixing describes how fast a chain forgets its start.
type Mixing struct {
	// K holds step counts, from 0, and Distance the largest total variation between Pᵏ(z, ·) and π at each.
	K        []float64 `json:"k"`
	Distance []float64 `json:"distance"`
	// The distance is at most C·Rhoᵏ for every k (Sharp Stationary Gaussian Approximation for Constant-Stepsize SGD,
	// equation 6). Both are missing if the chain is not ergodic, or is too large and slow for a bound to be found.
	C   Maybe `json:"c"`
	Rho Maybe `json:"rho"`
	// Rate is −log Rho, which keeps its digits where Rho rounds up to 1.
	Rate Maybe `json:"rate"`
	// Bound is that bound at each K, if there is one.
	Bound []float64 `json:"bound"`
}

// Transition is a move of a chain.
type Transition struct {
	From        int     `json:"from"`
	To          int     `json:"to"`
	Probability float64 `json:"probability"`
}
