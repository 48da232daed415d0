package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
)

// Runtime runs control planes as child processes, and keeps the data of each in a folder of its own.
type Runtime struct {
	// Simulated sets ControlPlane.Simulated for every control plane.
	Simulated bool
	controlplane.Signal

	root     string
	version  string
	launcher process.Launcher
	ports    *Ports

	// dirsMu is held while a folder is renamed, or while the runtime itself reads or writes a record.
	dirsMu sync.Mutex

	mu            sync.Mutex
	controlPlanes map[string]*ControlPlane
}

var _ controlplane.Runtime = (*Runtime)(nil)

// NewRuntime returns a runtime for the control planes below root. version is the Kubernetes version
// of the launcher's binary.
func NewRuntime(root, version string, launcher process.Launcher, ports *Ports) *Runtime {
	return &Runtime{
		root:          root,
		version:       version,
		launcher:      launcher,
		ports:         ports,
		controlPlanes: map[string]*ControlPlane{},
	}
}

// Resume starts the control planes that have data and are not suspended, without waiting for a controller to ask.
func (r *Runtime) Resume(ctx context.Context) error {
	r.dirsMu.Lock()
	defer r.dirsMu.Unlock()

	// All stored ports are reserved before any control plane starts and allocates one.
	ids, err := r.List(ctx)
	errs := []error{err}
	var specs []controlplane.Spec
	for _, id := range ids {
		record, err := ReadRecord(filepath.Join(r.root, id))
		errs = append(errs, err)
		r.ports.Reserve(record.Port)
		if record.Spec.ID == id && !record.Suspended {
			specs = append(specs, record.Spec)
		}
	}

	for _, spec := range specs {
		_, err := r.Ensure(ctx, spec)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Ensure implements controlplane.Runtime.
func (r *Runtime) Ensure(_ context.Context, spec controlplane.Spec) (controlplane.State, error) {
	if spec.Version != r.version {
		problem := fmt.Sprintf("this slipway runs Kubernetes %s and no other; remove spec.version, "+
			"or set it to that instead of %s",
			r.version, spec.Version)
		return controlplane.State{Problem: problem, Failed: true}, nil
	}
	if !reflect.ValueOf(spec.Workloads).IsZero() {
		problem := "the embedded hub runs processes, which have no replicas, service, storage or snapshots; " +
			"leave those out"
		return controlplane.State{Problem: problem, Failed: true}, nil
	}

	p, err := r.controlPlane(spec.ID)
	if err != nil {
		return controlplane.State{}, err
	}
	return p.Ensure(spec)
}

// Admin implements controlplane.Runtime.
func (r *Runtime) Admin(_ context.Context, id string) ([]byte, error) {
	dir := filepath.Join(r.root, filepath.Base(id))
	content, err := os.ReadFile(FilePath(dir, controlplane.AdminKubeconfigFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// AdminAt returns the admin config of the control plane whose API server has that URL, or nil.
func (r *Runtime) AdminAt(server string) *rest.Config {
	for _, p := range r.ControlPlanes() {
		if config, err := AdminConfig(p.Dir); err == nil && config.Host == server {
			return config
		}
	}
	return nil
}

// Erase implements controlplane.Runtime.
func (r *Runtime) Erase(_ context.Context, id string) error {
	dir, err := r.stop(id)
	if err != nil {
		return err
	}
	// The record is deleted first, so that a half-erased control plane is never resumed.
	if err := os.RemoveAll(recordPath(dir)); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// stop ends a control plane's servers, forgets the control plane, and returns its folder.
func (r *Runtime) stop(id string) (string, error) {
	p, err := r.controlPlane(id)
	if err != nil {
		return "", err
	}
	p.Stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.controlPlanes, id)
	return p.Dir, nil
}

// List returns the id of each control plane that has data.
func (r *Runtime) List(context.Context) ([]string, error) {
	all, err := StoredIn(r.root)
	var ids []string
	for _, stored := range all {
		ids = append(ids, stored.ID)
	}
	return ids, err
}

// ControlPlanes returns the control planes that are meant to be running.
func (r *Runtime) ControlPlanes() []*ControlPlane {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.controlPlanes))
}

// Stop ends every control plane's servers and keeps their data.
func (r *Runtime) Stop() {
	var stopping sync.WaitGroup
	for _, p := range r.ControlPlanes() {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
}

func (r *Runtime) dir(id string) (string, error) {
	if len(validation.IsDNS1123Label(id)) > 0 {
		return "", fmt.Errorf("%q is not the id of a control plane", id)
	}
	return filepath.Join(r.root, id), nil
}

func (r *Runtime) controlPlane(id string) (*ControlPlane, error) {
	dir, err := r.dir(id)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.controlPlanes[id] == nil {
		r.controlPlanes[id] = &ControlPlane{
			Dir:       dir,
			Launcher:  r.launcher,
			Ports:     r.ports,
			Simulated: r.Simulated,
			OnChange:  r.Notify,
		}
	}
	return r.controlPlanes[id], nil
}
