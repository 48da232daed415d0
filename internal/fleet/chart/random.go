package chart

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strconv"
	"text/template"
	"time"

	"github.com/google/uuid"
)

const (
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
	symbols = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// repeatableFuncs returns replacements for the template functions whose results would differ at each rendering.
func repeatableFuncs(seed string, now time.Time, kept map[string]string, onValue func(RandomValue)) template.FuncMap {
	r := seededRandom{seed: seed, kept: kept, calls: map[string]int{}, onValue: onValue}
	return template.FuncMap{
		"randAlpha":    r.stringOf(letters),
		"randNumeric":  r.stringOf(digits),
		"randAlphaNum": r.stringOf(letters + digits),
		"randAscii":    r.stringOf(letters + digits + symbols),
		"randBytes":    r.base64Bytes,
		"randInt":      r.intBetween,
		"uuidv4":       r.uuid,
		"now":          func() time.Time { return now },
	}
}

// RandomValue is the result of one call of a random function.
type RandomValue struct {
	// Call identifies the call within a rendering. It is stored.
	Call string
	Text string
}

// seededRandom generates random values that depend only on a seed.
type seededRandom struct {
	seed string
	// kept holds the results of some calls, which take the place of the seed's.
	kept map[string]string
	// calls counts the calls so far, by signature.
	calls   map[string]int
	onValue func(RandomValue)
}

// draw gives each call a separate random stream. Calls are numbered by signature, so an upgrade that adds a call of
// another kind or length changes no existing password.
func (r seededRandom) draw(signature string, generate func(*rand.ChaCha8) string) string {
	r.calls[signature]++
	call := fmt.Sprintf("%s %d", signature, r.calls[signature])

	text, isKept := r.kept[call]
	if !isKept {
		text = generate(rand.NewChaCha8(sha256.Sum256([]byte(r.seed + " " + call))))
	}
	r.onValue(RandomValue{Call: call, Text: text})
	return text
}

func (r seededRandom) stringOf(alphabet string) func(length int) string {
	return func(length int) string {
		return r.draw(fmt.Sprint(alphabet, length), func(stream *rand.ChaCha8) string {
			random := rand.New(stream)
			text := make([]byte, length)
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(text)
		})
	}
}

func (r seededRandom) base64Bytes(length int) string {
	return r.draw(fmt.Sprint("bytes", length), func(stream *rand.ChaCha8) string {
		data := make([]byte, length)
		_, _ = stream.Read(data) // It never fails.
		return base64.StdEncoding.EncodeToString(data)
	})
}

func (r seededRandom) intBetween(low, high int) (int, error) {
	return strconv.Atoi(r.draw(fmt.Sprint(low, high), func(stream *rand.ChaCha8) string {
		return strconv.Itoa(low + rand.New(stream).IntN(high-low))
	}))
}

func (r seededRandom) uuid() string {
	return r.draw("uuid", func(stream *rand.ChaCha8) string {
		return uuid.Must(uuid.NewRandomFromReader(stream)).String()
	})
}
