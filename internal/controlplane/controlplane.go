// Package controlplane describes a Kubernetes control plane, independent of what runs it: its CAs, the credential files
// derived from them, and the arguments of its components.
package controlplane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"time"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Runtime runs control planes. Its methods return without waiting for a server to start.
type Runtime interface {
	// Ensure starts the control plane if needed, restarts it if its certificates changed, and returns its state.
	Ensure(ctx context.Context, spec Spec) (State, error)
	// Admin returns the admin kubeconfig, which is available even if the control plane's Secrets on the hub are gone.
	// It is empty if the control plane does not exist.
	Admin(ctx context.Context, id string) ([]byte, error)
	// Erase stops the control plane and deletes its data.
	Erase(ctx context.Context, id string) error
	// Stored returns each control plane that has data.
	Stored(ctx context.Context) ([]Stored, error)
	// Suspend is called for a control plane whose HostedControlPlane is gone. It keeps the data, and may stop the
	// servers until the next Ensure.
	Suspend(ctx context.Context, id string) error
	// Previous returns the data of earlier control planes of the same cluster, unless this one has data of its own.
	Previous(ctx context.Context, of Identity) ([]Previous, error)
	// Transfer moves the data that Previous found under another id to a new control plane.
	Transfer(ctx context.Context, from string, to Spec) error
	// Changed blocks until the State of any control plane is newer than revision, and returns the new revision.
	Changed(ctx context.Context, revision uint64) (uint64, error)
}

// Spec is the desired state of a control plane.
type Spec struct {
	// ID is never reused. Only Transfer moves data from one ID to another.
	ID        string `json:"id"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Version   string `json:"version"`
	CAs       CAs    `json:"authorities"`
	// Workers enables the components and settings that worker nodes need, such as the scheduler.
	Workers bool `json:"workers,omitempty"`
	// Workloads and Cloud are for the runtime in a management cluster.
	Workloads hostedv1.Workloads `json:"workloads,omitzero"`
	Cloud     *Cloud             `json:"-"`
}

// Cloud configures IBM's cloud controller manager.
type Cloud struct {
	Provider string
	// Key is the IBM Cloud API key. It is empty while its Secret cannot be read.
	Key string
}

// State is the observed state of a control plane.
type State struct {
	Host string `json:"host"`
	Port int32  `json:"port"`
	// Problem says why the control plane does not serve, and is empty when it does.
	Problem string `json:"problem,omitempty"`
	// Pending names the part of the spec that a serving control plane has yet to reach, such as an upgrade.
	Pending string `json:"pending,omitempty"`
	// Version is the version that all components run. It is set only if it may differ from the spec's.
	Version string `json:"version,omitempty"`
	// Instance, if known, changes when the control plane has lost its data.
	Instance string `json:"instance,omitempty"`
	// LastSnapshot, if known, names the latest snapshot of etcd.
	LastSnapshot string `json:"lastSnapshot,omitempty"`
	// Failed is true if waiting will not resolve Problem or Pending.
	Failed bool `json:"failed,omitempty"`
}

// Server is the URL of the control plane's API server.
func (s State) Server() string { return "https://" + net.JoinHostPort(s.Host, fmt.Sprint(s.Port)) }

// CAs are the certificate authorities and the token signing key of a control plane. They are never shared.
type CAs struct {
	Cluster        pki.Pair `json:"cluster"`
	Etcd           pki.Pair `json:"etcd"`
	FrontProxy     pki.Pair `json:"frontProxy"`
	ServiceAccount pki.Pair `json:"serviceAccount"`
}

// Renew creates the CAs that are missing and extends those that are due for renewal.
func (a *CAs) Renew(now time.Time) error {
	byName := map[string]*pki.Pair{"kubernetes": &a.Cluster, "etcd": &a.Etcd, "front-proxy": &a.FrontProxy}

	var errs []error
	for name, pair := range byName {
		var err error
		if len(pair.Cert) == 0 && len(pair.Key) == 0 {
			*pair, err = pki.NewCA(name, now)
		} else {
			*pair, err = pki.RenewCA(*pair, now)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("renewing the %s CA: %w", name, err))
		}
	}

	if len(a.ServiceAccount.Key) == 0 {
		var err error
		a.ServiceAccount, err = pki.NewSigningKey()
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// CloudClusterID returns the ID that a new cluster's cloud controller puts into the names of its load balancers.
func CloudClusterID(owner objectmeta.Owner) string {
	return fmt.Sprintf("sw%.10x", sha256.Sum256([]byte(owner.HubID+"/"+owner.Namespace+"/"+owner.Name)))
}
