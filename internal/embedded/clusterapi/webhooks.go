package clusterapi

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
)

// Webhooks is where Cluster API's webhooks listen.
type Webhooks struct {
	Port int32 `json:"port"`
	// Token is the first segment of every path. An API server cannot present a client certificate to a conversion
	// webhook, so the URL is the credential. Only the hub's administrators can read it.
	Token string `json:"token"`
	// ControlPlaneDir is the folder of the hub's control plane, whose serving certificate the webhooks share.
	ControlPlaneDir string `json:"-"`
	// CA signed that certificate.
	CA []byte `json:"-"`
}

func (w Webhooks) url(path string) string {
	return fmt.Sprintf("https://%s:%d/%s%s", local.Host, w.Port, w.Token, path)
}

// Server returns the webhook server, which serves only paths that start with the token.
func (w Webhooks) Server() webhook.Server {
	server := webhook.NewServer(webhook.Options{
		Host:     local.Host,
		Port:     int(w.Port),
		CertDir:  local.FilePath(w.ControlPlaneDir, ""),
		CertName: controlplane.ServingCertFile,
		KeyName:  controlplane.ServingKeyFile,
	})
	return prefixedServer{Server: server, prefix: "/" + w.Token}
}

// prefixedServer registers every handler below a path prefix.
type prefixedServer struct {
	webhook.Server
	prefix string
}

func (s prefixedServer) Register(path string, hook http.Handler) {
	// Every kind registers the same conversion path. controller-runtime's own check for duplicates
	// does not know the prefix.
	request := &http.Request{URL: &url.URL{Path: s.prefix + path}}
	if mux := s.WebhookMux(); mux != nil {
		if _, pattern := mux.Handler(request); pattern != "" {
			return
		}
	}
	s.Server.Register(s.prefix+path, hook)
}

// Get requests a path from the running server. A status other than 200 is an error with the response's text.
func (w Webhooks) Get(ctx context.Context, path string) error {
	_, err := w.Read(ctx, path, 10*time.Second)
	return err
}

// Read is Get for a caller that needs the response.
func (w Webhooks) Read(ctx context.Context, path string, timeout time.Duration) ([]byte, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(w.CA)
	client := http.Client{
		Timeout: timeout,
		Transport: &http.Transport{
			TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13},
			DisableKeepAlives: true,
		},
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, w.url(path), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, ErrNotServing
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(strings.TrimSpace(string(text)))
	}
	return text, err
}

// ErrNotServing means that nothing answers at the webhooks' address.
var ErrNotServing = errors.New("waiting for the manager to serve")

// ConfigureCRD adds what Cluster API's generated CRDs lack: the contract label, or the conversion webhook.
func (w Webhooks) ConfigureCRD(crd *apiextensionsv1.CustomResourceDefinition) {
	if crd.Spec.Group == bootstrapv1.GroupVersion.Group {
		crd.Labels = map[string]string{clusterv1.GroupVersion.String(): bootstrapv1.GroupVersion.Version}
	}
	if crd.Spec.Group != clusterv1.GroupVersion.Group || len(crd.Spec.Versions) < 2 {
		return
	}
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig: &apiextensionsv1.WebhookClientConfig{
				URL:      new(w.url("/convert")),
				CABundle: w.CA,
			},
		},
	}
}

// Configurations returns the objects that send Cluster API's kinds through its admission webhooks.
func (w Webhooks) Configurations() (
	*admissionv1.MutatingWebhookConfiguration,
	*admissionv1.ValidatingWebhookConfiguration,
) {
	name := metav1.ObjectMeta{Name: "slipway-cluster-api"}
	mutating := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: name}
	validating := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: name}

	coreKinds := []string{
		"cluster",
		"machine",
		"machineset",
		"machinedeployment",
		"machinepool",
		"machinehealthcheck",
		"machinedrainrule",
	}
	for _, kind := range coreKinds {
		hook := w.admission("validate", clusterv1.GroupVersion, kind)
		validating.Webhooks = append(validating.Webhooks, hook)
		if kind == "machinedrainrule" {
			continue // This kind has no defaulting webhook.
		}
		hook = w.admission("mutate", clusterv1.GroupVersion, kind)
		mutating.Webhooks = append(mutating.Webhooks, admissionv1.MutatingWebhook{
			Name:                    hook.Name,
			ClientConfig:            hook.ClientConfig,
			Rules:                   hook.Rules,
			SideEffects:             hook.SideEffects,
			AdmissionReviewVersions: hook.AdmissionReviewVersions,
		})
	}

	for _, kind := range []string{"kubeadmconfig", "kubeadmconfigtemplate"} {
		validating.Webhooks = append(validating.Webhooks, w.admission("validate", bootstrapv1.GroupVersion, kind))
	}
	return mutating, validating
}

func (w Webhooks) admission(verb string, gv schema.GroupVersion, kind string) admissionv1.ValidatingWebhook {
	path := fmt.Sprintf("/%s-%s-%s-%s", verb, strings.ReplaceAll(gv.Group, ".", "-"), gv.Version, kind)
	return admissionv1.ValidatingWebhook{
		Name:         fmt.Sprintf("%s.%s.%s", verb, kind, gv.Group),
		ClientConfig: admissionv1.WebhookClientConfig{URL: new(w.url(path)), CABundle: w.CA},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
			Rule: admissionv1.Rule{
				APIGroups:   []string{gv.Group},
				APIVersions: []string{gv.Version},
				Resources:   []string{kind + "s"},
			},
		}},
		SideEffects:             new(admissionv1.SideEffectClassNone),
		AdmissionReviewVersions: []string{"v1"},
	}
}
