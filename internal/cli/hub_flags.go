package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/features"
)

// hubFlags are the global flags that choose the hub: the embedded hub in a home, or a management cluster.
type hubFlags struct {
	homeDir    string
	kubeconfig string
	context    string
	// clusterSession caches the connection to a management cluster.
	clusterSession *session
}

func (f *hubFlags) add(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.homeDir, "home", "",
		"folder with the data of the embedded hub (default $SLIPWAY_HOME, else $XDG_STATE_HOME/slipway)")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "",
		"use the management cluster in this kubeconfig file instead of the embedded hub")
	flags.StringVar(&f.context, "context", "",
		"use the management cluster of this kubeconfig context instead of the embedded hub")
	_ = root.MarkPersistentFlagDirname("home")
	root.MarkFlagsMutuallyExclusive("home", "kubeconfig")
	root.MarkFlagsMutuallyExclusive("home", "context")
}

// isManagementCluster reports whether the hub is a management cluster. Only the flags can choose one, never
// $KUBECONFIG or another environment variable.
func (f *hubFlags) isManagementCluster() bool { return f.kubeconfig != "" || f.context != "" }

// embeddedOnly returns a usage error if a flag or a command that needs the embedded hub is used with a management
// cluster.
func (f *hubFlags) embeddedOnly(what string, used bool) error {
	if used && f.isManagementCluster() {
		return usagef("%s is for the embedded hub, and does not go with --kubeconfig or --context", what)
	}
	return nil
}

func (f *hubFlags) openHome() (home.Home, error) {
	dir, err := home.Locate(f.homeDir)
	if err != nil {
		return home.Home{}, err
	}
	h, err := home.Open(dir)
	if errors.Is(err, home.ErrNoHub) {
		err = fmt.Errorf("%w; `slipway up` starts one", err)
	}
	return h, err
}

// hasHome reports whether the flags choose an embedded hub whose home exists.
func (f *hubFlags) hasHome() bool {
	if f.isManagementCluster() {
		return false
	}
	_, err := f.openHome()
	return err == nil
}

func (f *hubFlags) createHome(settings home.Settings) (home.Home, error) {
	dir, err := home.Locate(f.homeDir)
	if err != nil {
		return home.Home{}, err
	}
	return home.Create(dir, settings)
}

// gates returns the feature gates of the home, if there is one, overridden by the user's choice.
func (f *hubFlags) gates(choice *features.Choice) (features.Gates, error) {
	h, _ := f.openHome()
	gates, err := choice.ApplyTo(h.Gates)
	if err != nil {
		return gates, usageError{err}
	}
	return gates, nil
}

// commandLine returns the start of a shell command that runs slipway against the same hub.
func (f *hubFlags) commandLine() string {
	words := []string{"slipway"}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	add("--home", f.homeDir)
	add("--kubeconfig", f.kubeconfig)
	add("--context", f.context)
	return shellquote.Join(words...)
}

// connect connects to the chosen hub, without starting it.
func (f *hubFlags) connect(ctx context.Context) (*session, error) {
	if f.isManagementCluster() {
		return f.connectToCluster(ctx)
	}
	h, err := f.openHome()
	if err != nil {
		return nil, err
	}
	return connectEmbedded(h)
}

// start connects to the chosen hub once that is running. For an embedded hub, it calls getHome and starts the hub
// there if needed. For a management cluster, it waits until a slipway-manager leads.
func (f *hubFlags) start(
	ctx context.Context, getHome func() (home.Home, error), environment hub.Environment, display *progress.Display,
) (*session, error) {
	if !f.isManagementCluster() {
		h, err := getHome()
		if err != nil {
			return nil, err
		}
		return startEmbedded(ctx, h, environment, display)
	}

	s, err := f.connectToCluster(ctx)
	if err != nil {
		return nil, err
	}
	err = s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		_, err := leadingManager(ctx, s.client)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	printOrphans(ctx, s, display)
	return s, nil
}
