package stats

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"monro/engine/wire"
)

var levels = []float64{0.05, 0.25, 0.5, 0.75, 0.95}

func normals(rng *rand.Rand, n int, mean, sd float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = mean + sd*rng.NormFloat64()
	}
	return values
}

func momentsOf(values []float64, blockSize int) *Moments {
	var m Moments
	for i, block := range slices.Collect(slices.Chunk(values, blockSize)) {
		m.Add(i%Groups, block)
	}
	return &m
}

// exactEstimate works in 6000 bits.
func exactEstimate(values []float64) (mean, stderr float64) {
	wide := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(6000) }
	n, total, spread := float64(len(values)), wide(0), wide(0)
	for _, x := range values {
		total.Add(total, wide(x))
	}
	total.Quo(total, wide(n))
	for _, x := range values {
		d := wide(0).Sub(wide(x), total)
		spread.Add(spread, d.Mul(d, d))
	}
	mean, _ = total.Float64()
	stderr, _ = spread.Sqrt(spread.Quo(spread, wide(n*(n-1)))).Float64()
	return mean, stderr
}

func TestMomentsKeepTheirDigits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ mean, sd, tolerance float64 }{
		{1, 1, 1e-14}, {-3, 1e3, 1e-12}, {1e9, 1, 1e-7}, {1e-300, 1e-300, 1e-14}, {1e200, 1e200, 1e-14},
		{-1e307, 1e307, 1e-14}, {1e-160, 1e-162, 1e-13}, {1e-310, 1e-310, 1e-10},
	} {
		values := normals(rng, 3001, c.mean, c.sd)
		mean, stderr := momentsOf(values, 100).Estimate()
		wantMean, wantStderr := exactEstimate(values)
		if !(math.Abs(mean/wantMean-1) < min(c.tolerance, 1e-12)) || !(math.Abs(stderr/wantStderr-1) < c.tolerance) {
			t.Errorf("%v: got %v ± %v, want %v ± %v", c, mean, stderr, wantMean, wantStderr)
		}
	}
}

func TestEqualValuesHaveNoError(t *testing.T) {
	for _, x := range []float64{0, 0.1, -1.0 / 3, 1e-300, 7e200, math.MaxFloat64, 5e-324} {
		if mean, stderr := momentsOf(slices.Repeat([]float64{x}, 2999), MaxBlock).Estimate(); mean != x || stderr != 0 {
			t.Errorf("got %v ± %v, want %v ± 0", mean, stderr, x)
		}
	}
}

func TestWhatCannotBeEstimatedIsNaN(t *testing.T) {
	if mean, stderr := momentsOf([]float64{3}, 1).Estimate(); mean != 3 || !math.IsNaN(stderr) {
		t.Errorf("one value: got %v ± %v", mean, stderr)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if mean, _ := momentsOf([]float64{1, 2, 3, bad}, 2).Estimate(); !math.IsNaN(mean) {
			t.Errorf("with %v: got %v", bad, mean)
		}
	}
}

func TestMergesAreExact(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	value := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-2, 2), rapid.Float64Range(1, 1.0001),
		rapid.SampledFrom([]float64{0, 1, 5e-324, math.Inf(1), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		blocks := rapid.SliceOfN(rapid.SliceOfN(value, 1, 12), 1, 8).Draw(t, "blocks")
		var whole, merged Moments
		var wholeCounts, mergedCounts Histogram
		order := make([]int, len(blocks))
		for i, block := range blocks {
			whole.Add(i%3, block)
			wholeCounts.Add(block)
			order[i] = i
		}
		for part := range slices.Chunk(rapid.Permutation(order).Draw(t, "order"), rapid.IntRange(1, 4).Draw(t, "size")) {
			var m Moments
			var h Histogram
			for _, i := range part {
				m.Add(i%3, blocks[i])
				h.Add(blocks[i])
			}
			var w wire.Writer
			m.Write(&w)
			h.Write(&w)
			r := wire.NewReader(w)
			merged.Read(r)
			mergedCounts.Read(r)
			if err := r.Close(); err != nil {
				t.Fatal(err)
			}
		}
		if whole != merged || !reflect.DeepEqual(wholeCounts, mergedCounts) {
			t.Fatal("the order of merging changed the result")
		}
	})
}

func TestQuantilesLieInTheRightBucket(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	wild := append(normals(rng, 999, 0, 1), 1e300, 1e-300, math.NaN())
	for name, c := range map[string]struct {
		values    []float64
		tolerance float64
	}{
		"about zero":   {normals(rng, 5000, 0, 1), 1.0 / 64},
		"large mean":   {normals(rng, 5000, -1e6, 1), 2e-8},
		"wild":         {wild, 1.0 / 64},
		"one value":    {[]float64{math.Pi}, 0},
		"whole values": {[]float64{-3, 0, 0, 1, 2, 2, 3, 17}, 0},
	} {
		var h Histogram
		h.Add(c.values)
		sorted := slices.Clone(c.values)
		if last := len(sorted) - 1; math.IsNaN(sorted[last]) {
			sorted[last] = math.Inf(1)
		}
		slices.Sort(sorted)
		for i, got := range h.Quantiles(levels) {
			want := sorted[int(math.Ceil(levels[i]*float64(len(sorted))))-1]
			if !(math.Abs(got-want) <= c.tolerance*math.Abs(want)) {
				t.Errorf("%s at %v: got %v, want %v", name, levels[i], got, want)
			}
		}
	}
}

func TestQuantilesRankDivergedValuesLast(t *testing.T) {
	var h Histogram
	h.Add([]float64{math.NaN(), 1, math.Inf(1), 2})
	if got, want := h.Quantiles(levels), []float64{1, 1, 2, math.Inf(1), math.Inf(1)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Each path is a random multiple of a random power, so the points are strongly correlated.
func TestSlopeIntervalsCover(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	const trials = 400
	covered := 0
	for range trials {
		c := Curve{Offset: 5}
		early, late := normals(rng, 640, 0, 1), normals(rng, 640, 0, 1)
		for i := range 11 {
			k, angle := math.Pow(10, 2+float64(i)/10), float64(i)/10
			values := make([]float64, len(early))
			for p := range values {
				values[p] = math.Pow(math.Cos(angle)*early[p]+math.Sin(angle)*late[p], 2) * math.Pow(k+5, -0.7)
			}
			m := momentsOf(values, 20)
			mean, _ := m.Estimate()
			c.K, c.Mean, c.GroupMeans, c.GroupSizes = append(c.K, k), append(c.Mean, mean), append(c.GroupMeans, m.GroupMeans()), m.GroupSizes()
		}
		if s := c.Fit(100, 1000); s.Low < -0.7 && -0.7 < s.High {
			covered++
		}
	}
	if share := float64(covered) / trials; share < 0.92 || share > 0.98 {
		t.Errorf("the 95%% interval covered %v of the trials", share)
	}
}

func TestSlopeDeclines(t *testing.T) {
	for note, means := range map[string][]float64{
		"the mean is zero or changes sign in the window": {1, 1, -1},
		"the mean is not finite in the window":           {1, 1, math.NaN()},
		"the window holds fewer than two checkpoints":    {1, 1},
	} {
		s := Curve{K: []float64{0, 1, 2}[:len(means)], Mean: means}.Fit(0, 2)
		if !math.IsNaN(s.Value) || s.Note != note {
			t.Errorf("got %+v, want %q", s, note)
		}
	}
}

func TestW1MatchesQuadrature(t *testing.T) {
	const sigma, h = 1.5, 1e-4
	for _, sorted := range [][]float64{{0}, {-1, -1, -1, 0.5, 0.5, 2}, {3, 3, 3}, {-20, -0.3, 0.1, 0.2}} {
		want := 0.0
		for y := -25 + h/2; y < 25; y += h {
			below, _ := slices.BinarySearch(sorted, y)
			want += h * math.Abs(float64(below)/float64(len(sorted))-distuv.UnitNormal.CDF(y/sigma))
		}
		if got := GaussianW1(sorted, sigma).Value; math.Abs(got-want) > 1e-7 {
			t.Errorf("%v: got %v, want %v", sorted, got, want)
		}
	}
}

// A shifted Gaussian lies exactly its shift away.
func TestW1IntervalsCover(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	const trials, n = 200, 2000
	for _, shift := range []float64{0, 0.05, 0.15, 1} {
		var covered, resolved, overFloor float64
		for range trials {
			values := normals(rng, n, shift, 2)
			slices.Sort(values)
			d := GaussianW1(values, 2)
			overFloor += d.Value / d.Floor / trials
			if d.Low <= shift && shift <= d.High {
				covered++
			}
			if d.Low > 0 {
				resolved++
			}
		}
		if covered < 0.92*trials || shift == 1 && resolved < trials || shift == 0 && math.Abs(overFloor-1) > 0.08 {
			t.Errorf("shift %v: %v covered, %v resolved, %v times the floor", shift, covered, resolved, overFloor)
		}
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	values := normals(rand.New(rand.NewPCG(5, 5)), 4*MaxBlock, 0, 1)
	b.Run("moments", func(b *testing.B) {
		var m Moments
		for b.Loop() {
			m.Add(0, values[:MaxBlock])
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*MaxBlock), "ns/value")
	})
	halfZeros := make([]float64, len(values))
	for i, x := range values {
		halfZeros[i] = max(x, 0)
	}
	for name, values := range map[string][]float64{"histogram": values, "histogram with zeros": halfZeros} {
		b.Run(name, func(b *testing.B) {
			var h Histogram
			for b.Loop() {
				h.Add(values)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(values)), "ns/value")
		})
	}
}

func TestHeavyTailsAreToldFromOrdinaryOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	marked := func(n int, draw func(z float64) float64) (count int) {
		values := make([]float64, n)
		for range 1000 {
			for i := range values {
				values[i] = draw(r.NormFloat64())
			}
			var tally Tally
			tally.Moments.Add(0, values)
			if tally.Histogram.Add(values); tally.Tail(2) == HeavyTail {
				count++
			}
		}
		return count
	}
	for _, n := range []int{2, 10, 16, 32, 64, 128, 256, 1024} {
		if count := marked(n, func(z float64) float64 { return z * z }); count > 2 {
			t.Errorf("%d in 1,000 samples of %d squared Gaussians are marked", count, n)
		}
	}
	for _, sign := range []float64{-1, 1} {
		if count := marked(1024, func(z float64) float64 { return 3 + sign*math.Exp(2.5*z) }); count < 1000 {
			t.Errorf("only %d in 1,000 lognormal samples are marked", count)
		}
	}
}
