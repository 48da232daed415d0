package gitserver

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"io"
	"net"
	"os/exec"

	sshserver "github.com/gliderlabs/ssh"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// ServeSSH starts an SSH server for the repository. It returns its URL, and the data of a Secret with the login.
// The server has two host keys, of which known_hosts has only the one that clients prefer less.
func (r *Repository) ServeSSH() (url string, login map[string][]byte) {
	r.t.Helper()
	_, userKey, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(r.t, err)
	_, knownKey, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(r.t, err)
	otherKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(r.t, err)
	user, _ := ssh.NewSignerFromKey(userKey) // These types of key are supported.
	known, _ := ssh.NewSignerFromKey(knownKey)
	other, _ := ssh.NewSignerFromKey(otherKey)

	server := &sshserver.Server{
		Handler:     r.runGitShell,
		HostSigners: []sshserver.Signer{other, known},
		PublicKeyHandler: func(_ sshserver.Context, key sshserver.PublicKey) bool {
			return sshserver.KeysEqual(key, user.PublicKey())
		},
	}
	listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(r.t, err)
	go func() { _ = server.Serve(listener) }() // It ends only when it is closed.
	r.t.Cleanup(func() { _ = server.Close() })

	identity, err := ssh.MarshalPrivateKey(userKey, "")
	require.NoError(r.t, err)
	address := listener.Addr().String()
	hashed := knownhosts.HashHostname(knownhosts.Normalize(address))
	return "ssh://git@" + address + r.Dir, map[string][]byte{
		"identity":    pem.EncodeToMemory(identity),
		"known_hosts": append([]byte(hashed+" "), ssh.MarshalAuthorizedKey(known.PublicKey())...),
	}
}

// runGitShell passes the command to git-shell, as a Git host's account does.
func (r *Repository) runGitShell(session sshserver.Session) {
	command := exec.CommandContext(session.Context(), "git", "shell", "-c", session.RawCommand())
	command.Env = r.environment()
	command.Stdout = session
	command.Stderr = session.Stderr()
	stdin, err := command.StdinPipe()
	if err == nil {
		go func() { _, _ = io.Copy(stdin, session) }()
		err = command.Run()
	}
	if err != nil {
		_ = session.Exit(1)
	}
}
