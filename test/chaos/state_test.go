package chaos

import (
	"context"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/kube/crds"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	simrosa "github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// state counts what there is of a run: on the hub, on the spokes, in the clouds, and as control planes.
type state map[string]int

// spokes is the cluster behind every spoke, once a scenario has one.
var spokes *testenv.Cluster

func stateOf(t testenv.T, hub *testenv.Hub, id string) state {
	found := state{}
	found.addObjects(t, testenv.ToHub, hub.API, id, hubKinds(t))
	if spokes != nil {
		found.addObjects(t, testenv.ToSpoke, spokes.API, id, coreKinds("Namespace", "Secret", "ConfigMap", "Service"))
		found.addValues(t, id)
	}
	found.addClouds(t, hub, id)
	running, err := hub.Runtime.List(context.Background())
	require.NoError(t, err)
	for _, controlPlane := range running {
		if stored, _ := local.ReadRecord(hub.ControlPlanesDir + "/" + controlPlane); stored.Spec.Namespace == id {
			found["control plane"]++
		}
	}
	return found
}

func coreKinds(names ...string) (kinds []schema.GroupVersionKind) {
	for _, name := range names {
		kinds = append(kinds, corev1.SchemeGroupVersion.WithKind(name))
	}
	return kinds
}

func hubKinds(t testenv.T) []schema.GroupVersionKind {
	kinds := coreKinds("Namespace", "Secret", "ConfigMap")
	all, err := crds.All()
	require.NoError(t, err)
	for _, crd := range all {
		kinds = append(kinds, schema.GroupVersionKind{
			Group:   crd.Spec.Group,
			Version: storedVersion(crd),
			Kind:    crd.Spec.Names.Kind,
		})
	}
	return kinds
}

func storedVersion(crd *apiextensionsv1.CustomResourceDefinition) (name string) {
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			name = version.Name
		}
	}
	return name
}

func (s state) addObjects(t testenv.T, on testenv.Peer, api *testenv.API, id string, kinds []schema.GroupVersionKind) {
	for _, kind := range kinds {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind)
		require.NoError(t, api.List(context.Background(), &list))
		for i := range list.Items {
			object := &list.Items[i]
			if !belongsToRun(kind, object, id) {
				continue
			}
			key := fmt.Sprintf("%s %s", on, kind.Kind)
			if object.DeletionTimestamp != nil {
				key += " being deleted"
			}
			s[key]++
		}
	}
}

// belongsToRun leaves out what the test or Kubernetes has made, unless a finalizer has been left on it.
func belongsToRun(kind schema.GroupVersionKind, object *metav1.PartialObjectMetadata, id string) bool {
	madeByTest := len(object.ManagedFields) > 0 && object.ManagedFields[0].Manager == "somebody"
	switch {
	case madeByTest && kind.Group == "" && len(object.Finalizers) == 0:
		return false
	case kind.Kind == "Namespace" && object.Name == id:
		return false
	case object.Name == "kube-root-ca.crt":
		return false
	}
	return strings.Contains(object.Namespace+object.Name+objectmeta.OwnerOf(object).Namespace, id)
}

func (s state) addValues(t testenv.T, id string) {
	var list corev1.ConfigMapList
	require.NoError(t, spokes.List(context.Background(), &list, client.HasLabels{objectmeta.HubID}))
	for _, object := range list.Items {
		if spoke, ours := strings.CutPrefix(object.Namespace, id+"-"); ours {
			s[spoke+" "+object.Name+"="+object.Data["value"]]++
		}
	}
}

func (s state) addClouds(t testenv.T, hub *testenv.Hub, id string) {
	resources, err := ibm.Inventory(hub.SimDir)
	require.NoError(t, err)
	for _, resource := range resources {
		if resource.Account == id {
			s[fmt.Sprintf("cloud %s with %d tags", resource.Kind, len(resource.Tags))]++
		}
	}
	parts, err := simrosa.Inventory(hub.SimDir)
	require.NoError(t, err)
	reported := reportedAsUnclaimed(t, hub, id)
	for _, part := range parts {
		if part.Organization == id && (part.Kind != "oidc_config" || !strings.Contains(reported, part.ID)) {
			s["cloud "+part.Kind]++
		}
	}
}

// reportedAsUnclaimed returns the messages that name OIDC configurations. One whose reply was lost cannot be reclaimed,
// so it has to be reported: by its object, and by an event once that is gone.
func reportedAsUnclaimed(t testenv.T, hub *testenv.Hub, id string) string {
	if config := hub.Find(t, "ROSARoleConfig "+id+"/c"); config != nil {
		return hub.Outcome(t, "ROSARoleConfig "+id+"/c").Message
	}
	var events corev1.EventList
	require.NoError(t, hub.List(context.Background(), &events, client.InNamespace(id)))
	var messages string
	for _, event := range events.Items {
		if event.Reason == lifecycle.EventLeftBehind {
			messages += event.Message
		}
	}
	return messages
}
