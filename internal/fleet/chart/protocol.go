package chart

import (
	"time"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// toWorker is a message to a worker, in gob: a task, or the answer to its lookup.
// Both ends are the same binary, so the form is never stored and may change freely.
type toWorker struct {
	Read   *readTask
	Render *renderTask
	Limits limits
	Answer lookupAnswer
}

// readTask asks for the files of a chart, from a path or else from an archive.
type readTask struct {
	Path    string
	Archive []byte
	Files   []document.File
	Version string
}

// renderTask is a Release in a form that can be sent.
type renderTask struct {
	Files           []document.File
	Name, Namespace string
	// Values is JSON. The worker still has to insert the Variables into it.
	Values     []byte
	Variables  []placedVariable
	Number     int
	Upgrade    bool
	Seed       string
	KeptValues map[string]string
	Time       time.Time
	Version    string
	APIs       []string
	CanLookUp  bool
	// ToShare makes the task fail if the chart looks something up, draws a random value or asks for the time.
	ToShare bool
}

// fromWorker is a message from a worker: a lookup, or else the result of its task.
type fromWorker struct {
	Lookup *lookupQuery
	Files  []document.File
	// Objects are in JSON.
	Objects [][]byte
	// RandomValues are those that the chart generated.
	RandomValues []RandomValue
	// MissingAPIs are the APIs that the chart asked for in vain.
	MissingAPIs []string
	Error       string
}

type lookupQuery struct{ APIVersion, Kind, Namespace, Name string }

type lookupAnswer struct {
	// Object is in JSON.
	Object []byte
	Error  string
}
