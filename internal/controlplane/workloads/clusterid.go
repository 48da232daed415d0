package workloads

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

var clusterIDLine = regexp.MustCompile(`(?mi)^[ \t]*clusterID[ \t]*=.*$`)

// withClusterID adds a clusterID to the cloud controller's settings, unless they have one.
//
// The cloud controller names its load balancers kube-<clusterID>-..., and deletes every one in the region that starts
// like that and has no Service in its cluster. So no id may be the start of another: all have one length, and no dash.
// A cluster keeps the id in its current configuration, since its load balancers would be left behind otherwise.
func withClusterID(provider, currentConfig string, owner objectmeta.Owner) string {
	if clusterIDLine.MatchString(provider) {
		return provider
	}
	line := cmp.Or(clusterIDLine.FindString(currentConfig),
		fmt.Sprintf("clusterID = %q", controlplane.CloudClusterID(owner)))
	return provider + "\n" + line
}

// checkClusterID fails a cluster whose cloud controller deletes the load balancers of another cluster of this hub.
// That takes an id from the first release, which is the cluster's name.
func (s *controlPlaneSync) checkClusterID(ctx context.Context) (unfinished, error) {
	own := s.build.files[cloudConfigFile]
	if len(own) == 0 {
		return unfinished{}, nil
	}
	var secrets corev1.SecretList
	if err := s.hub.List(ctx, &secrets, client.HasLabels{Label}, client.UnsafeDisableDeepCopy); err != nil {
		return unfinished{}, err
	}

	var affected []string
	for i := range secrets.Items {
		other := &secrets.Items[i]
		if other.Namespace != s.namespace.Name && deletesLoadBalancersOf(own, other.Data[cloudConfigFile]) {
			affected = append(affected, objectmeta.OwnerOf(other).Key().String())
		}
	}
	if len(affected) == 0 {
		return unfinished{}, nil
	}
	return failedf("its cloud controller deletes the load balancers of %s, whose clusterID starts like its own; "+
		"delete its Services of the type LoadBalancer, and then the line clusterID of %s in the Secret %s/%s",
		slices.Min(affected), cloudConfigFile, s.namespace.Name, filesSecret), nil
}

// deletesLoadBalancersOf compares the configurations of two cloud controllers.
func deletesLoadBalancersOf(config, otherConfig []byte) bool {
	if len(otherConfig) == 0 {
		return false
	}
	own, ownErr := ini.Load(config)
	other, otherErr := ini.Load(otherConfig)
	if ownErr != nil || otherErr != nil {
		return false
	}
	a := own.Section("provider").KeysHash()
	b := other.Section("provider").KeysHash()
	samePlace := a["accountID"] == b["accountID"] && a["region"] == b["region"]
	return samePlace && strings.HasPrefix(b["clusterID"]+"-", a["clusterID"]+"-")
}
