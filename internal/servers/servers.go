// Package servers lets the one binary run as each process of an embedded hub. It links the Kubernetes
// servers, so only the main package imports it.
package servers

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // CronJobs name time zones, which the host may not have.

	"go.etcd.io/etcd/server/v3/etcdmain"
	"k8s.io/component-base/cli"
	controllermanager "k8s.io/kubernetes/cmd/kube-controller-manager/app"
	scheduler "k8s.io/kubernetes/cmd/kube-scheduler/app"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/gc"
)

const startupPeriod = 30 * time.Second

// Run runs the named server with its own arguments, and returns its exit status.
func Run(server string, args []string) int {
	process.ExitWithParent()
	os.Args = append([]string{server}, args...)
	if err := setKubernetesVersion(); err != nil {
		return fail(err)
	}

	tuneGC(server)

	switch server {
	case controlplane.Etcd:
		etcdmain.Main(os.Args)
		return 0
	case controlplane.APIServer:
		return cli.Run(apiServerCommand(args))
	case controlplane.ControllerManager:
		return cli.Run(controllermanager.NewControllerManagerCommand())
	case controlplane.Scheduler:
		return cli.Run(scheduler.NewSchedulerCommand())
	case local.Kwok:
		if err := runKwok(strings.Join(args, "")); err != nil {
			return fail(err)
		}
		return 0
	case hub.SupervisorServer:
		return runInHome(args, runSupervisor)
	case hub.ManagerServer:
		return runInHome(args, runManager)
	}
	return fail(fmt.Errorf("there is no server %q", server))
}

func tuneGC(server string) {
	if server == hub.ManagerServer {
		gc.Limit() // It reads the whole fleet as it starts.
		return
	}

	// A server allocates heavily while it starts, and little afterwards, so garbage is collected less often at first.
	defaultPercent := debug.SetGCPercent(400)
	time.AfterFunc(startupPeriod, func() {
		debug.SetGCPercent(defaultPercent)
		debug.FreeOSMemory()
	})
}

func runInHome(args []string, run func(context.Context, home.Home) error) int {
	if len(args) != 1 {
		return fail(fmt.Errorf("expected a home, got %q", args))
	}
	h, err := home.Open(args[0])
	if err != nil {
		return fail(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	if err := run(ctx, h); err != nil {
		return fail(err)
	}
	return 0
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, err)
	return 1
}
