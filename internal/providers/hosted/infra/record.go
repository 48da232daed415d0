package infra

import (
	"context"
	"encoding/json"
	"time"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

const (
	// Annotation on a HostedCluster holds the Record as JSON.
	Annotation    = "slipway.dev/service-ids"
	recordVersion = 1
)

// Record lists a cluster's service IDs. Later releases must still be able to read it.
type Record struct {
	cloud.RecordHeader
	// Account is empty until the cluster may have a service ID.
	Account string `json:"account,omitempty"`
	// CISInstance is the CRN of the instance with the cluster's DNS zone.
	CISInstance string                       `json:"cisInstance,omitempty"`
	Identities  map[rules.Consumer]*Identity `json:"identities,omitempty"`
}

// Identity is one consumer's service ID.
type Identity struct {
	ID    string `json:"id,omitempty"`
	IAMID string `json:"iamID,omitempty"`
	// SentAt is when a create was sent whose result is not known.
	SentAt time.Time `json:"sentAt,omitzero"`
	// Key is the id of the API key that the consumer was last given.
	Key string `json:"key,omitempty"`
	// Replaced holds, by id, since when each earlier key is no longer given out.
	Replaced map[string]time.Time `json:"replaced,omitempty"`
}

func (i *Identity) serviceID() ibm.ServiceID { return ibm.ServiceID{ID: i.ID, IAMID: i.IAMID} }

// openRecord returns the record to go on with. The record of another hub reads as empty.
func openRecord(hubID string, hosted *hostedv1.HostedCluster) (Record, error) {
	stored, err := cloud.ReadRecord[Record](hosted, Annotation, recordVersion)
	if stored.HubID != hubID {
		stored = Record{}
	}
	stored.RecordHeader = cloud.RecordHeader{Version: recordVersion, HubID: hubID}
	if stored.Identities == nil {
		stored.Identities = map[rules.Consumer]*Identity{}
	}
	for consumer, identity := range stored.Identities {
		if identity == nil {
			delete(stored.Identities, consumer)
		}
	}
	return stored, err
}

func (s *infraSync) saveRecord(ctx context.Context) error {
	content, err := json.Marshal(s.record)
	if err != nil {
		return err
	}
	return lifecycle.Record(ctx, s.Hub, s.hosted, Annotation, string(content))
}
