package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of each page, wide and narrow, light and dark")

// browser is a tab of Chromium, which can reach only loopback.
type browser struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // It is how chromedp names a tab.

	mu sync.Mutex
	// complaints holds the exceptions, the violations of the content security policy, and requests to other sites.
	complaints []string
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	program := os.Getenv("SLIPWAY_CHROMIUM")
	if program == "" {
		var err error
		program, err = exec.LookPath("chromium")
		require.NoError(t, err, "install chromium, or set SLIPWAY_CHROMIUM to the path of Chrome")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 700),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(testenv.Timeout),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)

	b := &browser{t: t, tab: tab}
	require.NoError(t, chromedp.Listen(tab, b.noteComplaint))
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		require.Empty(t, b.complaints)
	})
	return b
}

func (b *browser) noteComplaint(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, event.ExceptionDetails.Text)
	case *log.EventEntryAdded:
		if event.Entry.Source == "security" {
			b.complaints = append(b.complaints, event.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		address := event.Request.URL
		isLocal := strings.HasPrefix(address, "http://127.0.0.1:") || strings.HasPrefix(address, "file:")
		if !isLocal && !strings.HasPrefix(address, "data:") {
			b.complaints = append(b.complaints, "a request for "+address)
		}
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, testenv.Timeout)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[V any](t testenv.T, b *browser, expression string) V {
	ctx, cancel := context.WithTimeout(b.tab, testenv.Timeout)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[V](expression))
	require.NoError(t, err, expression)
	return value
}

// open goes to an address, or to a path of the site that the tab shows.
func (b *browser) open(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = evaluate[string](b.t, b, "location.origin") + address
	}
	b.do(chromedp.Navigate(address))
}

// leave does something that loads another page, and waits for that.
func (b *browser) leave(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, testenv.Timeout)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, step)
	require.NoError(b.t, err)
}

// press waits for a link or a button that starts with a text, and presses Enter on it.
func (b *browser) press(within, text string) {
	b.t.Helper()
	testenv.Eventually(b.t, func(t testenv.T) {
		focused := evaluate[bool](t, b, fmt.Sprintf(`(() => {
			const found = [...document.querySelectorAll(%q)].find((each) => each.textContent.startsWith(%q));
			found?.focus();
			return document.activeElement === found;
		})()`, within+" :is(a, button)", text))
		require.True(t, focused, "%s has no %s: %s", within, text, b.text(t, "body"))
	})
	b.leave(chromedp.KeyEvent("\r"))
}

// text returns what an element shows, with single spaces.
func (b *browser) text(t testenv.T, selector string) string {
	text := evaluate[string](t, b, fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))
	return strings.Join(strings.Fields(text), " ")
}

// shows waits until an element matches a pattern. It does not load the page again.
func (b *browser) shows(selector, pattern string) {
	b.t.Helper()
	testenv.Eventually(b.t, func(t testenv.T) { require.Regexp(t, pattern, b.text(t, selector), selector) })
}

// checkLayout requires that the page is no wider than a phone, and takes the pictures if they are wanted.
func (b *browser) checkLayout(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		b.do(chromedp.EmulateViewport(width, 700))
		require.LessOrEqual(b.t, evaluate[int64](b.t, b, "document.documentElement.scrollWidth"), width, name)
		if *screenshots == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			require.NoError(b.t, err)
			picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			path := filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, width, scheme))
			require.NoError(b.t, os.WriteFile(path, picture, 0o600))
		}
	}
}
