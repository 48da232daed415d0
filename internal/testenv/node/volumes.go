//go:build linux

package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (p *pod) volumeDir(name string) string { return filepath.Join(p.dir, "volumes", name) }

// writeVolumes brings the pod's volumes up to date. It fails while something that they refer to is missing.
func (p *pod) writeVolumes(ctx context.Context) error {
	for _, dir := range []string{"root", "volumes"} {
		if err := os.MkdirAll(filepath.Join(p.dir, dir), 0o700); err != nil {
			return err
		}
	}
	for _, volume := range p.Spec.Volumes {
		if err := p.writeVolume(ctx, volume); err != nil {
			return err
		}
	}
	return nil
}

func (p *pod) writeVolume(ctx context.Context, volume corev1.Volume) error {
	dir := p.volumeDir(volume.Name)
	var files map[string][]byte
	var err error
	switch {
	case volume.PersistentVolumeClaim != nil:
		return p.linkClaim(ctx, volume.PersistentVolumeClaim.ClaimName, dir)
	case volume.Secret != nil:
		files, err = p.secretFiles(ctx, volume.Secret)
	case volume.Projected != nil:
		files, err = p.projectedFiles(ctx, volume)
	}
	if err != nil {
		return err
	}

	errs := []error{os.MkdirAll(dir, 0o700)}
	for name, content := range files {
		current, _ := os.ReadFile(filepath.Join(dir, name))
		if !bytes.Equal(current, content) {
			errs = append(errs, renameio.WriteFile(filepath.Join(dir, name), content, 0o600))
		}
	}
	return errors.Join(errs...)
}

// linkClaim gives a volume a folder that outlives the pod.
func (p *pod) linkClaim(ctx context.Context, name, link string) error {
	var claim corev1.PersistentVolumeClaim
	if err := p.node.cache.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: name}, &claim); err != nil {
		return err
	}
	dir := p.node.ClaimDir(claim.UID)
	return errors.Join(os.MkdirAll(dir, 0o700), renameio.Symlink(dir, link))
}

func (p *pod) secretFiles(ctx context.Context, source *corev1.SecretVolumeSource) (map[string][]byte, error) {
	var secret corev1.Secret
	err := p.node.cache.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: source.SecretName}, &secret)
	if err != nil || len(source.Items) == 0 {
		return secret.Data, err
	}

	files := map[string][]byte{}
	for _, item := range source.Items {
		content, exists := secret.Data[item.Key]
		if !exists {
			return nil, fmt.Errorf("the Secret %s has no key %s", secret.Name, item.Key)
		}
		files[item.Path] = content
	}
	return files, nil
}

// projectedFiles knows the sources of a ServiceAccount's volume.
func (p *pod) projectedFiles(ctx context.Context, volume corev1.Volume) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, source := range volume.Projected.Sources {
		switch {
		case source.ServiceAccountToken != nil:
			token, err := p.token(ctx, volume.Name, source.ServiceAccountToken)
			if err != nil {
				return nil, err
			}
			files[source.ServiceAccountToken.Path] = token
		case source.ConfigMap != nil:
			files[corev1.ServiceAccountRootCAKey] = p.node.cluster.Config.CAData
		case source.DownwardAPI != nil:
			files[corev1.ServiceAccountNamespaceKey] = []byte(p.Namespace)
		}
	}
	return files, nil
}

// token requests a token once for each volume. It outlives any test.
func (p *pod) token(ctx context.Context, volume string, source *corev1.ServiceAccountTokenProjection) ([]byte, error) {
	stored, _ := p.tokens.Load(volume)
	if token, ok := stored.([]byte); ok {
		return token, nil
	}

	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(24 * 60 * 60))
	request.Spec.BoundObjectRef = &authenticationv1.BoundObjectReference{
		APIVersion: "v1", Kind: "Pod", Name: p.Name, UID: p.UID,
	}
	if source.Audience != "" {
		request.Spec.Audiences = []string{source.Audience}
	}
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Spec.ServiceAccountName},
	}
	if err := p.node.cluster.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, err
	}
	p.tokens.Store(volume, []byte(request.Status.Token))
	return []byte(request.Status.Token), nil
}
