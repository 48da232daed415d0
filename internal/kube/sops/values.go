package sops

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

var encryptedValue = regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:(\w+)\]$`)

// tagsByType maps the types of encrypted values to YAML's.
var tagsByType = map[string]string{
	"str":   "!!str",
	"bytes": "!!str",
	"int":   "!!int",
	"float": "!!float",
	"bool":  "!!bool",
	"time":  "!!timestamp",
}

var errChanged = errors.New("was changed without sops after it was encrypted, as by a merge; " +
	"take an earlier version, and edit that with sops")

// walker decrypts the values of one file in place, and computes their MAC.
type walker struct {
	metadata
	key         []byte
	isEncrypted func(keys []string) bool
	sum         hash.Hash
	// onDecrypted is called with each value that was encrypted.
	onDecrypted func(keys []string, value string)
}

func newWalker(m metadata, keys Keys) (*walker, error) {
	isEncrypted, err := m.rule()
	if err != nil {
		return nil, err
	}
	key, err := m.dataKey(keys)
	if err != nil {
		return nil, err
	}

	w := &walker{metadata: m, key: key, isEncrypted: isEncrypted, sum: sha512.New()}
	if m.MACOnlyEncrypted {
		prefix := sha256.Sum256([]byte("sops"))
		w.sum.Write(prefix[:])
	}
	return w, nil
}

func (w *walker) walk(node *yaml.Node, keys []string) error {
	switch node.Kind {
	case yaml.ScalarNode:
		return w.decryptScalar(node, keys)
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			if err := w.walk(node.Content[i+1], append(slices.Clip(keys), node.Content[i].Value)); err != nil {
				return err
			}
		}
		return nil
	case yaml.SequenceNode, yaml.DocumentNode:
		node.Content = slices.DeleteFunc(node.Content, isComment)
		for _, item := range node.Content {
			if err := w.walk(item, keys); err != nil {
				return err
			}
		}
		return nil
	}
	return errChanged // sops writes no aliases.
}

// isComment reports whether an item of a list stands for a comment.
func isComment(item *yaml.Node) bool {
	return encryptedValue.MatchString(item.Value) && strings.HasSuffix(item.Value, ",type:comment]")
}

func (w *walker) decryptScalar(node *yaml.Node, keys []string) error {
	if node.ShortTag() == "!!null" {
		return nil
	}
	encrypted := w.isEncrypted(keys)
	if encrypted && node.Value != "" {
		text, valueType, err := w.open(node.Value, strings.Join(keys, ":")+":")
		if err != nil || tagsByType[valueType] == "" {
			return fmt.Errorf("line %d %w", node.Line, errChanged)
		}
		*node = yaml.Node{Kind: yaml.ScalarNode, Tag: tagsByType[valueType], Value: text, Line: node.Line}
		if node.Tag == "!!str" {
			node.Style = yaml.DoubleQuotedStyle // It stays a string, and on one line.
		}
		w.onDecrypted(keys, text)
	}
	if !encrypted && w.MACOnlyEncrypted {
		return nil
	}

	text, err := macText(node)
	w.sum.Write([]byte(text))
	return err
}

// macText returns a value in the form in which it enters the MAC.
func macText(node *yaml.Node) (string, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return "", fmt.Errorf("line %d has a value that does not fit its type", node.Line)
	}
	switch typed := value.(type) {
	case float64:
		return strconv.FormatFloat(typed, 'f', -1, 64), nil
	case bool:
		return map[bool]string{true: "True", false: "False"}[typed], nil
	case time.Time:
		return typed.Format(time.RFC3339Nano), nil
	}
	return fmt.Sprint(value), nil
}

// open decrypts one value, and returns its type too.
func (w *walker) open(value, additionalData string) (text, valueType string, _ error) {
	parts := encryptedValue.FindStringSubmatch(value)
	if parts == nil {
		return "", "", errChanged
	}
	data, dataErr := base64.StdEncoding.DecodeString(parts[1])
	nonce, nonceErr := base64.StdEncoding.DecodeString(parts[2])
	tag, tagErr := base64.StdEncoding.DecodeString(parts[3])
	block, keyErr := aes.NewCipher(w.key)
	if err := errors.Join(dataErr, nonceErr, tagErr, keyErr); err != nil {
		return "", "", err
	}

	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return "", "", err
	}
	plain, err := gcm.Open(nil, nonce, append(data, tag...), []byte(additionalData))
	return string(plain), parts[4], err
}

// checkMAC returns nil if the values that have been walked are those that sops wrote.
func (w *walker) checkMAC() error {
	stored, _, err := w.open(w.MAC, w.LastModified)
	if err != nil || stored != fmt.Sprintf("%X", w.sum.Sum(nil)) {
		return fmt.Errorf("does not match its MAC, so it %w", errChanged)
	}
	return nil
}
