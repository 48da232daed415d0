package chart

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// Release is all that a chart is rendered with.
type Release struct {
	Name, Namespace string
	// Values may hold a Variable in the place of any value.
	Values map[string]any
	// Number counts from 1.
	Number  int
	Upgrade bool
	// Seed determines every random value that the chart generates.
	Seed string
	// KeptValues take the place of some of those values, by their Call.
	KeptValues map[string]string
	// Time is what the template function `now` returns.
	Time time.Time
	// OnRandomValue, if set, is called once for each random value that the chart generates.
	OnRandomValue func(RandomValue)
	// OnMissingAPIs, if set, is called with the sorted APIs that the chart has asked for, and the cluster lacks.
	OnMissingAPIs func([]string)
	Cluster
}

// Cluster is what a chart can find out about its cluster. The zero Cluster is an empty cluster, of the Kubernetes
// version that Slipway is built with.
type Cluster struct {
	Version string
	// APIs is .Capabilities.APIVersions: each served group/version, and each group/version/kind.
	APIs   []string
	Lookup func(apiVersion, kind, namespace, name string) (map[string]any, error)
}

// Render returns a chart's CRDs, objects and hooks. It leaves out its tests.
// Besides the chart's own errors, there are LimitError and ErrInterrupted.
func Render(ctx context.Context, files []document.File, release Release) ([]*unstructured.Unstructured, error) {
	return workers.render(ctx, files, release)
}

func (p *pool) render(ctx context.Context, files []document.File, r Release) ([]*unstructured.Unstructured, error) {
	task, err := newRenderTask(r)
	if err != nil {
		return nil, err
	}
	task.Files = files
	result, err := p.run(ctx, task.job(r.answer))
	if err != nil {
		return nil, err
	}
	return r.decode(result)
}

// decode returns new objects, and calls the release's callbacks.
func (r Release) decode(result fromWorker) ([]*unstructured.Unstructured, error) {
	if r.OnRandomValue != nil {
		for _, value := range result.RandomValues {
			r.OnRandomValue(value)
		}
	}
	if result.Error != "" {
		return nil, errors.New(result.Error)
	}

	if r.OnMissingAPIs != nil {
		r.OnMissingAPIs(result.MissingAPIs)
	}

	objects := make([]*unstructured.Unstructured, len(result.Objects))
	for i, content := range result.Objects {
		objects[i] = &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(content, &objects[i].Object); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// newRenderTask leaves out the chart's files.
func newRenderTask(r Release) (*renderTask, error) {
	values, err := json.Marshal(r.Values)
	if err != nil {
		return nil, err
	}
	return &renderTask{
		Name:       r.Name,
		Namespace:  r.Namespace,
		Values:     values,
		Variables:  findVariables(r.Values, nil),
		Number:     r.Number,
		Upgrade:    r.Upgrade,
		Seed:       r.Seed,
		KeptValues: r.KeptValues,
		Time:       r.Time,
		Version:    r.Version,
		APIs:       r.APIs,
		CanLookUp:  r.Lookup != nil,
	}, nil
}

func (r *renderTask) job(answer func(lookupQuery) lookupAnswer) job {
	// The hash omits the seed and the time, because a release that never rendered gets new ones at each attempt.
	chart := hashFiles(r.Files)
	apis := slices.Sorted(slices.Values(r.APIs))
	inputs := sha256.Sum256(fmt.Appendln(nil, chart, r.Name, r.Namespace, string(r.Values), r.Upgrade, r.Version, apis))
	return job{task: toWorker{Render: r}, chart: chart, inputs: string(inputs[:]), answer: answer}
}

func (c Cluster) answer(query lookupQuery) lookupAnswer {
	found, err := c.Lookup(query.APIVersion, query.Kind, query.Namespace, query.Name)
	if err != nil {
		return lookupAnswer{Error: err.Error()}
	}
	content, err := json.Marshal(found)
	if err != nil {
		return lookupAnswer{Error: err.Error()}
	}
	return lookupAnswer{Object: content}
}

func hashFiles(files []document.File) string {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintln(hash, file.Name, len(file.Content))
		hash.Write(file.Content)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
