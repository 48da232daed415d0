package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// FuzzUnpack requires an archive with any two entries, cut off anywhere, either to be refused or to give only files
// inside its own folder.
func FuzzUnpack(f *testing.F) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	f.Add("a.yaml", "b/c.json", object, byte(tar.TypeReg), uint16(0))
	f.Add("a.yaml", "../b.yaml", object, byte(tar.TypeReg), uint16(0))
	f.Add("a.yaml", "b.yaml", "../outside", byte(tar.TypeSymlink), uint16(0))
	f.Add("a.yaml", "a.yaml/b.yaml", object, byte(tar.TypeReg), uint16(4))
	f.Add("a.yaml", "kustomization.yaml", "resources: [a.yaml, ../a.yaml]", byte(tar.TypeReg), uint16(0))
	f.Fuzz(func(t *testing.T, first, second, content string, kind byte, cut uint16) {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		archive := tar.NewWriter(zipper)
		add := func(header tar.Header, content string) error {
			if header.Typeflag != tar.TypeReg {
				header.Linkname = content
				return archive.WriteHeader(&header)
			}
			header.Size = int64(len(content))
			if err := archive.WriteHeader(&header); err != nil {
				return err
			}
			_, err := archive.Write([]byte(content))
			return err
		}
		err := errors.Join(
			add(tar.Header{Name: first, Typeflag: tar.TypeReg}, object),
			add(tar.Header{Name: second, Typeflag: kind}, content),
			archive.Close(),
			zipper.Close(),
		)
		if err != nil {
			t.Skip("no archive has such entries")
		}

		var files document.Collector
		err = unpack(&files, bytes.NewReader(packed.Bytes()[:max(0, packed.Len()-int(cut))]), &sops.Decrypter{})
		require.True(t, cut == 0 || err != nil, "an archive that is cut off was accepted")
		for _, file := range files.Files {
			require.True(t, filepath.IsLocal(file.Name), file.Name)
		}
	})
}
