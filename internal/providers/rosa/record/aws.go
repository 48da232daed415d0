package record

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// AWSAnnotation holds the AWS record as JSON.
const AWSAnnotation = "slipway.dev/aws"

const awsVersion = 1

// AWS is the record of a ROSARoleConfig, a ROSAOCMRoleConfig or a ROSANetwork. What has a name and tags in AWS is found
// by those, and is not listed here.
type AWS struct {
	cloud.RecordHeader
	// Account and Organization are where the object has anything. Both are empty until it may have.
	Account      string `json:"account,omitempty"`
	Organization string `json:"organization,omitempty"`
	// Unseen holds, by name, when a create was sent whose result has not been read yet.
	Unseen map[string]time.Time `json:"unseen,omitempty"`

	// OIDCID is the OIDC configuration that the object has created.
	OIDCID string `json:"oidcID,omitempty"`
	// Issuer is the URL of the issuer that the roles trust. It outlives the configuration during a deletion.
	Issuer string `json:"issuer,omitempty"`
	// OIDCSentAt is when a create of a configuration was sent, until its result is known.
	OIDCSentAt time.Time `json:"oidcSentAt,omitzero"`
	// Unclaimed holds the configurations that such a request may have left.
	Unclaimed []string `json:"unclaimed,omitempty"`
}

// AWSTracker holds one object's AWS record, and writes changes back to the object.
type AWSTracker struct {
	AWS
	hub client.Client
	obj client.Object
}

// ReadAWS returns the record that a hub has written on obj. The record of another hub reads as empty.
func ReadAWS(hubID string, obj client.Object) (AWS, error) {
	stored, err := cloud.ReadRecord[AWS](obj, AWSAnnotation, awsVersion)
	if err != nil || stored.HubID != hubID {
		stored = AWS{RecordHeader: cloud.RecordHeader{Version: awsVersion, HubID: hubID}}
	}
	if stored.Unseen == nil {
		stored.Unseen = map[string]time.Time{}
	}
	return stored, err
}

// OpenAWS reads the AWS record of obj in order to change it.
func OpenAWS(hub client.Client, hubID string, obj client.Object) (*AWSTracker, error) {
	stored, err := ReadAWS(hubID, obj)
	return &AWSTracker{AWS: stored, hub: hub, obj: obj}, err
}

// Save stores the record, if it has changed.
func (t *AWSTracker) Save(ctx context.Context) error {
	content, err := json.Marshal(t.AWS)
	if err != nil {
		return err
	}
	return lifecycle.Record(ctx, t.hub, t.obj, AWSAnnotation, string(content))
}

// Create is a request that creates something with a name.
type Create struct {
	Name string
	Send func(context.Context) error
}

// Create records all the intents, and then sends the requests until one fails. A request that finds its name taken
// counts as sent, since an earlier one may not be visible yet.
func (t *AWSTracker) Create(ctx context.Context, creates ...Create) error {
	isNew := map[string]bool{}
	for _, each := range creates {
		_, sentBefore := t.Unseen[each.Name]
		isNew[each.Name] = !sentBefore
		t.Unseen[each.Name] = time.Now().Truncate(time.Second)
	}
	if err := t.Save(ctx); err != nil {
		return err
	}

	for i, each := range creates {
		err := each.Send(ctx)
		if err == nil || cloud.FailureOf(err).Busy {
			continue
		}
		unsent := creates[i+1:]
		if cloud.NotCarriedOut(err) {
			unsent = creates[i:]
		}
		for _, other := range unsent {
			if isNew[other.Name] {
				delete(t.Unseen, other.Name)
			}
		}
		if saveErr := t.Save(ctx); saveErr != nil {
			return saveErr
		}
		return fmt.Errorf("creating %s: %w", each.Name, err)
	}
	return nil
}
