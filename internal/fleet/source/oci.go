package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

func parseReference(request Request) (registry.Reference, error) {
	reference, err := registry.ParseReference(request.Location[len(ociPrefix):])
	if err != nil {
		return reference, refuse(
			"is not a valid reference; write oci://registry/repository:tag, or @sha256:... for a digest")
	}
	if err := checkHost(hostname(reference)); err != nil {
		return reference, err
	}

	hasTagOrDigest := reference.Reference != ""
	if !hasTagOrDigest {
		// A tag cannot contain a plus, so Helm writes an underscore instead.
		reference.Reference = strings.ReplaceAll(request.ChartVersion, "+", "_")
	}
	return reference, request.checkChartVersion(hasTagOrDigest)
}

func hostname(reference registry.Reference) string {
	return (&url.URL{Host: reference.Registry}).Hostname()
}

// openArtifact connects to an artifact's repository, and reads the artifact's manifest.
func openArtifact(ctx context.Context, request Request) (*remote.Repository, ocispec.Manifest, error) {
	repository, err := newRepository(request)
	if err != nil {
		return nil, ocispec.Manifest{}, err
	}

	manifest, err := pullManifest(ctx, repository, request.Digest)
	// As in Docker, a registry on loopback may do without TLS.
	if errors.Is(err, http.ErrSchemeMismatch) {
		if !isLoopback(hostname(repository.Reference)) {
			return nil, manifest, refuse("the registry speaks plain HTTP, which is accepted only on loopback")
		}
		repository.PlainHTTP = true
		manifest, err = pullManifest(ctx, repository, request.Digest)
	}
	return repository, manifest, registryError(err)
}

func newRepository(request Request) (*remote.Repository, error) {
	reference, err := parseReference(request)
	if err != nil {
		return nil, err
	}
	client, err := NewClient(request.Credentials.CA, request.NoLoopback)
	if err != nil {
		return nil, err
	}

	login := auth.Credential{
		Username:    request.Credentials.Username,
		Password:    request.Credentials.Password,
		AccessToken: request.Credentials.Token,
	}
	return &remote.Repository{
		Reference: reference,
		Client: &auth.Client{
			Client:     client,
			Cache:      auth.NewCache(),
			Credential: auth.StaticCredential(reference.Registry, login),
		},
	}, nil
}

func pullArtifact(ctx context.Context, request Request, decrypter *sops.Decrypter) ([]document.File, error) {
	repository, manifest, err := openArtifact(ctx, request)
	if err != nil {
		return nil, err
	}
	if manifest.Config.MediaType == helmConfigType {
		return nil, refuse("is a Helm chart; give it as helm.chart")
	}
	files, err := pullLayers(ctx, repository, manifest.Layers, decrypter)
	return files, registryError(err)
}

func pullManifest(ctx context.Context, repository *remote.Repository, digest string) (ocispec.Manifest, error) {
	reference := repository.Reference.ReferenceOrDefault()
	descriptor, text, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return ocispec.Manifest{}, err
	}
	if digest != "" && descriptor.Digest.String() != digest {
		return ocispec.Manifest{}, refuse("has the digest %s, not the wanted %s", descriptor.Digest, digest)
	}

	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil || len(manifest.Layers) == 0 {
		return ocispec.Manifest{}, refuse("is not an artifact with layers, but %s", descriptor.MediaType)
	}
	return manifest, nil
}

// pullLayers reads tarballs, as `flux push artifact` makes them, and plain files, as `oras push` does.
func pullLayers(
	ctx context.Context, repository *remote.Repository, layers []ocispec.Descriptor, decrypter *sops.Decrypter,
) ([]document.File, error) {
	var files document.Collector
	budget := int64(document.MaxBytes)
	for i, layer := range layers {
		// oras labels a plain file as a tar, so only gzip in the type or the name says that a layer is an archive.
		title := layer.Annotations[ocispec.AnnotationTitle]
		archive := strings.HasSuffix(layer.MediaType, "gzip") || isGzipName(title)
		if !archive && title != "" && !document.IsManifest(title) {
			continue
		}
		if layer.Size < 0 || layer.Size > budget {
			return nil, document.ErrTooLarge
		}
		budget -= layer.Size
		blob, err := content.FetchAll(ctx, repository.Blobs(), layer)
		if err != nil {
			return nil, err
		}
		if archive {
			err = unpack(&files, bytes.NewReader(blob), decrypter)
		} else {
			err = files.Add(cmp.Or(title, fmt.Sprintf("layer %d", i+1)), bytes.NewReader(blob))
		}
		if err != nil {
			return nil, err
		}
	}
	return files.Files, nil
}

// registryError turns an error of the registry client into the error that a plain download would give.
func registryError(err error) error {
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return statusError(response.StatusCode)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return statusError(http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError(http.StatusUnauthorized)
	case errors.Is(err, errdef.ErrSizeExceedsLimit), errors.Is(err, content.ErrMismatchedDigest):
		return &RefusedError{err}
	}
	return err
}
