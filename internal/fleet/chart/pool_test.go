package chart

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

const (
	endless = `{{ range until 100000 }}{{ range until 100000 }}{{ range until 1000 }}{{ end }}{{ end }}{{ end }}`
	lookUp  = `{{ $_ := lookup "v1" "Secret" "a" "b" }}`
	object  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
)

func filesWith(template string) []document.File {
	return []document.File{
		{Name: "Chart.yaml", Content: []byte("{apiVersion: v2, name: app, version: 1.0.0}")},
		{Name: "values.yaml", Content: []byte(`a: "{{ tpl .Values.a . }}"`)},
		{Name: "templates/a.yaml", Content: []byte(template)},
	}
}

// notifying returns a release whose lookups find nothing, and call notify.
func notifying(notify func()) Release {
	return Release{Cluster: Cluster{Lookup: func(_, _, _, _ string) (map[string]any, error) {
		notify()
		return map[string]any{}, nil
	}}}
}

func TestARenderingThatExceedsALimitDoesNotAffectTheNext(t *testing.T) {
	small := limits{Memory: 96 << 20, CPU: time.Minute, Elapsed: time.Hour}
	brief := limits{Memory: 512 << 20, CPU: time.Second, Elapsed: time.Hour}
	for name, tc := range map[string]struct {
		limits         limits
		template, says string
	}{
		"a value that renders itself": {small, `{{ tpl .Values.a . }}`, "96 MiB of memory"},
		"one huge string":             {small, `{{ repeat 4000000000 "x" }}`, "96 MiB of memory"},
		"a mapping inside itself":     {small, `{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a }}`, "96 MiB of memory"},
		"aliases in the output": {small, `{a: &a {{ repeat 4000000 "x" }}, b: [{{ repeat 90 "*a," }}]}`,
			"96 MiB of memory"},
		"an endless range": {brief, endless, "1s of processor time"},
		"endless lookups": {
			limits{Memory: 512 << 20, CPU: time.Minute, Elapsed: time.Second},
			`{{ range until 100000 }}{{ range until 100000 }}` + lookUp + `{{ end }}{{ end }}`, "limit of 1s;",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPool(tc.limits)
			_, err := p.render(t.Context(), filesWith(tc.template), notifying(func() {}))
			require.ErrorAs(t, err, new(*LimitError))
			require.ErrorContains(t, err, tc.says)
			p.limits = defaultLimits
			objects, err := p.render(t.Context(), filesWith(object), Release{})
			require.NoError(t, err)
			require.Len(t, objects, 1)
		})
	}
}

func TestAChartOverALimitIsNotRunAgainUntilItsValuesChange(t *testing.T) {
	p := newPool(limits{Memory: 96 << 20, CPU: time.Minute, Elapsed: time.Hour})
	files := filesWith(`# {{ tpl .Values.a . }}`)
	_, first := p.render(t.Context(), files, Release{Seed: "one"})
	require.ErrorAs(t, first, new(*LimitError))
	_, second := p.render(t.Context(), files, Release{Seed: "two"})
	require.Same(t, first, second)
	_, err := p.render(t.Context(), files, Release{Values: map[string]any{"a": "fixed"}})
	require.NoError(t, err)
}

func TestReadingAChartHasTheSameLimits(t *testing.T) {
	dir := t.TempDir()
	values := "a: &a " + strings.Repeat("x", 4<<20) + "\nb: [" + strings.Repeat("*a,", 90) + "]"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), filesWith("")[0].Content, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "values.yaml"), []byte(values), 0o600))
	p := newPool(limits{Memory: 96 << 20, CPU: time.Minute, Elapsed: time.Hour})
	_, err := p.read(t.Context(), dir, readTask{Path: dir})
	require.ErrorAs(t, err, new(*LimitError))
}

func TestAnEndlessChartDelaysNoOtherAndEndsWithItsContext(t *testing.T) {
	p := newPool(limits{Memory: 512 << 20, CPU: time.Hour, Elapsed: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const clusters = 2 * maxWorkers
	started := make(chan struct{}, clusters)
	var all sync.WaitGroup
	for range clusters {
		all.Go(func() {
			_, err := p.render(ctx, filesWith(lookUp+endless), notifying(func() { started <- struct{}{} }))
			assert.ErrorIs(t, err, ErrInterrupted) //nolint:testifylint // require must not end another goroutine.
			assert.ErrorIs(t, err, context.Canceled)
		})
	}
	for range maxWorkersByChart {
		<-started
	}
	_, err := p.render(t.Context(), filesWith(object), Release{})
	require.NoError(t, err)
	require.Empty(t, started)
	cancel()
	all.Wait()
	require.Empty(t, p.running)
}

func TestASlowClusterDelaysNoOther(t *testing.T) {
	p := newPool(defaultLimits)
	files := filesWith(lookUp + object)
	waiting, answer := make(chan struct{}), make(chan struct{})
	var all sync.WaitGroup
	for range maxWorkersByChart {
		all.Go(func() {
			_, err := p.render(t.Context(), files, notifying(func() {
				waiting <- struct{}{}
				<-answer
			}))
			assert.NoError(t, err)
		})
		<-waiting
	}
	_, err := p.render(t.Context(), files, notifying(func() {}))
	require.NoError(t, err)
	close(answer)
	all.Wait()
	require.Empty(t, p.running)
}

func TestAWorkerThatIsKilledIsNotTheChartsFault(t *testing.T) {
	p := newPool(defaultLimits)
	_, err := p.render(t.Context(), filesWith(object), Release{})
	require.NoError(t, err)
	require.NoError(t, p.idle[0].cmd.Process.Kill())
	_, err = p.render(t.Context(), filesWith(object), Release{})
	require.ErrorIs(t, err, ErrInterrupted)
	_, err = p.render(t.Context(), filesWith(object), Release{})
	require.NoError(t, err)
}

func TestLookupsRandomValuesAndTheTimeWorkInAWorker(t *testing.T) {
	randomValues := 0
	release := Release{Time: time.Unix(1700000000, 0), OnRandomValue: func(RandomValue) { randomValues++ }}
	release.Lookup = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		if name == "denied" {
			return nil, errors.New("it is forbidden")
		}
		return map[string]any{"asked": apiVersion + kind + namespace + name, "count": int64(12345678)}, nil
	}
	const template = `{{ $found := lookup "v1" "Secret" "a" "b" }}# {{ uuidv4 }} {{ randAlpha 3 }}
apiVersion: v1
kind: A
metadata: {name: a}
spec: [{{ $found.asked }}, "{{ $found.count }}", {{ now | unixEpoch }}]`
	objects, err := Render(t.Context(), filesWith(template), release)
	require.NoError(t, err)
	require.Equal(t, []any{"v1Secretab", "12345678", int64(1700000000)}, objects[0].Object["spec"])
	require.Equal(t, 2, randomValues)
	_, err = Render(t.Context(), filesWith(`{{ lookup "v1" "Secret" "a" "denied" }}`), release)
	require.ErrorContains(t, err, "it is forbidden")
}
