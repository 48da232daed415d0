package sops

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
)

// metadata is the value of a file's key `sops`.
type metadata struct {
	Age       []recipient `yaml:"age"`
	KeyGroups []struct {
		Age []recipient `yaml:"age"`
	} `yaml:"key_groups"`
	LastModified     string `yaml:"lastmodified"`
	MAC              string `yaml:"mac"`
	MACOnlyEncrypted bool   `yaml:"mac_only_encrypted"`

	UnencryptedSuffix       string `yaml:"unencrypted_suffix"`
	EncryptedSuffix         string `yaml:"encrypted_suffix"`
	UnencryptedRegex        string `yaml:"unencrypted_regex"`
	EncryptedRegex          string `yaml:"encrypted_regex"`
	UnencryptedCommentRegex string `yaml:"unencrypted_comment_regex"`
	EncryptedCommentRegex   string `yaml:"encrypted_comment_regex"`
}

// recipient is the data key, encrypted for one age key.
type recipient struct {
	Recipient string `yaml:"recipient"`
	Enc       string `yaml:"enc"`
}

const dataKeyBytes = 32

// dataKey returns the key with which the file's values are encrypted.
func (m metadata) dataKey(keys Keys) ([]byte, error) {
	if len(m.KeyGroups) > 1 {
		return nil, errors.New("is encrypted with several key_groups, which is not supported; use one group")
	}
	recipients := m.Age
	for _, group := range m.KeyGroups {
		recipients = append(recipients, group.Age...)
	}
	if len(recipients) == 0 {
		return nil, errors.New("is encrypted with SOPS for no age key, and other kinds of key are not supported; " +
			"add one with `sops rotate --add-age`")
	}

	identities, problems := keys.identities()
	var names []string
	for _, each := range recipients {
		names = append(names, each.Recipient)
		plain, err := age.Decrypt(armor.NewReader(strings.NewReader(each.Enc)), identities...)
		if err != nil {
			continue
		}
		key, err := io.ReadAll(io.LimitReader(plain, dataKeyBytes+1))
		if err == nil && len(key) == dataKeyBytes {
			return key, nil
		}
	}
	problems = append(problems, cmp.Or(keys.Advice, "decrypt it first"))
	return nil, fmt.Errorf("is encrypted with SOPS, and there is no key for %s; %s",
		strings.Join(names, " or "), strings.Join(problems, "; "))
}

// rule returns a function that reports whether the value under some keys is encrypted.
func (m metadata) rule() (func(keys []string) bool, error) {
	if m.UnencryptedCommentRegex+m.EncryptedCommentRegex != "" {
		return nil, errors.New("uses encrypted_comment_regex or unencrypted_comment_regex, which are not supported; " +
			"encrypt it with encrypted_regex")
	}

	suffix := cmp.Or(m.EncryptedSuffix, m.UnencryptedSuffix, "_unencrypted")
	pattern, err := regexp.Compile(cmp.Or(m.EncryptedRegex, m.UnencryptedRegex, regexp.QuoteMeta(suffix)+"$"))
	if err != nil {
		return nil, fmt.Errorf("has an invalid regular expression under sops: %w", err)
	}
	matchesAreEncrypted := m.EncryptedSuffix+m.EncryptedRegex != ""
	return func(keys []string) bool {
		return slices.ContainsFunc(keys, pattern.MatchString) == matchesAreEncrypted
	}, nil
}
