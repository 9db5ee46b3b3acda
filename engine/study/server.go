// Package study holds the verbs that users call, shared by the bridge and the command line.
//
// A plain verb (presets, check, theory, table, reference, fit, gpu) turns a request into a result. A sampled verb (run,
// law, sweep) is planned once and split into shares. Each share advances in short slices and yields partial results, which
// merge in any one place to the same bits however the work was split.
package study

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"monro/engine/api"
	"monro/engine/ensemble"
	"monro/engine/kernel"
	"monro/engine/kernel/wgsl"
	"monro/engine/model"
	"monro/engine/table"
)

// Server answers verbs that arrive as JSON, and keeps the jobs that are open. It is for one goroutine.
type Server struct {
	GPU     wgsl.Device // for jobs opened with the backend gpu; nil where there is none
	host    kernel.Host
	jobs    map[int]*Job
	results api.Encoder
}

// NewServer returns a server whose simulations run on the given host.
func NewServer(host kernel.Host) *Server { return &Server{host: host, jobs: map[int]*Job{}} }

// Reply is a verb's answer.
type Reply struct {
	JSON []byte
	Blob []byte // Only advance gives one: the partial result, for merge or result.
}

// Call performs a verb. Encode(Explain(err)) is the JSON of its error.
func (s *Server) Call(verb string, request []byte, blobs [][]byte) (Reply, error) {
	switch verb {
	case "presets":
		return Reply{JSON: api.Encode(Presets())}, nil
	case "reference":
		return Reply{JSON: api.Encode(model.Reference())}, nil
	case "check":
		return answer(request, Check)
	case "table":
		return answer(request, func(r tableRequest) (*table.Table, error) {
			if len(blobs) > 0 { // a file's bytes, in any format
				return table.Read(blobs[0], table.Options{TableSwitches: r.Switches})
			}
			return table.Read([]byte(r.Text), table.Options{TableSwitches: r.Switches})
		})
	case "theory":
		return answer(request, Theory)
	case "fit":
		return answer(request, Refit)
	case "gpu":
		return Reply{JSON: api.Encode(s.hasGPU())}, nil
	case "plan":
		return plan(request)
	case "open":
		return answer(request, s.open)
	default:
		return s.callJob(verb, request, blobs)
	}
}

type tableRequest struct {
	Text     string
	Switches api.TableSwitches
}

func (s *Server) hasGPU() bool {
	if s.GPU == nil {
		return false
	}
	_, err := s.GPU.IsSoftware()
	return err == nil
}

func plan(request []byte) (Reply, error) {
	type named struct{ Verb string }
	var head named
	if err := json.Unmarshal(request, &head); err != nil {
		return Reply{}, err
	}
	switch head.Verb {
	case "run":
		return answer(request, func(r struct {
			named
			api.RunRequest
		}) (*Plan, error) {
			return PlanRun(r.RunRequest)
		})
	case "law":
		return answer(request, func(r struct {
			named
			api.LawRequest
		}) (*Plan, error) {
			return PlanLaw(r.LawRequest)
		})
	case "sweep":
		return answer(request, func(r struct {
			named
			api.SweepRequest
		}) (*Plan, error) {
			return PlanSweep(r.SweepRequest)
		})
	default:
		return Reply{}, fmt.Errorf("got the verb %q, want run, law or sweep", head.Verb)
	}
}

func (s *Server) open(r api.OpenRequest[Plan]) (any, error) {
	onGPU := r.Backend == "gpu" && s.GPU != nil
	if !onGPU && r.Backend != "" && r.Backend != "cpu" {
		return nil, fmt.Errorf("backend: got %q, want cpu or gpu", r.Backend)
	}
	job, err := r.Plan.Open()
	host := s.host
	if onGPU {
		host = kernel.GPU{Host: host, Device: s.GPU, Emulating: func(reason string) { job.emulated = reason }}
	}
	if err == nil {
		err = job.Start(host, ensemble.Share{Index: r.Share, Count: r.Shares})
	}
	if err == nil {
		s.jobs[r.Job] = job
	}
	return nil, err
}

func (s *Server) callJob(verb string, request []byte, blobs [][]byte) (Reply, error) {
	var r api.JobRequest
	if err := decode(request, &r); err != nil {
		return Reply{}, err
	}
	job := s.jobs[r.Job]
	if job == nil {
		return Reply{}, fmt.Errorf("%s: job %d is not open", verb, r.Job)
	}
	for _, blob := range blobs {
		if err := job.Merge(blob); err != nil {
			return Reply{}, err
		}
	}
	switch verb {
	case "advance":
		return advance(job, r)
	case "result":
		result, err := job.Result(r.ResultOptions)
		return Reply{JSON: s.results.Encode(result)}, err
	case "close":
		job.Close()
		delete(s.jobs, r.Job)
		fallthrough
	case "merge":
		return Reply{JSON: api.Encode(nil)}, nil
	default:
		return Reply{}, fmt.Errorf("unknown verb %q", verb)
	}
}

func advance(job *Job, r api.JobRequest) (Reply, error) {
	if err := job.Aim(r.To, r.Samples); err != nil {
		return Reply{}, err
	}
	progress, err := job.Advance(time.Duration(r.Budget * float64(time.Millisecond)))
	if err != nil {
		return Reply{}, err
	}
	return Reply{api.Encode(progress), job.Take(progress.Done)}, nil
}

func answer[Request, Result any](data []byte, verb func(Request) (Result, error)) (Reply, error) {
	var request Request
	if err := decode(data, &request); err != nil {
		return Reply{}, err
	}
	result, err := verb(request)
	if err != nil {
		return Reply{}, err
	}
	return Reply{JSON: api.Encode(result)}, nil
}

// decode reads a request, and names the option at fault in a bad one.
func decode(data []byte, request any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		option := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return fmt.Errorf("%s: got %s, want %s", option, mismatch.Value, describe(mismatch.Type))
	}
	if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown option", 1))
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	default:
		return "a number"
	}
}
