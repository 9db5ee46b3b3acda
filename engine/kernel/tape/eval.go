package tape

import "math"

// Eval runs scheduled code for one lane, leaving each instruction's bits in values. It defines the primitives.
// Those that touch memory, or that read the call, are left to outside.
func (c *Code) Eval(values []uint64, outside func(in *Instr, a, b uint64) uint64) {
	for id := 1; id < len(c.Instrs); id++ {
		in := &c.Instrs[id]
		a, b := values[in.Args[0]], values[in.Args[1]]
		x, y := math.Float64frombits(a), math.Float64frombits(b)
		var v uint64
		switch in.Op {
		case Const:
			v = in.Imm
		case Add:
			v = math.Float64bits(x + y)
		case Sub:
			v = math.Float64bits(x - y)
		case Mul:
			v = math.Float64bits(x * y)
		case Div:
			v = math.Float64bits(x / y)
		case Lower:
			v = a ^ (a^b)&mask(y < x)
		case Higher:
			v = a ^ (a^b)&mask(y > x)
		case Neg:
			v = a ^ SignBit
		case Abs:
			v = a &^ SignBit
		case Sqrt:
			v = math.Float64bits(math.Sqrt(x))
		case Floor:
			v = math.Float64bits(math.Floor(x))
		case Ceil:
			v = math.Float64bits(math.Ceil(x))
		case Less:
			v = mask(x < y)
		case LessEq:
			v = mask(x <= y)
		case Equal:
			v = mask(x == y)
		case NotEqual:
			v = mask(x != y)
		case Add32:
			v = uint64(math.Float32bits(single(a) + single(b)))
		case Mul32:
			v = uint64(math.Float32bits(single(a) * single(b)))
		case And:
			v = a & b
		case AndNot:
			v = a &^ b
		case Or:
			v = a | b
		case Xor:
			v = a ^ b
		case Select:
			v = a&b | values[in.Args[2]]&^a
		case IntAdd:
			v = a + b
		case IntSub:
			v = a - b
		case IntMul:
			v = a * b
		case Left:
			v = a << in.Imm
		case Right:
			v = a >> in.Imm
		case Halve:
			v = uint64(int32(a) >> in.Imm)
		case IntMin:
			v = min(a, b)
		case IntLess:
			v = mask(int32(a) < int32(b))
		case IntEqual:
			v = mask(a == b)
		case MulHigh:
			v = a * b >> 32
		case Low, Row, Cell:
			v = a
		case High:
			v = a >> 32
		case Join:
			v = a | b<<32
		case Double:
			v = math.Float64bits(float64(int32(a)))
		case Single:
			v = uint64(math.Float32bits(float32(int32(a))))
		case Widen:
			v = math.Float64bits(float64(single(a)))
		case Field:
			v = c.Tables[c.Instrs[in.Args[0]].Imm].Columns[in.Imm].At(int(a))
		case When:
			if a == 0 {
				id = int(in.Imm)
				values[id] = b
			}
			continue
		case Rare:
			v = b
		default:
			v = outside(in, a, b)
		}
		if !in.Wide {
			v &= math.MaxUint32
		}
		values[id] = v
	}
}

func single(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

func mask(set bool) uint64 {
	if set {
		return math.MaxUint64
	}
	return 0
}
