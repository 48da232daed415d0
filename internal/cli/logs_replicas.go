package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
)

// printManagerLogs prints the logs of the slipway-manager pods in a management cluster.
func (l *logsCommand) printManagerLogs(ctx context.Context, out io.Writer) error {
	s, err := l.target.connectToCluster(ctx)
	if err != nil {
		return err
	}
	leader, err := leadingManager(ctx, s.client)
	if err != nil {
		return err
	}
	identities, err := managerinfo.Replicas(ctx, s.client)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	core, err := corev1client.NewForConfig(s.config)
	if err != nil {
		return err
	}

	options := &corev1.PodLogOptions{Follow: l.follow}
	if l.tail >= 0 {
		options.TailLines = new(int64(l.tail))
	}
	open := func(pod string) (io.ReadCloser, error) {
		return core.Pods(managerinfo.ConfigMapKey.Namespace).GetLogs(pod, options).Stream(ctx)
	}
	err = mergeLogs(out, podsOf(append(identities, leader)), open)
	if ctx.Err() != nil {
		return nil // Ctrl-C is the normal end of --follow.
	}
	return err
}

// podsOf returns the names with which the identities of replicas begin.
func podsOf(identities []string) []string {
	pods := sets.New[string]()
	for _, identity := range identities {
		pod, _, _ := strings.Cut(identity, "_")
		pods.Insert(pod)
	}
	return sets.List(pods)
}

// mergeLogs copies whole lines as they come. If there are several pods, each line begins with the name of its pod.
func mergeLogs(out io.Writer, pods []string, open func(pod string) (io.ReadCloser, error)) error {
	var writing sync.Mutex
	copyLines := func(pod string) error {
		stream, err := open(pod)
		if err != nil {
			return err
		}
		defer stream.Close()

		prefix := ""
		if len(pods) > 1 {
			prefix = "[" + pod + "] "
		}
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, 16<<20)
		for lines.Scan() {
			writing.Lock()
			fmt.Fprintln(out, prefix+lines.Text())
			writing.Unlock()
		}
		return lines.Err()
	}

	errs := make([]error, len(pods))
	var copying sync.WaitGroup
	for i, pod := range pods {
		copying.Go(func() {
			if err := copyLines(pod); err != nil {
				errs[i] = fmt.Errorf("reading the log of %s: %w", pod, err)
			}
		})
	}
	copying.Wait()
	return errors.Join(errs...)
}
