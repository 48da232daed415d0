// Package record stores what Slipway has done, or is about to do, in the Red Hat API. The record is kept in an
// annotation, because a status does not survive a move or a restore. Later releases must still be able to read it.
package record

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// Annotation holds the Record as JSON.
const Annotation = "slipway.dev/rosa"

// Version is the format version of the records that this release writes.
const Version = 1

// Record belongs to a ROSAControlPlane or a ROSAMachinePool.
type Record struct {
	cloud.RecordHeader
	// Organization is the Red Hat organization that the cluster is in.
	Organization string `json:"organization,omitempty"`
	// Account is the Red Hat account that has last seen the cluster, or has asked for it.
	Account string `json:"account,omitempty"`
	// Name is the name of the cluster or pool that the object has requested or adopted.
	Name string `json:"name,omitempty"`
	// CreateSentAt is when a create was sent that may have been carried out.
	CreateSentAt time.Time `json:"asked,omitzero"`
	// CreateSpecHash is a hash of the spec that the cluster was created from. It is cleared once the cluster serves.
	CreateSpecHash string `json:"request,omitempty"`
	// ClusterID is set once the object is known to own its cluster or pool.
	ClusterID string `json:"cluster,omitempty"`
	// Served is true once the cluster has been usable. It may hold data from then on, and is never replaced.
	Served bool `json:"served,omitempty"`
	// ControlPlane names a pool's ROSAControlPlane.
	ControlPlane string `json:"controlPlane,omitempty"`
	// Adopted is true of a pool that existed before its object.
	Adopted bool `json:"taken,omitempty"`
	// DeleteAccepted is true once the API has accepted the deletion of a pool.
	DeleteAccepted bool `json:"deleted,omitempty"`

	Managed ManagedFields `json:"managed,omitempty"`
	// AcceptedVersion is spec.version as of its last edit that was not refused as a downgrade.
	AcceptedVersion string `json:"acceptedVersion,omitempty"`
	// ChannelChangedAt is when Slipway last changed the cluster's channel.
	ChannelChangedAt time.Time `json:"channelChangedAt,omitzero"`
	// ScheduledVersion is the version of the upgrade that Slipway last scheduled, until that upgrade is over.
	ScheduledVersion string `json:"upgrade,omitempty"`
	// PolicySeen is true once the API has listed that upgrade's policy, and PolicyGoneAt is when it no longer did.
	PolicySeen   bool      `json:"policySeen,omitempty"`
	PolicyGoneAt time.Time `json:"policyGoneAt,omitzero"`
	// RetriedPolicy is the id of the failed policy that the upgrade tries again, if it does.
	RetriedPolicy string `json:"retriedPolicy,omitempty"`
	// GatesAcknowledged is true if Slipway has acknowledged version gates for that upgrade.
	GatesAcknowledged bool `json:"acknowledged,omitempty"`
	// AcknowledgeUsedUp is true once an upgrade has used up versionGate: Acknowledge, which may still be in a file.
	AcknowledgeUsedUp bool `json:"acknowledgedBefore,omitempty"`
	// GatesShownFor is the last version whose gates have stalled an upgrade, and so were shown to the user.
	GatesShownFor string `json:"gateShown,omitempty"`
	// BreakGlassUser is the user whose break-glass credential is being issued.
	BreakGlassUser string `json:"breakGlass,omitempty"`
	// ExternalAuthHash is a hash of the OIDC provider that was last sent, whose secrets cannot be read back.
	ExternalAuthHash string `json:"externalAuth,omitempty"`
}

// ManagedFields are the optional fields that the spec has ever set. When the spec stops setting such a field, Slipway
// clears it in the Red Hat API. Fields that the spec has never set are left alone.
type ManagedFields []string

// Track adds a field if the spec sets it now, and reports whether the field is managed.
func (m *ManagedFields) Track(field string, isSet bool) bool {
	if isSet && !slices.Contains(*m, field) {
		*m = append(*m, field)
	}
	return slices.Contains(*m, field)
}

// New returns an empty record.
func New(hubID string) Record {
	return Record{RecordHeader: cloud.RecordHeader{Version: Version, HubID: hubID}}
}

// Read returns the record that a hub has written on obj, converted to the current version.
// The record of another hub reads as empty.
func Read(hubID string, obj metav1.Object) (Record, error) {
	stored, err := cloud.ReadRecord[Record](obj, Annotation, Version)
	if err != nil || stored.HubID != hubID {
		return New(hubID), err
	}

	if stored.Version == 0 {
		// Version 0 had no Served, but cleared CreateSpecHash once a cluster served. Only a pool names a control plane.
		stored.Served = stored.ClusterID != "" && stored.CreateSpecHash == "" && stored.ControlPlane == ""
		// Version 0 did not record acknowledgements, so assume that there was one.
		stored.AcknowledgeUsedUp = stored.Served
	}
	stored.Version = Version
	return stored, nil
}
