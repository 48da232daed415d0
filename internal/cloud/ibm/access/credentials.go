// Package access finds the API key for IBM Cloud, and logs in with it.
package access

import (
	"cmp"
	"context"
	"os"
	"strings"
	"unicode"

	"gopkg.in/ini.v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// The keys of a Secret that can hold credentials.
const (
	KeyField  = "ibmcloud_api_key"
	FileField = "ibm-credentials.env"
)

// APIKeys logs in to IBM Cloud. All controllers share one APIKeys, and so have one client for each API key.
type APIKeys struct {
	cloud.Environment
	// Hub reads from the cache, and Live from the API server.
	Hub, Live client.Reader

	clients cloud.Clients[ibm.Credentials, *ibm.Client]
}

// View logs in with a Secret, or with the hub's own API key if the Secret's name is "". Its error is an outcome.
func (k *APIKeys) View(ctx context.Context, secret client.ObjectKey, freshness cloud.Freshness) (*ibm.View, error) {
	credentials, err := k.Read(ctx, secret, freshness)
	if err != nil {
		return nil, err
	}
	return k.LogIn(ctx, credentials, freshness)
}

// LogIn is View for credentials that have been read.
func (k *APIKeys) LogIn(
	ctx context.Context, credentials ibm.Credentials, freshness cloud.Freshness,
) (*ibm.View, error) {
	ibmClient, err := k.clients.For(credentials, func() (*ibm.Client, error) {
		return ibm.NewClient(credentials, k.Network)
	})
	if err != nil {
		return nil, lifecycle.Stalled(cloud.ReasonBadCredentials, "%v", err)
	}
	view, err := ibmClient.View(ctx, freshness)
	if err != nil {
		return nil, cloud.Classify(view.View, err)
	}
	return view, nil
}

// Read returns the credentials that View logs in with.
func (k *APIKeys) Read(ctx context.Context, key client.ObjectKey, freshness cloud.Freshness) (ibm.Credentials, error) {
	if key.Name == "" {
		return k.fromEnvironment()
	}
	reader := k.Hub
	if freshness == cloud.Fresh {
		reader = k.Live // The Secret may have been changed a moment ago.
	}

	var secret corev1.Secret
	err := reader.Get(ctx, key, &secret)
	if apierrors.IsNotFound(err) {
		return ibm.Credentials{}, lifecycle.Stalled(cloud.ReasonNoCredentials,
			"there is no Secret %s; create it with the key %s", key, KeyField)
	}
	if err != nil {
		return ibm.Credentials{}, err
	}
	return FromSecret(&secret)
}

// FromSecret reads the credentials in a Secret. The endpoints come from the Secret too, never from the hub's
// environment, so that neither of the two can redirect the other's API key.
func FromSecret(secret *corev1.Secret) (ibm.Credentials, error) {
	// A value made with echo or an editor ends in a line break that is no part of it.
	field := func(name string) string { return strings.TrimSpace(string(secret.Data[name])) }
	source := "Secret " + client.ObjectKeyFromObject(secret).String()

	credentials, err := parse(source, field(KeyField), secret.Data[FileField], field)
	if err != nil {
		return ibm.Credentials{}, err
	}
	if credentials.APIKey == "" {
		return credentials, lifecycle.Stalled(cloud.ReasonBadCredentials,
			"%s needs the key %s, or %s with a line IBMCLOUD_APIKEY=...", source, KeyField, FileField)
	}
	return credentials, nil
}

// fromEnvironment reads the hub's own credentials.
func (k *APIKeys) fromEnvironment() (ibm.Credentials, error) {
	apiKey := strings.TrimSpace(k.Getenv("IBMCLOUD_API_KEY"))
	var file []byte
	if path := k.Getenv("IBM_CREDENTIALS_FILE"); apiKey == "" && path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			stalled := lifecycle.Stalled(cloud.ReasonNoCredentials, "IBM_CREDENTIALS_FILE: %v", err)
			return ibm.Credentials{}, stalled.CheckAfter(cloud.IdleInterval)
		}
		file = content
	}

	credentials, err := parse("the hub's environment", apiKey, file, k.Getenv)
	if err != nil {
		return ibm.Credentials{}, err
	}
	if credentials.APIKey == "" {
		return credentials, lifecycle.Stalled(cloud.ReasonNoCredentials, "there are no credentials; set "+
			"spec.credentialsSecretRef of the IBMPowerVSCluster, or run `slipway up` with IBMCLOUD_API_KEY set")
	}
	return credentials, nil
}

// parse reads an ibm-credentials.env file. apiKey and the variables of override take precedence over the file's lines.
// source says in messages where all that came from.
func parse(source, apiKey string, file []byte, override func(string) string) (ibm.Credentials, error) {
	invalid := func(problem string) (ibm.Credentials, error) {
		return ibm.Credentials{}, lifecycle.Stalled(cloud.ReasonBadCredentials, "%s: %s", source, problem)
	}

	parsed, err := ini.LoadSources(ini.LoadOptions{KeyValueDelimiters: "=", SpaceBeforeInlineComment: true}, file)
	if err != nil {
		// The library's error quotes the line, which may be the API key.
		return invalid("each line of the credentials file must be NAME=value")
	}
	lines := parsed.Section("").KeysHash()
	variable := func(name string) string { return cmp.Or(override(name), lines[name], lines["export "+name]) }

	authType := cmp.Or(variable("IBMCLOUD_AUTH_TYPE"), variable("IBMCLOUD_AUTHTYPE"), "iam")
	if !strings.EqualFold(authType, "iam") {
		return invalid("IBMCLOUD_AUTH_TYPE must be iam")
	}
	endpoints, insecure := ibm.ReadEndpoints(variable)
	if insecure != "" {
		return invalid(insecure + " must be an https URL, or http on loopback")
	}
	apiKey = cmp.Or(apiKey, variable("IBMCLOUD_APIKEY"), variable("IBMCLOUD_API_KEY"))
	if strings.ContainsFunc(apiKey, unicode.IsSpace) {
		return invalid("the API key has a space or a line break in it")
	}
	return ibm.Credentials{APIKey: apiKey, Endpoints: endpoints}, nil
}
