package testenv

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// User runs the built binary with a home of its own, and with nothing of this process's environment.
type User struct {
	Home string
	// Dir is the working folder.
	Dir string
	Env []string
	// Patience is how long a command may run before it is killed.
	Patience time.Duration
	t        testing.TB
}

// Result is a command's exit status and output.
type Result struct {
	Status      int
	Out, Stderr string
}

// NewUser returns a user whose hub is stopped at the end of the test.
func NewUser(t testing.TB) *User {
	t.Helper()
	dir := t.TempDir()
	u := &User{Home: filepath.Join(dir, "a home"), Dir: dir, Patience: 2 * Timeout, t: t}
	u.Env = []string{"SLIPWAY_HOME=" + u.Home, "HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(u.Try("", "logs", "--tail=15").Out)
		}
		u.Run("stop")
	})
	return u
}

// In returns the same user for a subtest.
func (u User) In(t testing.TB) *User {
	t.Helper()
	u.t = t
	return &u
}

// Command prepares a run of slipway, which is killed if it hangs.
func (u *User) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(u.Patience, cancel)
	cmd := exec.CommandContext(ctx, Binary(u.t), args...)
	cmd.Dir = u.Dir
	cmd.Env = u.Env
	return cmd
}

// Try runs slipway, and accepts any exit status.
func (u *User) Try(stdin string, args ...string) Result {
	u.t.Helper()
	var out, stderr bytes.Buffer
	cmd := u.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &out
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		require.ErrorAs(u.t, err, new(*exec.ExitError))
	}
	return Result{Status: cmd.ProcessState.ExitCode(), Out: out.String(), Stderr: stderr.String()}
}

// Expect runs slipway, and requires its exit status.
func (u *User) Expect(status int, args ...string) Result {
	u.t.Helper()
	result := u.Try("", args...)
	require.Equal(u.t, status, result.Status, "slipway %s\n%s%s", strings.Join(args, " "), result.Stderr, result.Out)
	return result
}

// Run runs slipway, which must succeed, and returns its output.
func (u *User) Run(args ...string) string {
	u.t.Helper()
	return u.Expect(0, args...).Out
}

// Connect returns a client of the named cluster, or of the hub, using the output of `slipway kubeconfig`.
func (u *User) Connect(name ...string) *API {
	u.t.Helper()
	return Connect(u.t, []byte(u.Run(append([]string{"kubeconfig"}, name...)...)))
}

// Write makes a file in the working folder, and returns its path.
func (u *User) Write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.Dir, name)
	require.NoError(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Processes returns the arguments of each process that runs from the home's own binary, by process id.
func (u *User) Processes(t T) map[int]string {
	listing, err := exec.CommandContext(context.Background(), "ps", "-A", "-ww", "-o", "pid=,args=").Output()
	require.NoError(t, err)

	command := " " + filepath.Join(u.Home, "bin", "slipway") + " serve "
	found := map[int]string{}
	for line := range strings.Lines(string(listing)) {
		if id, args, ours := strings.Cut(line, command); ours {
			pid, err := strconv.Atoi(strings.TrimSpace(id))
			require.NoError(t, err)
			found[pid] = args
		}
	}
	return found
}
