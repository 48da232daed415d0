// Package tenancy decides how far the objects of one namespace on the hub may reach. It does no I/O.
//
// A team's namespace reaches only the clusters whose kubeconfigs it holds, and those that have been shared with it. On
// a shared cluster it acts only as a ServiceAccount of the namespace that has its own name.
package tenancy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// SharedWith is the annotation of a kubeconfig Secret that lists the namespaces of the teams that may use it.
const SharedWith = "slipway.dev/shared-with"

const adminAdvice = "or add the namespace to adminNamespaces in the chart's values"

// Policy says which namespaces belong to teams. In its zero value none does.
type Policy struct {
	// Enforced makes every namespace a team's, except for AdminNamespaces and Slipway's own.
	Enforced        bool
	AdminNamespaces []string
	// NoCrossNamespaceSecrets keeps even administrators to the kubeconfigs of one namespace.
	NoCrossNamespaceSecrets bool
}

// IsTeam reports whether a namespace belongs to a team.
func (p Policy) IsTeam(namespace string) bool {
	return p.Enforced && namespace != objectmeta.SystemNamespace && !slices.Contains(p.AdminNamespaces, namespace)
}

// CheckHub refuses Klusterlet delivery to a team, since it can give a cluster rights on the hub.
func (p Policy) CheckHub(hub *fleetv1.Hub) addon.FieldErrors {
	if !p.IsTeam(hub.Namespace) || addon.DeliveryOf(hub.Spec.HubCluster) == fleetv1.DeliveryDirect {
		return nil
	}
	message := "Klusterlet delivery is only for administrators' namespaces; use Direct delivery, " + adminAdvice
	return addon.FieldErrors{{Field: "spec", Message: message}}
}

// CheckSpoke refuses a team's Spoke that joins another namespace's Hub, whose Secrets it would get.
func (p Policy) CheckSpoke(spoke *fleetv1.Spoke) addon.FieldErrors {
	hub := addon.HubOf(spoke)
	if !p.IsTeam(spoke.Namespace) || hub.Namespace == spoke.Namespace || hub == addon.DefaultHub {
		return nil
	}
	message := "a team's Spoke can join only a Hub of its own namespace; move the Spoke, " + adminAdvice
	return addon.FieldErrors{{Field: "spec.hubRef.namespace", Message: message}}
}

// MayReplaceManifests reports whether a Spoke's entry may give other manifests to an add-on of some namespace. They
// would be fetched with that add-on's login and keys.
func (p Policy) MayReplaceManifests(spoke *fleetv1.Spoke, hubNamespace string) bool {
	return !p.IsTeam(spoke.Namespace) || hubNamespace == spoke.Namespace
}

// EntriesFor returns those of addon.EntriesFor that the Spoke may ask for.
func (p Policy) EntriesFor(hub types.NamespacedName, spoke *fleetv1.Spoke) []fleetv1.SpokeAddOn {
	return slices.DeleteFunc(addon.EntriesFor(hub, spoke), func(entry fleetv1.SpokeAddOn) bool {
		return entry.Manifests != "" && !p.MayReplaceManifests(spoke, hub.Namespace)
	})
}

// CheckInCluster refuses to make the hub itself a team's spoke.
func (p Policy) CheckInCluster(namespace string) error {
	if p.IsTeam(namespace) {
		return errors.New("inCluster is only for administrators' namespaces; give a kubeconfig, " + adminAdvice)
	}
	return nil
}

// CheckKubeconfig returns nil if a Spoke of some namespace may use a Secret. A Secret that does not exist has only its
// namespace and name, and is not refused: it leads nowhere.
func (p Policy) CheckKubeconfig(namespace string, secret metav1.Object) error {
	shared := strings.Fields(strings.ReplaceAll(secret.GetAnnotations()[SharedWith], ",", " "))
	switch {
	case secret.GetNamespace() == namespace:
		return nil
	case p.NoCrossNamespaceSecrets:
		return fmt.Errorf("this hub does not let a spoke use a Secret of another namespace; put its kubeconfig in %s",
			namespace)
	case !p.IsTeam(namespace), slices.Contains(shared, namespace), secret.GetUID() == "":
		return nil
	}
	return fmt.Errorf("the Secret %s/%s is not shared with the namespace %s; "+
		"its owner can list that in its annotation %s",
		secret.GetNamespace(), secret.GetName(), namespace, SharedWith)
}

// User returns the user as whom an add-on acts on a Spoke's cluster, or "" for that of the kubeconfig. connectedWith
// is the namespace of the kubeconfig in use, if there is a connection. That may be older than the Spoke.
func (p Policy) User(spoke *fleetv1.Spoke, connectedWith string, account fleetv1.ServiceAccountName) (string, error) {
	namespace, name, qualified := strings.Cut(string(account), "/")
	if !qualified {
		name = namespace
		namespace = spoke.Namespace
	}
	isShared := usesSharedCluster(spoke) || (connectedWith != "" && connectedWith != spoke.Namespace)
	if p.IsTeam(spoke.Namespace) && isShared && (name == "" || namespace != spoke.Namespace) {
		return "", fmt.Errorf("on a cluster that is shared with it, a team needs a serviceAccountName that names an "+
			"account in the cluster's namespace %s", spoke.Namespace)
	}
	if name == "" {
		return "", nil
	}
	return serviceaccount.MakeUsername(namespace, name), nil
}

// usesSharedCluster includes the credentials that last worked, since a removal uses those.
func usesSharedCluster(spoke *fleetv1.Spoke) bool {
	return slices.ContainsFunc(addon.Accesses(spoke), func(access fleetv1.Access) bool {
		location, _ := addon.LocateKubeconfig(spoke.Namespace, access)
		return location.Secret.Namespace != spoke.Namespace
	})
}

// Account returns the account of an add-on: its own, else its Hub's. Once the definition is gone, the account that
// last applied it counts as its own, so that one edit cannot drop an add-on and have it removed with wider rights.
func Account(hub *fleetv1.Hub, name string, lastApplied fleetv1.ServiceAccountName) fleetv1.ServiceAccountName {
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	own := lastApplied
	if last, defined := definitions.Find(name, ""); defined {
		own = last.ServiceAccountName
	}
	return cmp.Or(own, hub.Spec.ServiceAccountName)
}
