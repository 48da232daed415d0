// Package discover turns the Helm releases of some clusters into a FleetConfig that takes them over unchanged.
package discover

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

// pageSize is small because a record may have a megabyte.
const pageSize = 20

// Cluster is an imported cluster with its Helm releases.
type Cluster struct {
	Name   string
	Labels map[string]string
	// Releases holds the deployed revision of each release.
	Releases []helmrecord.Record
	// Warnings name the releases that are left out, or whose last revision is not the deployed one.
	Warnings []string
}

// Read returns a cluster's releases, without its name and labels.
func Read(ctx context.Context, config *rest.Config) (Cluster, error) {
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return Cluster{}, err
	}

	var unreadable []string
	histories := map[types.NamespacedName]helmrecord.History{}
	options := metav1.ListOptions{LabelSelector: helmrecord.Selector + ",status!=superseded", Limit: pageSize}
	for {
		page, err := core.Secrets(metav1.NamespaceAll).List(ctx, options)
		if err != nil {
			cause, _ := unreachable.Explain(err)
			return Cluster{}, fmt.Errorf("listing the records of Helm: %s", cause)
		}

		for i := range page.Items {
			record, err := helmrecord.Decode(&page.Items[i])
			if err != nil {
				unreadable = append(unreadable, err.Error())
				continue
			}
			histories[record.Release()] = append(histories[record.Release()], record)
		}

		if page.Continue == "" {
			cluster := deployedIn(histories)
			cluster.Warnings = append(cluster.Warnings, unreadable...)
			return cluster, nil
		}
		options.Continue = page.Continue
	}
}

func deployedIn(histories map[types.NamespacedName]helmrecord.History) Cluster {
	byName := func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) }

	var cluster Cluster
	for _, release := range slices.SortedFunc(maps.Keys(histories), byName) {
		current := histories[release].Current()
		if len(current) == 0 {
			continue
		}

		problem := fmt.Sprintf("the release %s is %s", release, current.Last().Info.Status)
		switch {
		case !current[0].IsDeployed():
			cluster.Warnings = append(cluster.Warnings, problem+", and is left out")
			continue
		case len(current) > 1:
			cluster.Warnings = append(cluster.Warnings,
				fmt.Sprintf("%s, so its revision %d is used, which was deployed last", problem, current[0].Number))
		}
		cluster.Releases = append(cluster.Releases, current[0])
	}
	return cluster
}
