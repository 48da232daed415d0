package chaos

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// A scenario makes what one run needs before the manager is watched, and returns the run's id and its steps.
type scenario func(t *testing.T) (id string, steps []step)

// step does something as a user would, and waits until that is reported to be done.
type step struct {
	name string
	do   func()
}

// quietPeriod is how long a manager must have written nothing for the clean run's state to count as final.
const quietPeriod = 3 * time.Second

// play runs a scenario under a manager of its own, or under several that share the spokes. A replay must be in the
// clean run's state after each step. For the clean run itself, faults and clean are nil.
func play(t *testing.T, run scenario, replicas int, faults []fault, clean []state) trace {
	t.Helper()
	id, steps := run(t)
	hub := testenv.SharedHub(t)
	s := &injector{faults: sets.New(faults...), trace: newTrace()}
	var restarting sync.WaitGroup
	var replaceManager func()
	replaceManager = func() {
		hub.StopManager()
		hub.WrapTransport = s.wrapManager(func() { restarting.Go(replaceManager) })
		hub.StartManager(t)
	}
	// A manager has to be up before the next step may crash it.
	endStep := func() {
		s.setStep("")
		restarting.Wait()
	}
	defer endStep()

	if replicas > 1 {
		hub.StartReplicas(t, replicas, s.wrapManager)
	} else {
		replaceManager()
	}
	if len(faults) > 0 && faults[0].kind == crash {
		stop := skipWaitsForLostCreates(t, hub, id)
		defer stop()
	}
	var states []state
	for i, next := range steps {
		s.setStep(next.name)
		next.do()
		if clean == nil {
			testenv.Eventually(t, func(t testenv.T) { require.Greater(t, s.quietFor(), quietPeriod) })
			states = append(states, stateOf(t, hub, id))
			t.Logf("after %s: %v", next.name, states[i])
		} else {
			testenv.Eventually(t, func(t testenv.T) {
				require.Equal(t, clean[i], stateOf(t, hub, id), "after %s", next.name)
			})
		}
		endStep()
	}
	ended := s.end()
	ended.states = states
	return ended
}
