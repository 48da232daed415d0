// Package access finds the Red Hat credentials and the AWS identity that the ROSA kinds use.
package access

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// Namespace is the manager's namespace, which holds the credentials that all namespaces share.
	Namespace     = objectmeta.SystemNamespace
	defaultSecret = "rosa-creds-secret"
)

// Environment is everything through which the ROSA controllers reach the world outside the hub.
type Environment struct {
	cloud.Environment
	// AWS returns the hub's own AWS identity.
	AWS func(ctx context.Context, region string) (aws.Config, error)
	// ClusterCA, if set, is the CA to trust for the clusters' API servers instead of the public CAs.
	ClusterCA []byte
}

// RealEnvironment uses the real network, and this process's environment variables and AWS credentials.
func RealEnvironment() Environment {
	return Environment{
		Environment: cloud.Environment{Network: http.DefaultTransport, Getenv: os.Getenv},
		AWS: func(ctx context.Context, region string) (aws.Config, error) {
			return config.LoadDefaultConfig(ctx, config.WithRegion(region))
		},
	}
}

// WithoutCredentials uses a network, and has neither environment variables nor an AWS identity of its own.
func WithoutCredentials(network http.RoundTripper) Environment {
	none := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, errNoOwnIdentity
	})
	return Environment{
		Environment: cloud.Environment{Network: network, Getenv: func(string) string { return "" }},
		AWS: func(_ context.Context, region string) (aws.Config, error) {
			return aws.Config{Region: region, Credentials: none, HTTPClient: &http.Client{Transport: network}}, nil
		},
	}
}

var errNoOwnIdentity = errors.New("it needs an AWS identity in its environment, or spec.identityRef")

// Credentials connects to the Red Hat API. All controllers share it, so there is one client per set of credentials.
type Credentials struct {
	Environment
	// Hub reads from the cache, and Live from the API server.
	Hub, Live client.Reader

	clients cloud.Clients[redhat.Credentials, *redhat.Client]
	// amazon is by region, and by the versions of the objects that make up an identity.
	amazon cloud.Clients[string, *amazon.Client]
}

// View connects to the Red Hat API with an object's credentials.
func (c *Credentials) View(
	ctx context.Context,
	user client.Object,
	freshness cloud.Freshness,
) (*redhat.View, error) {
	reader := c.Hub
	if freshness == cloud.Fresh {
		reader = c.Live // The Secret may have been changed a moment ago.
	}
	secret, err := SecretInUse(ctx, reader, user)
	if err != nil {
		return nil, err
	}
	credentials, err := readCredentials(user, secret, c.Getenv)
	if err != nil {
		return nil, err
	}

	api, err := c.clients.For(credentials, func() (*redhat.Client, error) {
		return redhat.NewClient(credentials, c.Network)
	})
	if err != nil {
		// The SDK's error is left out, because it may quote the token.
		return nil, lifecycle.Stalled(cloud.ReasonBadCredentials,
			"the token is not an access, refresh or offline token of Red Hat's")
	}
	return api.View(freshness), nil
}

// readCredentials reads the Secret. If that is nil, and the spec names none, it reads the environment variables.
func readCredentials(
	user client.Object,
	secret *corev1.Secret,
	getenv func(string) string,
) (redhat.Credentials, error) {
	var found redhat.Credentials
	if secret != nil {
		found = fromSecret(secret)
		if !isComplete(found) {
			return found, lifecycle.Stalled(cloud.ReasonBadCredentials,
				"Secret %s/%s needs the keys ocmClientID and ocmClientSecret, or ocmToken",
				secret.Namespace, secret.Name)
		}
	} else {
		found = fromEnvironment(getenv)
		if _, isNamed := namedSecret(user); isNamed || found.Token == "" {
			return found, lifecycle.Stalled(cloud.ReasonNoCredentials,
				"there are no credentials; create Secret %s "+
					"with the keys ocmClientID and ocmClientSecret of a Red Hat service account",
				Secrets(user)[0])
		}
	}

	found.APIURL = cmp.Or(found.APIURL, redhat.DefaultAPIURL)
	found.TokenURL = cmp.Or(found.TokenURL, redhat.DefaultTokenURL)
	if !cloud.IsSecureURL(found.APIURL) || !cloud.IsSecureURL(found.TokenURL) {
		return found, lifecycle.Stalled(cloud.ReasonBadCredentials,
			"ocmApiUrl and ocmTokenUrl must be https URLs, or http on loopback")
	}
	return found, nil
}

func fromSecret(secret *corev1.Secret) redhat.Credentials {
	found := redhat.Credentials{
		ClientID:     secretValue(secret, "ocmClientID"),
		ClientSecret: secretValue(secret, "ocmClientSecret"),
		APIURL:       secretValue(secret, "ocmApiUrl"),
		TokenURL:     secretValue(secret, "ocmTokenUrl"),
	}
	if found.ClientID == "" {
		found.Token = secretValue(secret, "ocmToken")
	}
	return found
}

func fromEnvironment(getenv func(string) string) redhat.Credentials {
	return redhat.Credentials{
		Token:    getenv("OCM_TOKEN"),
		APIURL:   getenv("OCM_API_URL"),
		TokenURL: getenv("OCM_TOKEN_URL"),
	}
}

// isComplete is true of both halves of a service account, and of a token with neither half.
func isComplete(found redhat.Credentials) bool {
	if found.ClientID != "" {
		return found.ClientSecret != ""
	}
	return found.ClientSecret == "" && found.Token != ""
}

// secretValue trims the line break that echo or an editor leaves at the end of a value.
func secretValue(secret *corev1.Secret, key string) string {
	return strings.TrimSpace(string(secret.Data[key]))
}
