package seeds

import (
	"cmp"
	"slices"
	"strings"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

type prerequisites = []ibm.Prerequisite

// regexToExample turns a common name pattern, such as ^rhcos-.*$, into a name that matches it.
var regexToExample = strings.NewReplacer("^", "", "$", "", ".*", "", ".+", "x", `\`, "")

// byReference returns the resource that a reference points to, or nothing if the reference is empty. location is the
// resource's zone or region, if it has one.
func byReference(
	kind string, reference powervsv1.Reference, location string, children ...ibm.Prerequisite,
) prerequisites {
	if reference == (powervsv1.Reference{}) {
		return nil
	}
	name := cmp.Or(reference.Name, regexToExample.Replace(reference.Regex))
	return prerequisites{{Kind: kind, ID: reference.ID, Name: name, Place: location, Children: children}}
}

func byID(kind, id, location string, children ...ibm.Prerequisite) prerequisites {
	return byReference(kind, powervsv1.Reference{ID: id}, location, children...)
}

func sshKey(name string) prerequisites {
	return byReference("ssh_key", powervsv1.Reference{Name: name}, "")
}

// systemType takes a manifest that names a Power9 type to be for an account that may still use those.
func systemType(name string) prerequisites {
	if !slices.Contains(ibm.Power9Types, name) {
		return nil
	}
	return prerequisites{{Kind: "power9"}}
}

func bucketObject(region, bucket, object string) ibm.Prerequisite {
	return ibm.Prerequisite{Kind: "bucket_object", Name: ibm.ObjectName(region, bucket, object)}
}
