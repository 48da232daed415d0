package helmrecord

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"
	helmcommon "helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
)

func secretWith(t *testing.T, content string) *corev1.Secret {
	t.Helper()
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return &corev1.Secret{Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, compressed.Bytes())}}
}

func TestDecode(t *testing.T) {
	record, err := Decode(secretWith(t, `{"name": "app", "namespace": "shop", "version": 3, "config": {"size": 1000000},
		"info": {"status": "deployed", "deleted": ""}, "chart": {"metadata": {"name": "web", "version": "1.0.0"}},
		"manifest": "---\n# Source: a\nkind: Service\nmetadata: {name: a}\n---\n# empty\n---\n`+
		`kind: List\nmetadata: {name: ignored}\nitems: [{kind: Pod, metadata: {name: b}}]"}`))
	require.NoError(t, err)
	require.Equal(t, "shop/app", record.Release().String())
	require.True(t, record.IsDeployed())
	require.Equal(t, map[string]any{"size": int64(1000000)}, record.Values)

	var names []string
	for _, object := range record.Objects() {
		names = append(names, object.GetKind()+" "+object.GetName())
	}
	require.Equal(t, []string{"Service a", "Pod b"}, names)

	for _, damaged := range []*corev1.Secret{{}, secretWith(t, "hunter2"), secretWith(t, "{}")} {
		_, err := Decode(damaged)
		require.ErrorContains(t, err, "is not a record of a Helm release")
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheCurrentRevisions(t *testing.T) {
	for name, test := range map[string]struct {
		statuses []helmcommon.Status
		want     []int
	}{
		"upgraded":        {[]helmcommon.Status{"superseded", "deployed"}, []int{2}},
		"failed upgrades": {[]helmcommon.Status{"superseded", "deployed", "failed", "failed"}, []int{2, 3, 4}},
		"failed install":  {[]helmcommon.Status{"failed"}, []int{1}},
		"uninstalled":     {[]helmcommon.Status{"superseded", "uninstalled"}, nil},
	} {
		var history History
		for i, status := range test.statuses {
			record := Record{Number: i + 1}
			record.Info.Status = status
			history = append(History{record}, history...)
		}

		var numbers []int
		for _, record := range history.Current() {
			numbers = append(numbers, record.Number)
		}
		require.Equal(t, test.want, numbers, name)
	}
}
