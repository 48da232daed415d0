//go:build linux

// Package node stands in for a cluster's nodes. It runs each pod's containers as processes, with their own arguments,
// paths and ports, in a network namespace of the pod's own and on a read-only root. It is no container runtime: it
// knows no images, users, capabilities or limits.
//
// A test binary that uses it runs in namespaces of its own, which have no way out.
package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"golang.org/x/sys/unix"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	// isolatedVariable is set once the test binary is in its own namespaces.
	isolatedVariable = "SLIPWAY_TEST_ISOLATED"
	// processVariable holds the isolatedProcess that the test binary is to become.
	processVariable = "SLIPWAY_TEST_PROCESS"
)

// Main takes the place of testenv.Main.
func Main(m *testing.M) {
	var err error
	switch {
	case os.Getenv(processVariable) != "":
		err = becomeProcess(os.Getenv(processVariable))
	case os.Getenv(isolatedVariable) == "":
		err = runIsolated()
	default:
		err = prepareNamespaces()
		if err == nil {
			ctrllog.SetLogger(logr.Discard())
			testenv.Main(m)
		}
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "These tests need iproute2, and root or unprivileged user namespaces:", err)
		os.Exit(1)
	}
}

// runIsolated runs the tests as the first process of a new PID namespace, so that every process ends with them.
func runIsolated() error {
	runtime.LockOSThread() // Pdeathsig follows the thread.
	tests := exec.CommandContext(context.Background(), "/proc/self/exe", os.Args[1:]...)
	tests.Env = append(os.Environ(), isolatedVariable+"=1", "NO_PROXY=*")
	tests.Stdout = os.Stdout
	tests.Stderr = os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		Pdeathsig:  syscall.SIGKILL,
	}
	if os.Geteuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return tests.Run()
}

func prepareNamespaces() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return err
	}
	// `ip netns` keeps its names under /run.
	if err := unix.Mount("tmpfs", "/run", "tmpfs", 0, ""); err != nil {
		return err
	}
	return prepareNetwork()
}

// mount makes a file or folder of this machine appear in a process's root.
type mount struct {
	Source, Target string
	Writable       bool
}

// isolatedProcess is a program with a root of its own, in a network namespace that exists.
type isolatedProcess struct {
	Network string
	// Root is an empty folder.
	Root   string
	Mounts []mount
	Args   []string
	Env    []string
}

// command returns the test binary, set to become the process. Its mounts exist only for that process.
func (p isolatedProcess) command(ctx context.Context) *exec.Cmd {
	encoded, _ := json.Marshal(p)
	command := exec.CommandContext(ctx, "/proc/self/exe")
	command.Env = []string{processVariable + "=" + string(encoded)}
	command.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	return command
}

// becomeProcess returns only if it fails.
func becomeProcess(encoded string) error {
	var p isolatedProcess
	if err := json.Unmarshal([]byte(encoded), &p); err != nil {
		return err
	}
	runtime.LockOSThread()
	if err := enterNetwork(p.Network); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", p.Root, "tmpfs", 0, ""); err != nil {
		return err
	}
	for _, each := range p.Mounts {
		if err := each.bindUnder(p.Root); err != nil {
			return fmt.Errorf("mounting %s: %w", each.Target, err)
		}
	}
	if err := makeReadOnly(p.Root); err != nil {
		return err
	}
	if err := errors.Join(unix.Chroot(p.Root), os.Chdir("/")); err != nil {
		return err
	}
	return unix.Exec(p.Args[0], p.Args, p.Env)
}

func (m mount) bindUnder(root string) error {
	source, err := os.Stat(m.Source)
	if err != nil {
		return err
	}
	target := filepath.Join(root, m.Target)
	if source.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o600))
	}
	if err != nil {
		return err
	}

	if err := unix.Mount(m.Source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil || m.Writable {
		return err
	}
	return makeReadOnly(target)
}

func makeReadOnly(path string) error {
	return unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}
