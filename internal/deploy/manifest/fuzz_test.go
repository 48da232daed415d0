package manifest_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// FuzzCRN requires any text to be refused with the field's name, unless it is the CRN of a CIS instance in the
// cluster's account.
func FuzzCRN(f *testing.F) {
	const (
		prefix = "crn:v1:bluemix:public:internet-svcs:global:a/" + testenv.CISAccount + ":"
		guid   = "0b5a00a1-3d1e-4c7f-9a52-6f1e2d3c4b5a"
		good   = prefix + guid + "::"
	)
	f.Add(good)
	f.Add(good + "\n")
	f.Add(good + "/../zones")
	f.Add(strings.Replace(good, "a/0", "a/1", 1))
	f.Add(strings.Replace(good, "internet-svcs", "kms", 1))
	f.Add(prefix + "::")

	f.Fuzz(func(t *testing.T, crn string) {
		if crn == "" || crn != strings.ToValidUTF8(crn, "") {
			t.Skip("a manifest cannot tell this from no CRN, or from another")
		}
		text := testenv.HostedCluster("dns: {baseDomain: example.com}", "cisInstanceCRN: "+strconv.QuoteToASCII(crn))
		_, err := manifest.Read(fromStdin(strings.Replace(text, "$ID", "default", 1)))
		if err != nil && crn != good {
			require.ErrorAs(t, err, new(document.Problems))
			require.ErrorContains(t, err, "cisInstanceCRN")
			return
		}
		require.NoError(t, err)
		require.Len(t, crn, len(good))
		require.Equal(t, prefix+"::", crn[:len(prefix)]+crn[len(prefix)+len(guid):])
		require.Empty(t, strings.Trim(crn[len(prefix):][:len(guid)], "0123456789abcdef-"))
	})
}
