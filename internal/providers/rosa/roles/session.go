// Package roles reconciles ROSARoleConfigs and ROSAOCMRoleConfigs: the IAM roles, the OIDC provider and the link that
// an AWS account needs before its first cluster. The decisions are in package rules.
package roles

import (
	"context"

	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

type reconciler struct {
	hubID string
	// hub reads from the cache, and live from the API server.
	hub         client.Client
	live        client.Reader
	credentials *access.Credentials
	events      events.EventRecorder
}

func newReconciler(mgr ctrl.Manager, hubID string, credentials *access.Credentials) *reconciler {
	return &reconciler{
		hubID:       hubID,
		hub:         mgr.GetClient(),
		live:        mgr.GetAPIReader(),
		credentials: credentials,
		events:      mgr.GetEventRecorder("slipway"),
	}
}

// session is one reconcile of one object, connected to both services.
type session struct {
	*reconciler
	object  client.Object
	owner   objectmeta.Owner
	record  *record.AWSTracker
	aws     *amazon.View
	redHat  *redhat.View
	account redhat.Account
}

// connect also returns the session if it fails after it has read the record.
func (r *reconciler) connect(
	ctx context.Context, object client.Object, status apimeta.Status, identity *infrav1.IdentityReference,
) (*session, error) {
	tracker, err := record.OpenAWS(r.hub, r.hubID, object)
	if err != nil {
		return nil, err
	}
	s := &session{reconciler: r, object: object, owner: objectmeta.OwnerFor(r.hubID, object), record: tracker}
	freshness := cloud.FreshnessOf(object, status)
	s.redHat, err = r.credentials.View(ctx, object, freshness)
	if err != nil {
		return s, err
	}
	s.account, err = s.redHat.Account(ctx)
	if err != nil {
		return s, cloud.Classify(s.redHat.View, err)
	}
	s.aws, err = r.credentials.Amazon(ctx, object, identity, "", freshness)
	if err != nil {
		return s, err
	}
	return s, rules.CheckSameAccount(tracker.AWS, s.aws.Caller.AccountID, s.account.Organization)
}

// unlessNothingCreated lets an object go whose credentials have never worked.
func (s *session) unlessNothingCreated(err error) error {
	if s != nil && s.record.Account == "" && lifecycle.IsStalled(err) {
		return nil
	}
	return err
}

// recordAccount comes before the first create. It also protects the Secret, which will be needed to delete.
func (s *session) recordAccount(ctx context.Context) error {
	if s.record.Account != "" {
		return nil
	}
	secret, err := access.SecretInUse(ctx, s.hub, s.object)
	if err != nil {
		return err
	}
	if secret != nil {
		err := inuse.AddFinalizer(ctx, s.hub, s.live, client.ObjectKeyFromObject(secret), access.InUseFinalizer)
		if err != nil {
			return err
		}
	}
	s.record.Account = s.aws.Caller.AccountID
	s.record.Organization = s.account.Organization
	return s.record.Save(ctx)
}

func (s *session) documents(ctx context.Context) (*rules.Documents, error) {
	catalog, err := s.redHat.RoleCatalog(ctx)
	return &rules.Documents{
		RoleCatalog:  catalog,
		Caller:       s.aws.Caller,
		Organization: s.account.Organization,
		Owner:        s.owner,
	}, err
}
