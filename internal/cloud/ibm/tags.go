package ibm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/IBM/platform-services-go-sdk/globaltaggingv1"
	"k8s.io/utils/ptr"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// The prefixes of the three owner tags.
const (
	hubIDPrefix     = "slipway-hub-id:"
	namespacePrefix = "slipway-owner-namespace:"
	namePrefix      = "slipway-owner-name:"
)

// OwnerTags is an owner in the form that tags can hold: in lower case, and within 128 characters each.
type OwnerTags objectmeta.Owner

// OwnerTagsOf returns the owner tags of the resources that are created for owner.
func OwnerTagsOf(owner objectmeta.Owner) OwnerTags {
	return OwnerTags{HubID: strings.ToLower(owner.HubID), Namespace: owner.Namespace, Name: Shorten(owner.Name, 100)}
}

func (o OwnerTags) tags() []string {
	return []string{hubIDPrefix + o.HubID, namespacePrefix + o.Namespace, namePrefix + o.Name}
}

func (o OwnerTags) String() string {
	if o == (OwnerTags{}) {
		return "somebody else"
	}
	return fmt.Sprintf("%s/%s of the Slipway hub with the id %s", o.Namespace, o.Name, o.HubID)
}

// IsMixed reports whether a resource shows the tags of more than one owner.
func (o OwnerTags) IsMixed() bool { return strings.Contains(o.HubID+o.Namespace+o.Name, "+") }

// parseOwnerTags finds the owner in a resource's tags.
// The tags of two owners, as in the middle of an adoption, are joined, and so equal neither.
func parseOwnerTags(tags []string) OwnerTags {
	valueOf := func(prefix string) string {
		var values []string
		for _, tag := range tags {
			if value, ok := strings.CutPrefix(tag, prefix); ok {
				values = append(values, value)
			}
		}
		return strings.Join(values, "+")
	}
	return OwnerTags{HubID: valueOf(hubIDPrefix), Namespace: valueOf(namespacePrefix), Name: valueOf(namePrefix)}
}

func isOwnerTag(tag string) bool {
	return strings.HasPrefix(tag, hubIDPrefix) ||
		strings.HasPrefix(tag, namespacePrefix) ||
		strings.HasPrefix(tag, namePrefix)
}

// Tags returns a resource's tags, in lower case.
func (v *View) Tags(ctx context.Context, crn string) ([]string, error) {
	return v.observeTags(ctx, crn, cloud.DetailInterval)
}

func (v *View) observeTags(ctx context.Context, crn string, idleInterval time.Duration) ([]string, error) {
	return cloud.Observe(ctx, v.View, crn+"/", idleInterval, func(ctx context.Context) ([]string, error) {
		var tags []string
		for {
			page, _, err := v.client.tagging.ListTagsWithContext(ctx, &globaltaggingv1.ListTagsOptions{
				AttachedTo: &crn,
				Offset:     new(int64(len(tags))),
				Limit:      new(int64(1000)),
			})
			if err != nil {
				return nil, fmt.Errorf("reading tags: %w", unwrapSDK(err))
			}
			for _, tag := range page.Items {
				tags = append(tags, strings.ToLower(text(tag.Name)))
			}
			if len(page.Items) == 0 || int64(len(tags)) >= ptr.Deref(page.TotalCount, 0) {
				return tags, nil
			}
		}
	})
}

// Owner returns a resource's owner tags. They are zero if it has none, or has no CRN.
func (v *View) Owner(ctx context.Context, crn string) (OwnerTags, error) {
	return v.observeOwner(ctx, crn, cloud.DetailInterval)
}

// OwnerForReport is Owner for the resources of others, which may be many. While idle, it reads each once a day.
func (v *View) OwnerForReport(ctx context.Context, crn string) (OwnerTags, error) {
	return v.observeOwner(ctx, crn, 24*time.Hour)
}

func (v *View) observeOwner(ctx context.Context, crn string, idleInterval time.Duration) (OwnerTags, error) {
	if crn == "" {
		return OwnerTags{}, nil
	}
	tags, err := v.observeTags(ctx, crn, idleInterval)
	return parseOwnerTags(tags), err
}

// SetOwnerTags replaces a resource's owner tags. It adds the new ones first, so that the resource never looks unowned.
func (v *View) SetOwnerTags(ctx context.Context, crn string, owner OwnerTags) error {
	before, err := v.Tags(ctx, crn)
	if err != nil {
		return err
	}
	wanted := owner.tags()
	if err := v.Tag(ctx, crn, wanted); err != nil {
		return err
	}

	var stale []string
	for _, tag := range before {
		if isOwnerTag(tag) && !slices.Contains(wanted, tag) {
			stale = append(stale, tag)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return v.Write(ctx, crn, func(ctx context.Context) error {
		results, _, err := v.client.tagging.DetachTagWithContext(ctx, &globaltaggingv1.DetachTagOptions{
			TagNames:  stale,
			Resources: []globaltaggingv1.Resource{{ResourceID: &crn}},
		})
		return taggingError(results, err)
	})
}

// Tag adds those of the tags that a resource lacks.
func (v *View) Tag(ctx context.Context, crn string, tags []string) error {
	existing, err := v.Tags(ctx, crn)
	if err != nil {
		return err
	}

	var missing []string
	for _, tag := range tags {
		if !slices.Contains(existing, strings.ToLower(tag)) {
			missing = append(missing, tag)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return v.Write(ctx, crn, func(ctx context.Context) error {
		results, _, err := v.client.tagging.AttachTagWithContext(ctx, &globaltaggingv1.AttachTagOptions{
			TagNames:  missing,
			Resources: []globaltaggingv1.Resource{{ResourceID: &crn}},
		})
		return taggingError(results, err)
	})
}

// taggingError returns the error of a change to tags. Even a successful response may hold an error for a resource:
// most often, that the resource is too new for the tagging service to know it.
func taggingError(results *globaltaggingv1.TagResults, err error) error {
	for _, result := range orEmpty(results).Results {
		if ptr.Deref(result.IsError, false) {
			reason := cmp.Or(text(result.Message), "the service has not carried it out")
			err = &cloud.Error{Status: http.StatusOK, Reason: reason}
		}
	}
	if err != nil {
		return fmt.Errorf("changing tags: %w", unwrapSDK(err))
	}
	return nil
}
