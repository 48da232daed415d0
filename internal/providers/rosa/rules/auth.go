package rules

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ExternalAuthPlan is what makes a cluster have exactly the wanted OIDC provider.
type ExternalAuthPlan struct {
	// Delete names the providers to delete first. The API cannot rename a provider, so a rename deletes the old one.
	Delete []string
	// Send is true if the wanted provider has to be sent.
	Send bool
	// Live is the provider with the wanted name, if there is one.
	Live redhat.ExternalAuth
	// Hash is the hash to record once the provider has been sent.
	Hash string
}

// PlanExternalAuth compares a cluster's providers with the wanted one, which has no name if none is wanted.
// Client secrets cannot be read back, so a changed secret shows only in a hash that differs from sentHash.
func PlanExternalAuth(
	want redhat.ExternalAuth,
	live []redhat.ExternalAuth,
	sentHash string,
	object types.UID,
) ExternalAuthPlan {
	// The object's UID salts the hash, which covers the client secrets.
	plan := ExternalAuthPlan{Hash: objectmeta.Hash([]string{string(object), objectmeta.Hash(want)})}

	for _, provider := range live {
		if provider.Name == want.Name {
			plan.Live = provider
		} else {
			plan.Delete = append(plan.Delete, provider.Name)
		}
	}

	have := plan.Live
	have.ClientSecrets = want.ClientSecrets
	upToDate := plan.Hash == sentHash && equality.Semantic.DeepEqual(want, have)
	plan.Send = want.Name != "" && !upToDate
	return plan
}

// BreakGlassAction is the next step towards a break-glass credential.
type BreakGlassAction string

const (
	// RequestCredential means that no credential has been requested for the user.
	RequestCredential BreakGlassAction = "Request"
	// AwaitCredential means that the credential has not been issued yet.
	AwaitCredential BreakGlassAction = "Await"
	// DiscardCredential means that the credential is unusable, and that the next one needs another user name.
	DiscardCredential BreakGlassAction = "Discard"
	// UseCredential means that the credential has a kubeconfig.
	UseCredential BreakGlassAction = "Use"
)

// NextBreakGlassStep decides what to do with a user's credential, which is nil if there is none.
func NextBreakGlassStep(
	user string,
	credential *redhat.BreakGlass,
	retryFailed bool,
	now time.Time,
) (BreakGlassAction, error) {
	switch {
	case credential == nil:
		return RequestCredential, nil
	case credential.Unusable && !retryFailed && credential.Expires.After(now):
		// Retrying automatically would pile up credentials that all fail in the same way.
		return "", lifecycle.Stalled("BreakGlassFailed",
			"the break-glass credential %s has failed or was revoked; `slipway up` asks for another", user)
	case credential.Unusable:
		return DiscardCredential, nil
	case credential.Kubeconfig == "":
		return AwaitCredential, nil
	}
	return UseCredential, nil
}
