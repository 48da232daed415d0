package apply

import (
	"context"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Approval lists the deletions that the user has approved on one Spoke.
type Approval struct {
	Spoke client.ObjectKey
	// Hub and Leaving tell the Spoke from an earlier one with the same name: it must belong to Hub, and be terminating
	// exactly if Leaving is true. If Hub is empty, any Spoke with the name matches.
	Hub     client.ObjectKey
	Leaving bool
	IDs     []string
}

func (a Approval) matches(spoke *fleetv1.Spoke) bool {
	if a.Hub == (client.ObjectKey{}) {
		return true
	}
	terminating := spoke.DeletionTimestamp != nil
	return a.Hub == addon.HubOf(spoke) && a.Leaving == terminating
}

// Approve adds approvals to their Spokes. It returns the approvals to try again later, because the controllers have
// not yet created or deleted their Spokes.
func (h Hub) Approve(ctx context.Context, approvals []Approval) ([]Approval, error) {
	var mu sync.Mutex
	var left []Approval
	err := inParallel(approvals, func(approval Approval) error {
		var given bool
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
			given, err = h.approve(ctx, approval)
			return err
		})
		if !given {
			mu.Lock()
			defer mu.Unlock()
			left = append(left, approval)
		}
		if apierrors.IsConflict(err) {
			return nil
		}
		return err
	})
	return left, err
}

// ApproveStage approves the stage at which a fleet's rollout waits, in the name of h.Author.
func (h Hub) ApproveStage(ctx context.Context, fleet status.Fleet, waiting status.Rollout) error {
	hub := objectFor(manifest.Ref{Kind: manifest.KindHub, Namespace: fleet.Namespace, Name: fleet.Name})
	approval := waiting.PendingApproval.ID + " " + h.Author.By
	return h.annotate(ctx, hub, map[string]string{rollout.ApprovalAnnotation(waiting.AddOn): approval})
}

// approve reports whether the approval is done with: it is on its Spoke, or the leaving Spoke is gone.
func (h Hub) approve(ctx context.Context, approval Approval) (bool, error) {
	var spoke fleetv1.Spoke
	err := h.Get(ctx, approval.Spoke, &spoke)
	if apierrors.IsNotFound(err) {
		return approval.Leaving, nil
	}
	if err != nil {
		return false, err
	}
	if !approval.matches(&spoke) {
		return false, nil
	}

	ids := sets.New(objectmeta.Approvals(&spoke)...).Insert(approval.IDs...)
	err = lifecycle.Patch(ctx, h.Client, &spoke, func() {
		metav1.SetMetaDataAnnotation(&spoke.ObjectMeta, objectmeta.ApproveDeletion, strings.Join(sets.List(ids), " "))
	})
	return err == nil, err
}
