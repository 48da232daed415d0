// Package testenv gives tests real API servers, which it runs from the slipway binary, and Slipway's
// controllers, which run in the test's own process where the race detector sees them.
package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/controlplane/process"
)

// Timeout bounds every wait. It is far above what anything takes, so that a busy machine fails no test.
const Timeout = 2 * time.Minute

var shared struct {
	dir string
	// violations holds each way in which a simulated exchange has differed from the vendor's model.
	violations sync.Map

	mu       sync.Mutex
	cleanups []func()
}

// Main runs a package's tests, and then stops the servers that they have shared.
func Main(m *testing.M) {
	var err error
	shared.dir, err = os.MkdirTemp("", "slipway-test-")
	if err != nil {
		panic(err)
	}

	status := m.Run()
	for _, cleanup := range slices.Backward(shared.cleanups) {
		cleanup()
	}
	for violation := range shared.violations.Range {
		fmt.Println("FAIL:", violation)
		status = 1
	}
	if status == 0 {
		_ = os.RemoveAll(shared.dir)
	} else {
		fmt.Println("The logs of the servers and the controllers are in", shared.dir)
	}
	os.Exit(status)
}

func atExit(cleanup func()) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.cleanups = append(shared.cleanups, cleanup)
}

// LogDir returns a new folder, which is kept if a test of the package fails.
func LogDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp(shared.dir, filepath.Base(t.Name())+"-")
	require.NoError(t, err)
	return dir
}

// Root is the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var binary = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("SLIPWAY_BINARY"); built != "" {
		return built, nil
	}
	path := filepath.Join(shared.dir, "slipway")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", shared.dir, "./cmd/...")
	build.Dir = Root()
	build.Stderr = os.Stderr
	return path, build.Run()
})

// Binary returns the path of the slipway that `make` has built, or else builds one. slipway-manager
// is in the same folder.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	require.NoError(t, err)
	return path
}

// Launcher starts servers. It passes the tests' own GOGC on to the servers. Their data need not survive a power cut.
func Launcher(t testing.TB) process.Launcher {
	t.Helper()
	env := []string{"GOGC=" + os.Getenv("GOGC"), "ETCD_UNSAFE_NO_FSYNC=true"}
	return process.Launcher{Binary: Binary(t), Env: env}
}

// Compat returns the path of one of other projects' manifests, and skips the test if those are not available.
func Compat(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("SLIPWAY_COMPAT_DIR")
	if dir == "" {
		t.Skip("SLIPWAY_COMPAT_DIR is not set")
	}
	return filepath.Join(dir, name)
}

// T is the target of assertions: a test, or one attempt of Eventually.
type T = require.TestingT

// Eventually waits until none of the assertions in condition fails.
func Eventually(t T, condition func(t T)) {
	if helper, ok := t.(interface{ Helper() }); ok {
		helper.Helper()
	}
	began := time.Now()
	require.EventuallyWithT(t, func(attempt *assert.CollectT) {
		// A long wait polls less often, so that polling does not take the CPU from the work that it waits for.
		<-time.After(min(time.Since(began)/8, 500*time.Millisecond))
		condition(attempt)
	}, Timeout, 20*time.Millisecond)
}
