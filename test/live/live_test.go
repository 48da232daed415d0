//go:build live

// Package live takes each cloud through its main flow with the built binary. A cloud is real only if a flag gives its
// manifests, and is simulated otherwise.
package live

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var (
	rosa       = flag.String("rosa", "", "manifests like examples/rosa.yaml, for a real account")
	powerVS    = flag.String("powervs", "", "manifests like examples/powervs.yaml, for a real account")
	hosted     = flag.String("hosted", "", "manifests like examples/hosted-powervs.yaml, for a real account")
	management = flag.String("management", "", "kubeconfig of the management cluster, for -hosted")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestROSA(t *testing.T) { newFlow(t, *rosa, "rosa.yaml").run("MachinePool") }

func TestPowerVS(t *testing.T) { newFlow(t, *powerVS, "powervs.yaml").run("MachineDeployment") }

func TestHosted(t *testing.T) {
	f := newFlow(t, *hosted, "hosted-powervs.yaml")
	if f.real {
		require.NotEmpty(t, *management, "real workers need a management cluster; give its kubeconfig")
		f.hubFlags = []string{"--kubeconfig=" + *management}
	}
	f.run("NodePool")
}

// flow is the run of one cloud.
type flow struct {
	t        *testing.T
	real     bool
	file     string
	home     string
	hubFlags []string
	env      []string
}

func newFlow(t *testing.T, realFile, example string) *flow {
	t.Helper()
	// The home is not one of the test's folders, since it has to stay if the cloud's resources do.
	home, err := os.MkdirTemp("", "slipway-live-")
	require.NoError(t, err)
	f := &flow{t: t, real: realFile != "", file: realFile, home: home, hubFlags: []string{"--home=" + home}}
	f.env = []string{"EXP_ROSA=true", "HOME=" + home}

	if f.real {
		require.Empty(t, os.Getenv("CI"), "CI never runs against a real service")
		f.env = append(os.Environ(), "EXP_ROSA=true")
		t.Log("This is a real account, and it is billed.")
		return f
	}
	t.Log("This cloud is simulated.")
	f.file = filepath.Join(testenv.Root(), "examples", example)
	f.slipway("up", "--simulate")
	return f
}

// try shows the command's progress as it comes, since a real one takes up to an hour.
func (f *flow) try(stdin []byte, args ...string) (string, error) {
	f.t.Log("slipway", strings.Join(args, " "))
	var out bytes.Buffer
	command := exec.CommandContext(context.Background(), testenv.Binary(f.t), slices.Concat(args, f.hubFlags)...)
	command.Env = f.env
	command.Dir = filepath.Dir(f.file)
	command.Stdin = bytes.NewReader(stdin)
	command.Stdout = io.MultiWriter(&out, f.t.Output())
	command.Stderr = f.t.Output()
	err := command.Run()
	return out.String(), err
}

func (f *flow) slipway(args ...string) string {
	f.t.Helper()
	out, err := f.try(nil, args...)
	require.NoError(f.t, err)
	return out
}

// run creates what the file has, scales its first pool of a kind up and down, and deletes everything.
func (f *flow) run(poolKind string) {
	const timeout = "--timeout=3h"
	f.t.Cleanup(f.removeHome)
	before := f.slipway("doctor", "-f", f.file)
	// The flow deletes what it finds, so it must find nothing.
	require.NotContains(f.t, before, "it exists, so nothing is created", "give the cluster a new name")
	f.requireNothingOnHub()

	deleted := false
	f.t.Cleanup(func() {
		if !deleted {
			f.slipway("delete", "-f", f.file, "--yes", timeout)
		}
	})
	f.slipway("up", "-f", f.file, timeout)
	f.slipway("diff", "-f", f.file)

	larger, replicas := f.withOneMoreReplica(poolKind)
	out, err := f.try(larger, "up", "-f", "-", timeout)
	require.NoError(f.t, err)
	require.Contains(f.t, out, fmt.Sprint("pool of ", replicas+1))
	require.Contains(f.t, f.slipway("up", "-f", f.file, "--refresh", timeout), fmt.Sprint("pool of ", replicas))

	f.slipway("delete", "-f", f.file, "--yes", timeout)
	deleted = true
	// doctor counts what is left without the hub's records: a cluster of that name, VPCs and transit gateways.
	require.Equal(f.t, before, f.slipway("doctor", "-f", f.file))
	if !f.real {
		require.Empty(f.t, f.slipway("sim", "inventory"))
	}
}

func (f *flow) requireNothingOnHub() {
	out, _ := f.try(nil, "diff", "-f", f.file, "-o", "json")
	type change struct{ Action, Kind, Name string }
	var report struct{ Hub []change }
	require.NoError(f.t, yaml.Unmarshal([]byte(out), &report))
	for _, each := range f.documents() {
		require.Contains(f.t, report.Hub, change{"create", each.GetKind(), each.GetName()},
			"the hub has this object already; give it a new name")
	}
}

func (f *flow) documents() []document.Document {
	content, err := os.ReadFile(f.file)
	require.NoError(f.t, err)
	var reader document.Reader
	reader.Read(document.File{Name: f.file, Content: content})
	require.Empty(f.t, reader.Problems)
	return reader.Documents
}

// withOneMoreReplica returns the manifests with a larger pool, and the size that it has in the file.
func (f *flow) withOneMoreReplica(poolKind string) ([]byte, int64) {
	documents := f.documents()
	i := slices.IndexFunc(documents, func(each document.Document) bool { return each.GetKind() == poolKind })
	require.NotEqual(f.t, -1, i, "the file needs a %s", poolKind)
	replicas, found, err := unstructured.NestedInt64(documents[i].Object, "spec", "replicas")
	require.NoError(f.t, err)
	require.True(f.t, found, "the %s needs replicas", poolKind)
	require.NoError(f.t, unstructured.SetNestedField(documents[i].Object, replicas+1, "spec", "replicas"))

	var manifests []byte
	for _, each := range documents {
		content, err := yaml.Marshal(each.Object)
		require.NoError(f.t, err)
		manifests = fmt.Appendf(manifests, "---\n%s", content)
	}
	return manifests, replicas
}

// removeHome keeps the home of a real run that has failed, since only that can delete what is left.
func (f *flow) removeHome() {
	if f.real && f.t.Failed() {
		f.t.Logf("See what is left with: slipway status %s", f.hubFlags[0])
		return
	}
	f.hubFlags = []string{"--home=" + f.home}
	_, _ = f.try(nil, "stop") // There may be no hub.
	require.NoError(f.t, os.RemoveAll(f.home))
}
