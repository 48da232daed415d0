package chart

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // Templates name time zones, and a worker starts before other packages have loaded them.

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
)

// workerVerb is the only argument of a worker.
const workerVerb = "chart-worker"

// Nothing can stop a Go template or bound what it allocates, so charts are read and rendered in child processes.
// Starting here lets every program that links this package be its own worker, test binaries too.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerVerb {
		runWorker()
	}
}

// worker is the child's end of the pipes.
type worker struct {
	in  chan toWorker
	out *gob.Encoder
}

// runWorker does one task after another, and never returns.
func runWorker() {
	// The parent decides what a signal to the whole group means.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetGCPercent(400)
	w := worker{in: make(chan toWorker), out: gob.NewEncoder(os.Stdout)}
	go w.receive()
	for task := range w.in {
		stop := task.Limits.enforce()
		w.send(w.do(task))
		stop()
	}
}

// receive forwards the parent's messages. It exits the process once the parent is gone, even if a template is running.
func (w worker) receive() {
	decoder := gob.NewDecoder(os.Stdin)
	for {
		var message toWorker
		if err := decoder.Decode(&message); err != nil {
			os.Exit(1)
		}
		w.in <- message
	}
}

func (w worker) send(message fromWorker) {
	if err := w.out.Encode(message); err != nil {
		os.Exit(1)
	}
}

func (w worker) do(task toWorker) (result fromWorker) {
	defer func() {
		if cause := recover(); cause != nil {
			result.Error = fmt.Sprintf("Helm failed on it: %v", cause)
		}
	}()
	var err error
	if task.Read != nil {
		result.Files, err = task.Read.run()
	} else {
		missingAPIs.Clear()
		result.Objects, err = task.Render.run(w.lookUp, func(value RandomValue) {
			result.RandomValues = append(result.RandomValues, value)
		})
		result.MissingAPIs = sets.List(missingAPIs)
	}
	if err != nil {
		return fromWorker{RandomValues: result.RandomValues, Error: err.Error()}
	}
	return result
}

func (w worker) lookUp(apiVersion, kind, namespace, name string) (map[string]any, error) {
	w.send(fromWorker{Lookup: &lookupQuery{apiVersion, kind, namespace, name}})
	answer := (<-w.in).Answer
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	var found map[string]any
	err := utiljson.Unmarshal(answer.Object, &found)
	return found, err
}
