package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/slipway-fleet/slipway/internal/fleet/git"
)

// Credentials give access to a private source.
type Credentials struct {
	Username string
	Password string
	Token    string
	// CA holds PEM certificates that are trusted in addition to the system's.
	CA []byte

	// BearerToken, Identity and KnownHosts are only for Git.
	BearerToken, Identity, KnownHosts string
}

// GitCredentials reads the credentials for a repository from a Secret's data.
func GitCredentials(data map[string][]byte) (Credentials, error) {
	found := loginIn(data)
	found.BearerToken = textOf(data["bearerToken"])
	found.Identity = string(data["identity"])
	found.KnownHosts = string(data["known_hosts"])
	switch {
	case found.Identity != "":
	case found.Username != "" && found.Password+found.Token == "", found.Username == "" && found.Password != "":
		return found, errors.New("it needs both username and password")
	case found.Username+found.Token+found.BearerToken == "" && len(found.CA) == 0:
		return found, errors.New("it has none of the keys username and password, token, bearerToken, " +
			"identity and ca.crt")
	}
	return found, nil
}

// gitLogin sends a token as a password, which is how GitHub, GitLab, Gitea and Azure DevOps take it for Git.
func (c Credentials) gitLogin() git.Login {
	login := git.Login{
		Username:    c.Username,
		Password:    cmp.Or(c.Password, c.Token),
		BearerToken: c.BearerToken,
		Identity:    c.Identity,
		KnownHosts:  c.KnownHosts,
	}
	if c.Token != "" {
		login.Username = cmp.Or(c.Username, "x-access-token")
	}
	return login
}

// textOf drops the line break at the end of a value that was made with echo or an editor.
func textOf(value []byte) string { return strings.TrimRight(string(value), "\r\n") }

func loginIn(data map[string][]byte) Credentials {
	return Credentials{
		Username: textOf(data["username"]),
		Password: textOf(data["password"]),
		Token:    textOf(data["token"]),
		CA:       data["ca.crt"],
	}
}

// CredentialsFor reads the credentials for a location from a Secret's data.
func CredentialsFor(location string, data map[string][]byte) (Credentials, error) {
	found := loginIn(data)
	if config, ok := data[corev1.DockerConfigJsonKey]; ok {
		err := found.readDockerConfig(config, location)
		return found, err
	}
	switch {
	case (found.Username == "") != (found.Password == ""):
		return found, errors.New("it needs both username and password")
	case found.Username == "" && found.Token == "" && len(found.CA) == 0:
		return found, errors.New("it has none of the keys username and password, token, .dockerconfigjson and ca.crt")
	}
	return found, nil
}

func (c *Credentials) readDockerConfig(config []byte, location string) error {
	parsed, err := url.Parse(location)
	if err != nil {
		return errors.New("the source's address cannot be read")
	}
	store, err := credentials.NewMemoryStoreFromDockerConfig(config)
	if err != nil {
		return fmt.Errorf("its %s is not a Docker configuration", corev1.DockerConfigJsonKey)
	}
	for _, host := range []string{parsed.Host, dockerHubKeys[parsed.Host]} {
		if login, _ := store.Get(context.Background(), host); login.Password != "" {
			c.Username = login.Username
			c.Password = login.Password
			return nil
		}
	}
	return fmt.Errorf("its %s has no login for %s", corev1.DockerConfigJsonKey, parsed.Host)
}

// dockerHubKeys maps Docker Hub's names to the one under which `docker login` stores its login.
var dockerHubKeys = map[string]string{"docker.io": "index.docker.io", "registry-1.docker.io": "index.docker.io"}
