package chart

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/lru"
)

const (
	maxWorkers = 4
	// maxWorkersByChart stops one chart from delaying all others, however many clusters it is rendered for.
	maxWorkersByChart = 2
	idleTimeout       = 30 * time.Second
	// slowLookup is how long a task keeps its slot while it waits for a cluster.
	slowLookup = time.Second
	// overLimitTTL is how long a task that exceeded a limit is refused, so that its retries do not keep a core busy.
	overLimitTTL       = 10 * time.Minute
	overLimitCacheSize = 4096
)

var workers = newPool(defaultLimits)

// pool runs tasks in worker processes. It reuses workers, because starting one takes longer than rendering most charts.
type pool struct {
	limits    limits
	overLimit *cache.LRUExpireCache
	shared    sharedCache

	mu sync.Mutex
	// running holds the chart of each task that has a slot.
	running []string
	// slotFreed is closed and replaced whenever a task releases its slot.
	slotFreed chan struct{}
	idle      []*idleProcess
}

type idleProcess struct {
	*process
	timer *time.Timer
}

// job is a task, with what the pool needs to schedule it.
type job struct {
	task toWorker
	// chart identifies the chart.
	chart string
	// inputs, if set, is a hash of everything except lookups that decides whether the task exceeds a limit.
	inputs string
	answer func(lookupQuery) lookupAnswer
}

func newPool(limits limits) *pool {
	return &pool{
		limits:    limits,
		overLimit: cache.NewLRUExpireCache(overLimitCacheSize),
		shared:    sharedCache{entries: lru.New(sharedResults)},
		slotFreed: make(chan struct{}),
	}
}

// run runs a job in a worker. It returns an error only if the worker gave no result.
func (p *pool) run(ctx context.Context, j job) (fromWorker, error) {
	if err := p.acquire(ctx, j.chart); err != nil {
		return fromWorker{}, interrupted(err)
	}
	release := sync.OnceFunc(func() { p.release(j.chart) })
	defer func() { release() }() // A slow lookup replaces release.

	remembered, _ := p.overLimit.Get(j.inputs)
	if err, ok := remembered.(error); ok {
		return fromWorker{}, err
	}

	// During a slow lookup, the task gives up its slot. It waits for a new one before it continues.
	lookups := 0
	answer := func(query lookupQuery) lookupAnswer {
		lookups++
		releaseTimer := time.AfterFunc(slowLookup, release)
		found := j.answer(query)
		if releaseTimer.Stop() {
			return found
		}
		if err := p.acquire(ctx, j.chart); err != nil {
			return lookupAnswer{Error: err.Error()}
		}
		release = sync.OnceFunc(func() { p.release(j.chart) })
		return found
	}

	worker, err := p.take()
	if err != nil {
		return fromWorker{}, interrupted(err)
	}
	j.task.Limits = p.limits
	result, err := worker.run(ctx, j.task, answer)
	if err == nil {
		p.put(worker)
	}

	// A task that looked something up may succeed next time, with the same inputs.
	if errors.As(err, new(*LimitError)) && lookups == 0 && j.inputs != "" {
		p.overLimit.Add(j.inputs, err, overLimitTTL)
	}
	return result, err
}

// acquire waits for a free slot.
func (p *pool) acquire(ctx context.Context, chart string) error {
	for ctx.Err() == nil {
		slotFreed, acquired := p.tryAcquire(chart)
		if acquired {
			return nil
		}
		select {
		case <-slotFreed:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (p *pool) tryAcquire(chart string) (slotFreed <-chan struct{}, acquired bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	same := 0
	for _, other := range p.running {
		if other == chart {
			same++
		}
	}
	if len(p.running) >= maxWorkers || same >= maxWorkersByChart {
		return p.slotFreed, false
	}
	p.running = append(p.running, chart)
	return nil, true
}

func (p *pool) release(chart string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.running, chart)
	p.running = slices.Delete(p.running, i, i+1)
	close(p.slotFreed)
	p.slotFreed = make(chan struct{})
}

// take returns an idle worker, or else starts one.
func (p *pool) take() (*process, error) {
	if worker := p.takeIdle(); worker != nil {
		return worker, nil
	}
	return startProcess()
}

// takeIdle returns the most recently used worker, so that the others time out. It returns nil if none is idle.
func (p *pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := len(p.idle) - 1
	worker := p.idle[last]
	p.idle = p.idle[:last]
	worker.timer.Stop()
	return worker.process
}

// put keeps a worker for reuse, and stops it after idleTimeout.
func (p *pool) put(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := &idleProcess{process: worker}
	idle.timer = time.AfterFunc(idleTimeout, func() {
		if p.remove(idle) {
			worker.stop()
		}
	})
	p.idle = append(p.idle, idle)
}

// remove takes a worker off the idle list, and reports whether it was still there.
func (p *pool) remove(worker *idleProcess) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.idle, worker)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	return i >= 0
}
