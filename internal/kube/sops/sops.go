// Package sops decrypts YAML and JSON files that SOPS has encrypted for age keys, and checks their MAC.
package sops

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const metadataKey = "sops"

// DecryptedField marks an object that had encrypted values. It is a field at the top of the object, so that it passes
// through Kustomize. Its value is a secret of the file, which keeps a weak password from being guessed from a digest.
// The field must never be sent to a cluster.
const DecryptedField = "slipway.dev/decrypted"

// operatorGroup is that of an operator whose objects carry SOPS data, which the operator decrypts on the cluster.
const operatorGroup = "isindir.github.com/"

var (
	mac         = regexp.MustCompile(`(?m)^\s*"?mac"?: ?["']?ENC\[AES256_GCM,|"mac":\s*"ENC\[AES256_GCM,`)
	macOfDotenv = regexp.MustCompile(`(?m)^(sops_mac|mac *)= *ENC\[AES256_GCM,`)
)

// IsEncrypted reports whether a parsed document is still encrypted.
func IsEncrypted(document map[string]any) bool {
	apiVersion, _ := document["apiVersion"].(string)
	stated, _ := document[metadataKey].(map[string]any)
	return stated["mac"] != nil && !strings.HasPrefix(apiVersion, operatorGroup)
}

// Decrypter decrypts files, and remembers their secret values to keep them out of messages.
type Decrypter struct {
	Keys    Keys
	secrets []string
}

// Manifests returns a file of Kubernetes objects decrypted, or unchanged if it is not encrypted. Only Secrets may have
// encrypted values, and those get DecryptedField. Each document stays at its line.
func (d *Decrypter) Manifests(content []byte) ([]byte, error) {
	file, err := d.decrypt(content)
	if file == nil {
		return content, err
	}
	for _, doc := range file.documents {
		if !doc.hadEncrypted {
			continue
		}
		if scalarAt(doc.root, "kind") != "Secret" || scalarAt(doc.root, "apiVersion") != "v1" {
			return nil, fmt.Errorf("the document at line %d has encrypted values and is not a Secret, "+
				"so they would be stored in the open; move them to a Secret or to a values file", doc.root.Line)
		}
		doc.root.Content = append(doc.root.Content, stringNode(DecryptedField), stringNode(file.salt))
	}
	return file.encode()
}

// Values returns a Helm values file decrypted, or unchanged if it is not encrypted. The ID is empty for such a file.
// For an encrypted one it changes with each edit, and says nothing about the values.
func (d *Decrypter) Values(content []byte) (plain []byte, id string, _ error) {
	file, err := d.decrypt(content)
	if file == nil {
		return content, "", err
	}
	plain, err = file.encode()
	return plain, file.id, err
}

// Mask takes every value that has been decrypted out of a message.
func (d *Decrypter) Mask(message string) string {
	// The longest go first, since one value may contain another.
	slices.SortFunc(d.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range d.secrets {
		message = strings.ReplaceAll(message, secret, "***")
	}
	return message
}

// Reveals reports whether a text holds a decrypted value that is not also among what is public.
func (d *Decrypter) Reveals(text string, public []byte) bool {
	return strings.Contains(text, DecryptedField) || slices.ContainsFunc(d.secrets, func(secret string) bool {
		return strings.Contains(text, secret) && !bytes.Contains(public, []byte(secret))
	})
}

type decryptedFile struct {
	documents []decryptedDocument
	salt, id  string
}

type decryptedDocument struct {
	root         *yaml.Node
	hadEncrypted bool
}

// decrypt returns no file for text that is not encrypted.
func (d *Decrypter) decrypt(content []byte) (*decryptedFile, error) {
	roots, stated, err := parse(content)
	if roots == nil {
		return nil, err
	}
	w, err := newWalker(stated, d.Keys)
	if err != nil {
		return nil, err
	}

	salt := hmac.New(sha256.New, w.key)
	salt.Write([]byte(DecryptedField))
	file := &decryptedFile{
		salt: fmt.Sprintf("%.16x", salt.Sum(nil)),
		id:   fmt.Sprintf("%.6x", sha256.Sum256([]byte(stated.MAC))),
	}
	for _, root := range roots {
		doc := decryptedDocument{root: root}
		w.onDecrypted = func(keys []string, value string) {
			doc.hadEncrypted = true
			d.remember(keys, value)
		}
		if err := w.walk(root, nil); err != nil {
			return nil, err
		}
		file.documents = append(file.documents, doc)
	}
	if err := w.checkMAC(); err != nil {
		return nil, err
	}
	return file, nil
}

// remember leaves out what identifies an object, and values so short that masking them would garble every message.
func (d *Decrypter) remember(keys []string, value string) {
	const shortest = 4
	if len(keys) > 0 && slices.Contains([]string{"apiVersion", "kind", "metadata", "type"}, keys[0]) {
		return
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= shortest {
			d.secrets = append(d.secrets, line)
		}
	}
}

// parse returns the documents of an encrypted file without their metadata, and the metadata. It returns no documents
// for any other file, and leaves its errors to whoever reads it next.
func parse(content []byte) ([]*yaml.Node, metadata, error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if !mac.Match(text) {
		if macOfDotenv.Match(text) {
			return nil, metadata{}, errors.New("is encrypted with SOPS as dotenv or INI, which is not supported; " +
				"encrypt a Secret's YAML")
		}
		return nil, metadata{}, nil
	}

	var roots []*yaml.Node
	var stated metadata
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, stated, nil
		}
		if err != nil {
			return nil, stated, fmt.Errorf("is encrypted with SOPS, and is not valid YAML: %w", err)
		}

		root := document.Content[0]
		if root.Kind != yaml.MappingNode {
			continue
		}
		found := takeOut(root, metadataKey)
		if len(roots) == 0 {
			usable := found != nil && found.Decode(&stated) == nil && stated.MAC != ""
			if !usable || strings.HasPrefix(scalarAt(root, "apiVersion"), operatorGroup) {
				return nil, stated, nil
			}
		}
		roots = append(roots, root)
	}
}

func (f *decryptedFile) encode() ([]byte, error) {
	var text []byte
	for i, doc := range f.documents {
		doc.root.Style = 0 // JSON would otherwise end up on one line.
		encoded, err := yaml.Marshal(doc.root)
		if err != nil {
			return nil, errors.New("has a value that cannot be written as YAML")
		}
		if i > 0 {
			const linesForSeparator = 2
			missing := doc.root.Line - linesForSeparator - bytes.Count(text, []byte("\n"))
			text = append(text, strings.Repeat("\n", max(0, missing))+"---\n"...)
		}
		text = append(text, encoded...)
	}
	return text, nil
}

// takeOut removes a key from a mapping, and returns its value or nil.
func takeOut(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			value := mapping.Content[i+1]
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return value
		}
	}
	return nil
}

func scalarAt(mapping *yaml.Node, key string) string {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1].Value
		}
	}
	return ""
}

func stringNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Style: yaml.DoubleQuotedStyle}
}
