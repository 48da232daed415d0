package discover

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	helmcommon "helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
)

func parse(t *testing.T, text string) values {
	t.Helper()
	parsed := values{}
	require.NoError(t, utilyaml.Unmarshal([]byte("{"+text+"}"), &parsed))
	return parsed
}

func randomValues(random *rand.Rand, depth int) values {
	result := values{}
	for _, key := range []string{"a", "b", "password"} {
		choices := []any{nil, "x", "y", values{}, []any{"x"}, false}
		switch n := random.IntN(4); {
		case n == 0:
		case n == 1 || depth == 0:
			result[key] = choices[random.IntN(len(choices))]
		default:
			result[key] = randomValues(random, depth-1)
		}
	}
	return result
}

func TestTheLayersMergeBackIntoEachReleasesValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var originals, plain, secrets []values
		for range 1 + random.IntN(3) {
			original := randomValues(random, 2)
			plainValues, secretValues := secretFinder{}.split(original, false)
			originals = append(originals, original)
			plain = append(plain, plainValues)
			secrets = append(secrets, secretValues)
		}

		commonPlain, plain := splitCommon(plain)
		commonSecrets, secrets := splitCommon(secrets)
		for i, original := range originals {
			merged := values{}
			for _, layer := range []values{commonSecrets, commonPlain, secrets[i], plain[i]} {
				merged = helmvalues.Merge(merged, layer)
			}
			require.Equal(t, original, merged)
		}
	}
}

func TestWhichValuesLookSecret(t *testing.T) {
	finder := newSecretFinder(helmrecord.Record{
		Manifest: "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: opensesame, b: admin}}",
	})
	for text, want := range map[string]bool{
		"adminPassword: a":                              true,
		"auth: {password: 123456}":                      true,
		"cloudflare: {apiKey: a}":                       true,
		"credentials: {secretContents: {cloud: a}}":     true,
		"configs: {secret: {extra: {github: a}}}":       true,
		"env: [{name: DB_PASSWORD, value: a}]":          true,
		"database: 'postgres://u:p@host/db'":            true,
		"tls: {key: '-----BEGIN RSA PRIVATE KEY-----'}": true,
		"config: 'user = a; password = b'":              true,
		"args: [--token=abc]":                           true,
		"anything: opensesame":                          true,
		"user: admin":                                   false,
		"password: ''":                                  false,
		"automountServiceAccountToken: false":           false,
		"auth: {existingSecret: db}":                    false,
		"tls: [{secretName: web-tls}]":                  false,
		"imagePullSecrets: [{name: registry}]":          false,
		"secret: {create: true, name: db}":              false,
		"tolerations: [{key: a}]":                       false,
		"url: 'https://example.com:8443/a@b'":           false,

		"env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: a, key: b}}}]": false,
	} {
		plain, secret := finder.split(parse(t, text), false)
		require.Equal(t, want, len(secret) > 0, text)
		require.Equal(t, want, len(plain) == 0, text)
	}
}

func release(t *testing.T, namespace, name, chart, text string) helmrecord.Record {
	t.Helper()
	record := helmrecord.Record{Namespace: namespace, Name: name, Values: parse(t, text)}
	record.Chart.Metadata.Name, record.Chart.Metadata.Version, _ = strings.Cut(chart, "@")
	return record
}

func TestTheFleetHasCommonValuesOnceAndNoSecret(t *testing.T) {
	const common = "image: {tag: '1.10'}, flag: 'on', size: 1000000, text: '{{NAME}}', token: shared-secret, "
	cluster := func(name, env, namespace, version, text string) Cluster {
		releases := []helmrecord.Record{release(t, namespace, "web", "nginx@"+version, common+text)}
		return Cluster{Name: name, Labels: map[string]string{"env": env}, Releases: releases}
	}
	clusters := []Cluster{
		cluster("dev-a", "dev", "test", "2.0.0", "debug: null"),
		cluster("dev-b", "dev", "web", "1.0.0", ""),
		cluster("prod-a", "prod", "web", "1.0.0", "replicas: 3, password: own-secret"),
		cluster("prod-b", "prod", "web", "1.0.0", "replicas: 3"),
	}

	fleet, err := Build("default", clusters, map[string]string{"nginx": "https://charts.invalid/nginx"})
	require.NoError(t, err)
	require.Empty(t, fleet.Warnings)

	var config, secrets strings.Builder
	require.NoError(t, fleet.WriteConfig(&config))
	require.Equal(t, `apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  addOns:
  - name: web
    installNamespace: web
    takeOver: true
    literals: [NAME]
    helm:
      chart: https://charts.invalid/nginx
      version: 1.0.0
      valuesFrom:
      - secretKeyRef: {name: web-values, key: values.yaml}
      values:
        flag: "on"
        image:
          tag: "1.10"
        size: 1000000
        text: '{{NAME}}'
    overrides:
    - clusterSelector: {matchLabels: {env: prod}}
      helm:
        values:
          replicas: 3
  spokes:
  - name: dev-a
    clusterRef: {name: dev-a}
    addOns:
    - name: web
      installNamespace: test
      helm:
        version: 2.0.0
        values:
          debug: null
  - name: dev-b
    clusterRef: {name: dev-b}
    addOns:
    - name: web
  - name: prod-a
    clusterRef: {name: prod-a}
    addOns:
    - name: web
      helm:
        valuesFrom:
        - secretKeyRef: {name: web-values.prod-a, key: values.yaml}
  - name: prod-b
    clusterRef: {name: prod-b}
    addOns:
    - name: web
`, config.String())

	require.NoError(t, fleet.WriteSecrets(&secrets))
	require.Regexp(t, `(?s)web-values}.*token: shared-secret.*prod-a}.*password: own-secret`, secrets.String())

	_, err = Build("default", clusters, map[string]string{"ngnix": "https://charts.invalid/nginx"})
	require.ErrorContains(t, err, "did you mean nginx?")
}

func TestReleasesOfOneNameGetSeparateAddOnsIfTheyMust(t *testing.T) {
	clusters := []Cluster{
		{Name: "a", Releases: []helmrecord.Record{
			release(t, "one", "redis", "redis@1", ""),
			release(t, "two", "redis", "redis@1", ""),
			release(t, "web", "proxy", "nginx@1", ""),
		}},
		{Name: "b", Releases: []helmrecord.Record{release(t, "web", "proxy", "envoy@1", "")}},
	}
	fleet, err := Build("default", clusters, nil)
	require.NoError(t, err)

	var names []string
	for _, each := range fleet.addOns {
		names = append(names, each.Name+" "+each.Helm.ReleaseName)
	}
	require.Equal(t, []string{"proxy-envoy proxy", "proxy-nginx proxy", "redis-one redis", "redis-two redis"}, names)
	require.Contains(t, fleet.Warnings[0], "pass --chart envoy=SOURCE")
}

func TestOnlyADeployedRevisionIsUsed(t *testing.T) {
	histories := map[types.NamespacedName]helmrecord.History{}
	for name, statuses := range map[string][]helmcommon.Status{
		"a": {"deployed", "failed"},
		"b": {"pending-install"},
		"c": {"uninstalled"},
	} {
		for i, status := range statuses {
			record := helmrecord.Record{Namespace: "n", Name: name, Number: i + 1}
			record.Info.Status = status
			histories[record.Release()] = append(histories[record.Release()], record)
		}
	}

	cluster := deployedIn(histories)
	require.Len(t, cluster.Releases, 1)
	require.Equal(t, "a 1", fmt.Sprint(cluster.Releases[0].Name, " ", cluster.Releases[0].Number))
	require.Equal(t, []string{
		"the release n/a is failed, so its revision 1 is used, which was deployed last",
		"the release n/b is pending-install, and is left out",
	}, cluster.Warnings)
}
