package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-fleet/slipway/internal/providers/rosa/workload"
)

const (
	// passwordKey is the key of the password in its Secret.
	passwordKey = "value"
	// passwordSetAnnotation on that Secret says when the password was sent to the Red Hat API.
	passwordSetAnnotation = "slipway.dev/password-set"
	// passwordRollout is how long a cluster may take to accept a new password. If the password is rejected after
	// that, somebody has changed it.
	passwordRollout = 15 * time.Minute
)

func (a adminAccess) adminName() string { return a.rosaCluster.Spec.RosaClusterName + "-capi-admin" }

// renewByLogin keeps an administrator's password, and logs in with it for a new token if the kubeconfig is due.
func (a adminAccess) renewByLogin(ctx context.Context, stored *corev1.Secret, due bool) error {
	password, err := a.ensurePassword(ctx)
	if err != nil || !due {
		return err
	}

	loginErr := a.logIn(ctx, stored, string(password.Data[passwordKey]))
	// ErrRejected is also the error if the user is no longer an administrator. sendPassword repairs both causes.
	setAt, _ := time.Parse(time.RFC3339, password.Annotations[passwordSetAnnotation])
	if errors.Is(loginErr, workload.ErrRejected) && time.Since(setAt) > passwordRollout {
		if err := a.sendPassword(ctx, password); err != nil {
			return err
		}
	}
	return loginErr
}

func (a adminAccess) logIn(ctx context.Context, stored *corev1.Secret, password string) error {
	server := a.rosaCluster.APIURL
	user := a.adminName()
	token, err := workload.LogIn(ctx, a.credentials.Network, server, user, password)
	if err != nil {
		return err
	}

	name := a.rosaCluster.Spec.RosaClusterName
	file := clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: server, CertificateAuthorityData: a.credentials.ClusterCA},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token.Value}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user}},
		CurrentContext: name,
	}
	content, lifetime, err := workload.WithDeliveryAccount(ctx, file, token.Lifetime)
	if err != nil {
		return err
	}
	return a.storeKubeconfig(ctx, content, lifetime, stored)
}

// ensurePassword stores a password in its Secret before sending it. If the Secret is lost, a new password is set.
func (a adminAccess) ensurePassword(ctx context.Context) (*corev1.Secret, error) {
	password, err := a.secrets.Get(ctx, "admin-password")
	if err != nil {
		return nil, err
	}

	if len(password.Data[passwordKey]) == 0 {
		// The API requires letters of both cases, and a digit or a symbol.
		data := map[string][]byte{passwordKey: []byte("Sw-" + rand.Text())}
		if err := a.secrets.Put(ctx, password, data, map[string]string{passwordSetAnnotation: ""}); err != nil {
			return nil, err
		}
	}
	if password.Annotations[passwordSetAnnotation] == "" {
		if err := a.sendPassword(ctx, password); err != nil {
			return nil, err
		}
	}
	return password, nil
}

func (a adminAccess) sendPassword(ctx context.Context, password *corev1.Secret) error {
	if err := a.api.SetAdmin(ctx, a.rosaCluster.ID, a.adminName(), string(password.Data[passwordKey])); err != nil {
		return fmt.Errorf("setting the administrator's password: %w", err)
	}
	annotations := map[string]string{passwordSetAnnotation: time.Now().UTC().Format(time.RFC3339)}
	return a.secrets.Put(ctx, password, password.Data, annotations)
}
