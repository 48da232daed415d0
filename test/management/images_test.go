//go:build linux

package management

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// serveImages builds the images that a worker needs, under the names that Slipway gives them in a mirror.
// It has none of CoreDNS.
func serveImages(t *testing.T, version string) {
	t.Helper()
	serve(t, registryHost, registry.New(registry.Logger(log.New(io.Discard, "", 0))))

	base := read(t, filepath.Join(*workerDir, "base.tar"))
	busybox := layerWith(t, "busybox", extract(t, base, "./bin/busybox"))
	agent := read(t, filepath.Join(filepath.Dir(testenv.Binary(t)), "programs", "agent"))
	push(t, "pause:1", []string{"/busybox", "sleep", "999999"}, busybox)
	push(t, "probe:1", nil, busybox)
	push(t, "kas-network-proxy/proxy-agent:v0.36.0", nil, base, layerWith(t, "proxy-agent", agent))
	push(t, "kube-proxy:"+version, nil, base, iptablesLinks(t),
		layerWith(t, "usr/local/bin/kube-proxy", read(t, kubernetesProgram("kube-proxy"))))
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return content
}

func extract(t *testing.T, archive []byte, file string) []byte {
	t.Helper()
	reader := tar.NewReader(bytes.NewReader(archive))
	for {
		header, err := reader.Next()
		require.NoError(t, err, file)
		if header.Name == file {
			content, err := io.ReadAll(reader)
			require.NoError(t, err)
			return content
		}
	}
}

// layerWith returns a tar archive with one program.
func layerWith(t *testing.T, file string, content []byte) []byte {
	t.Helper()
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	require.NoError(t, writer.WriteHeader(&tar.Header{Name: file, Mode: 0o755, Size: int64(len(content))}))
	_, err := writer.Write(content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return archive.Bytes()
}

// iptablesLinks returns the links that Debian's package makes only when it is installed.
func iptablesLinks(t *testing.T) []byte {
	t.Helper()
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, program := range []string{"iptables", "iptables-save", "iptables-restore"} {
		link := &tar.Header{Name: "usr/sbin/" + program, Typeflag: tar.TypeSymlink, Linkname: "xtables-nft-multi"}
		require.NoError(t, writer.WriteHeader(link))
	}
	require.NoError(t, writer.Close())
	return archive.Bytes()
}

func push(t *testing.T, reference string, entrypoint []string, archives ...[]byte) {
	t.Helper()
	config := v1.Config{Entrypoint: entrypoint, Env: []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: "amd64", Config: config, RootFS: v1.RootFS{Type: "layers"},
	})
	require.NoError(t, err)
	for _, archive := range archives {
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
		// The emulated machine would take minutes to decompress it.
		layer, err := tarball.LayerFromOpener(open, tarball.WithCompressionLevel(gzip.NoCompression))
		require.NoError(t, err)
		image, err = mutate.AppendLayers(image, layer)
		require.NoError(t, err)
	}

	target, err := name.ParseReference(registryHost+"/"+reference, name.Insecure)
	require.NoError(t, err)
	require.NoError(t, remote.Write(target, image))
}
