// Package kubeconfig reads untrusted kubeconfigs.
package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var errNotKubeconfig = errors.New("is not a kubeconfig")

// Parse reads a kubeconfig that came from a Secret. Whoever can write that Secret must not thereby
// run a program on the hub or read one of its files. The errors never quote the content.
func Parse(content []byte, contextName string) (*rest.Config, error) {
	file, err := Only(content, contextName)
	if err != nil {
		return nil, err
	}
	return restConfigOf(file)
}

func restConfigOf(file *clientcmdapi.Config) (*rest.Config, error) {
	overrides := &clientcmd.ConfigOverrides{}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, file.CurrentContext, overrides, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("is not a valid kubeconfig: %w", err)
	}

	if _, err := rest.TLSConfigFor(config); err != nil {
		return nil, fmt.Errorf("holds a certificate or key that cannot be used: %w", err)
	}
	return config, nil
}

// DeliveryContext is a further context in the kubeconfig of a cluster that does not let its administrator do all that
// add-ons need.
const DeliveryContext = "slipway-delivery"

// ParseForDelivery is Parse, but prefers DeliveryContext to the current context.
func ParseForDelivery(content []byte, contextName string) (*rest.Config, error) {
	file, err := clientcmd.Load(content)
	if err != nil {
		return nil, errNotKubeconfig
	}
	if contextName == "" && file.Contexts[DeliveryContext] != nil {
		contextName = DeliveryContext
	}
	file, err = reduce(file, contextName)
	if err != nil {
		return nil, err
	}
	return restConfigOf(file)
}

// Only reduces an untrusted kubeconfig to one context, which becomes the current one. Other credentials are dropped.
func Only(content []byte, contextName string) (*clientcmdapi.Config, error) {
	file, err := clientcmd.Load(content)
	if err != nil {
		return nil, errNotKubeconfig
	}
	return reduce(file, contextName)
}

func reduce(file *clientcmdapi.Config, contextName string) (*clientcmdapi.Config, error) {
	names := slices.Sorted(maps.Keys(file.Contexts))
	contextName = cmp.Or(contextName, file.CurrentContext)
	if contextName == "" && len(names) == 1 {
		contextName = names[0]
	}
	chosen := file.Contexts[contextName]
	if chosen == nil {
		return nil, fmt.Errorf("has no context %q; set kubeconfig.context to one of %q", contextName, names)
	}

	cluster := file.Clusters[chosen.Cluster]
	user := cmp.Or(file.AuthInfos[chosen.AuthInfo], &clientcmdapi.AuthInfo{})
	if cluster == nil || cluster.Server == "" {
		return nil, fmt.Errorf("has no server for the context %q", contextName)
	}
	if field := forbiddenField(cluster, user); field != "" {
		return nil, fmt.Errorf(
			"uses %s, but a stored kubeconfig may not run a program or name a file; "+
				"use `slipway import`, which makes one that needs neither",
			field)
	}

	return &clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{chosen.Cluster: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{chosen.AuthInfo: user},
		Contexts:       map[string]*clientcmdapi.Context{contextName: chosen},
		CurrentContext: contextName,
	}, nil
}

// forbiddenField names a field that runs a program or reads a file, or returns "".
func forbiddenField(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) string {
	switch {
	case user.Exec != nil:
		return "exec"
	case user.AuthProvider != nil:
		return "auth-provider"
	case user.TokenFile != "":
		return "tokenFile"
	case user.ClientCertificate != "":
		return "client-certificate"
	case user.ClientKey != "":
		return "client-key"
	case cluster.CertificateAuthority != "":
		return "certificate-authority"
	}
	return ""
}
