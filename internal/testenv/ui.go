package testenv

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// UI is a run of `slipway ui`.
type UI struct {
	cmd       *exec.Cmd
	addresses *bufio.Reader
	t         testing.TB
}

// StartUI starts a command that runs `slipway ui`, and presses Ctrl-C at the end of the test.
func StartUI(t testing.TB, cmd *exec.Cmd) *UI {
	t.Helper()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())

	u := &UI{cmd: cmd, addresses: bufio.NewReader(out), t: t}
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = u.Interrupt()
		}
		if t.Failed() {
			t.Log(stderr.String())
		}
	})
	return u
}

// UI starts `slipway ui` without a browser.
func (u *User) UI(args ...string) *UI {
	u.t.Helper()
	patient := *u
	patient.Patience *= 10
	return StartUI(u.t, patient.Command(append([]string{"ui", "--no-open"}, args...)...))
}

// Interrupt sends Ctrl-C to the command's process group, as a terminal does, and waits until it has exited.
func (u *UI) Interrupt() error {
	_ = syscall.Kill(-u.cmd.Process.Pid, syscall.SIGINT) // It may have exited.
	return u.cmd.Wait()
}

// NextAddress waits for the next address that the command prints.
func (u *UI) NextAddress() string {
	u.t.Helper()
	line, err := u.addresses.ReadString('\n')
	require.NoError(u.t, err)
	return strings.TrimSpace(line)
}

// Visitor requests pages as curl does with a cookie jar.
type Visitor struct {
	client *http.Client
	origin string
}

// Visit uses the next address.
func (u *UI) Visit() Visitor {
	u.t.Helper()
	address, err := url.Parse(u.NextAddress())
	require.NoError(u.t, err)
	jar, err := cookiejar.New(nil)
	require.NoError(u.t, err)
	v := Visitor{client: &http.Client{Jar: jar, Timeout: Timeout}, origin: "http://" + address.Host}
	v.Do(u.t, http.MethodGet, address.RequestURI())
	return v
}

// Do returns the status and the body of a response, after any redirects.
func (v Visitor) Do(t T, method, path string) (int, string) {
	request, err := http.NewRequestWithContext(context.Background(), method, v.origin+path, nil)
	require.NoError(t, err)
	response, err := v.client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

// Page returns the page at a path, which has to exist.
func (v Visitor) Page(t T, path string) string {
	code, body := v.Do(t, http.MethodGet, path)
	require.Equal(t, http.StatusOK, code, "%s: %s", path, body)
	return body
}
