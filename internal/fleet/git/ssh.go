package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

// handshakeTimeout also covers the wait for the first ref.
const handshakeTimeout = 30 * time.Second

// sshSession runs git-upload-pack on the server.
type sshSession struct {
	conn   net.Conn
	stdin  io.WriteCloser
	stdout io.Reader
	// complaint receives the start of the standard error, once that has ended.
	complaint chan string
	sent      bool
}

func (r Remote) connectSSH(ctx context.Context, location *url.URL) (session, error) {
	address := net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), "22"))
	config, err := r.Login.sshConfig(cmp.Or(location.User.Username(), "git"), address)
	if err != nil {
		return nil, err
	}
	conn, err := r.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))

	s := &sshSession{conn: conn, complaint: make(chan string, 1)}
	if err := s.start(address, config, location.Path); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *sshSession) start(address string, config *ssh.ClientConfig, path string) error {
	client, err := handshake(s.conn, address, config)
	if err != nil {
		return err
	}
	command, err := client.NewSession()
	if err != nil {
		return err
	}
	var stdinErr, stdoutErr error
	s.stdin, stdinErr = command.StdinPipe()
	s.stdout, stdoutErr = command.StdoutPipe()
	stderr, stderrErr := command.StderrPipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return err
	}
	go func() {
		const shown = 300
		text, _ := io.ReadAll(io.LimitReader(stderr, shown))
		s.complaint <- strings.Join(strings.Fields(string(text)), " ")
		_, _ = io.Copy(io.Discard, stderr)
	}()

	// The quoting is Git's own, since git-shell accepts no other.
	quoted := strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(path)
	if strings.HasPrefix(quoted, "/~") {
		quoted = quoted[1:]
	}
	if strings.HasPrefix(quoted, "-") {
		return refuse("the repository's path may not start with a hyphen")
	}
	return command.Start(service + " '" + quoted + "'")
}

// handshake tells the causes of a failure apart by how far it got, since the library's errors have no types.
func handshake(conn net.Conn, address string, config *ssh.ClientConfig) (*ssh.Client, error) {
	var hostKeyErr error
	hostIsKnown := false
	checkHostKey := config.HostKeyCallback
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		hostIsKnown = checkHostKey(host, remote, key) == nil
		if !hostIsKnown {
			hostKeyErr = refuse("the host key of %s is %s, which known_hosts in its Secret does not have for it; "+
				"if the server has really changed its key, put the new one there", address, ssh.FingerprintSHA256(key))
		}
		return hostKeyErr
	}

	secured, channels, requests, err := ssh.NewClientConn(conn, address, config)
	switch {
	case err == nil:
		return ssh.NewClient(secured, channels, requests), nil
	case hostKeyErr != nil:
		return nil, hostKeyErr
	case hostIsKnown && !errors.As(err, new(net.Error)) && !errors.Is(err, io.EOF):
		return nil, refuse("the server does not accept the key in identity for the user %s", config.User)
	}
	return nil, err
}

func (l Login) sshConfig(user, address string) (*ssh.ClientConfig, error) {
	if l.Identity == "" || l.KnownHosts == "" {
		return nil, refuse("SSH needs a Secret with the keys identity and known_hosts; name one with secretRef")
	}
	signer, err := ssh.ParsePrivateKey([]byte(l.Identity))
	if errors.As(err, new(*ssh.PassphraseMissingError)) {
		signer, err = ssh.ParsePrivateKeyWithPassphrase([]byte(l.Identity), []byte(l.Password))
	}
	if err != nil {
		return nil, refuse("identity in its Secret is not a private SSH key, or password is not its passphrase")
	}

	hosts, err := parseKnownHosts(l.KnownHosts)
	if err != nil {
		return nil, err
	}
	// Without this, the server may offer a type of key that known_hosts lacks, which would look like a changed key.
	algorithms := hosts.HostKeyAlgorithms(address)
	if len(algorithms) == 0 {
		return nil, refuse("known_hosts in its Secret has no key for %s; add the output of ssh-keyscan, "+
			"once you have checked it", knownhosts.Normalize(address))
	}
	return &ssh.ClientConfig{
		User:              user,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyCallback:   hosts.HostKeyCallback(),
		HostKeyAlgorithms: algorithms,
	}, nil
}

// parseKnownHosts goes through a file, since the library reads nothing else.
func parseKnownHosts(text string) (*knownhosts.HostKeyDB, error) {
	file, err := os.CreateTemp("", "known_hosts-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}

	hosts, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, refuse("known_hosts in its Secret has a line that is not a host with its key")
	}
	return hosts, nil
}

func (s *sshSession) advertisement() (io.Reader, error) { return s.stdout, nil }

func (s *sshSession) send(request []byte) (io.Reader, error) {
	s.sent = true
	_ = s.conn.SetDeadline(time.Time{})
	_, err := s.stdin.Write(request)
	return s.stdout, err
}

func (s *sshSession) explain(err error) error {
	select {
	case text := <-s.complaint:
		if text != "" && errors.Is(err, packp.ErrEmptyInput) {
			return refuse("the server said: %s", text)
		}
		if text != "" {
			return fmt.Errorf("%w; the server said: %s", err, text)
		}
	case <-time.After(time.Second):
	}
	return err
}

func (s *sshSession) close() {
	if !s.sent {
		_, _ = s.stdin.Write(pktline.FlushPkt) // This ends the server's program without an error in its log.
	}
	_ = s.conn.Close()
}
